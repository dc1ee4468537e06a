"""Evidence through a real broker and a fleet on real InfluxDB, with simulated signals."""

import io
import itertools
import time
import zipfile
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import read_manifest
from bearingwatch.mqtt import connect
from bearingwatch.recordings import open_recording
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, LIVE, REPLAY, Row, arrival_row
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from bearingwatch.topics import frame_topic
from bearingwatch.units import Unit
from bearingwatch.wire import encode
from monitor import tracker
from monitor.context import Context
from monitor.events import Action
from monitor.evidence import archive, keeping_evidence, service
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.status import NS, Key, Level
from tests.waiting import wait_for

KNOWN = Kinematics(orders=parse_bearing("6205"), rpm=1500.0, ignore_orders=(17.0,))
SOUND = {"verdict": "normal", "p_normal": 0.99, "unit": "g", "rms_g": 0.1, "envelope_bpfi_g": 0.002}
SEVERE = SOUND | {
    "verdict": "inner_race",
    "p_normal": 0.01,
    "p_inner_race": 0.99,
    "envelope_bpfi_g": 0.04,
}
STOPPED = {"verdict": "stopped"}
NAMES = (f"pump {number}" for number in itertools.count())


class Plant:
    """One sensor. It sends frames as an agent does, and writes their rows as a scorer would."""

    def __init__(self, stack, store, client, state_dir):
        self.stack, self.store, self.client, self.state_dir = stack, store, client, state_dir
        self.key = Key(next(NAMES))
        self.entry = RegisterEntry(sensor=self.key.sensor, agent="local", kinematics=KNOWN)
        self.machine = SimulatedMachine(
            seed=1, orders=KNOWN.orders, rpm=1500, rate_hz=12000, count=12000, fault="inner_race"
        )
        self.next_ns, self.sequence = time.time_ns() - 20 * NS, itertools.count()

    @contextmanager
    def monitored(self, *others, **options):
        write_register(self.stack.register_path, [self.entry, *others])
        settings = self.stack.monitor_settings
        monitor = settings.monitor.model_copy(update={"state_dir": self.state_dir, **options})
        settings = settings.model_copy(update={"monitor": monitor})
        with closing(Journal(self.state_dir)) as journal:
            self.fleet = Fleet(settings, self.store, journal)
            self.fleet.update()
            with keeping_evidence(Context(settings, self.fleet)) as self.evidence:
                yield self.evidence

    def frame(self, fields=SOUND, every_s=1):
        rpm = 0 if fields is STOPPED else 1500
        start_ns, self.next_ns = self.next_ns, self.next_ns + every_s * NS
        return Frame(
            sensor=self.key.sensor,
            boot_id=1,
            sequence=next(self.sequence),
            start_ns=start_ns,
            rate_hz=12000,
            samples=self.machine.run(rpm, rpm, 0.9 if fields is SEVERE else 0)[None],
            sample_format=SampleFormat.FLOAT32,
            unit=Unit.G,
            flags=Flags.NONE if self.key.source == LIVE else Flags.REPLAY,
        )

    def publish(self, frame):
        topic = frame_topic("local", frame.sensor)
        self.client.publish(topic, encode(frame), qos=1).wait_for_publish(10)

    def run(self, count, fields=SOUND, *, every_s=1, unheard=()):
        frames = [self.frame(fields, every_s) for _ in range(count)]
        for number, frame in enumerate(frames):
            if number not in unheard:
                self.publish(frame)
        tags = self.key._asdict()
        rows = [
            Row(measurement=FRAME, tags=tags, time_ns=f.start_ns, fields=fields) for f in frames
        ]
        self.store.write([*rows, arrival_row(rows, scorer="a", time_ns=time.time_ns())])
        self.fleet.update()
        while not self.fleet.is_settled:
            self.fleet.update()
        return frames

    def run_until(self, found, fields=SOUND, every_s=1):
        return wait_for(lambda: found() or not self.run(1, fields, every_s=every_s))

    def baseline(self, every_s=1):
        return self.run_until(lambda: self.evidence.baseline(self.key), every_s=every_s)

    def kept(self, kind):
        return [each for each in self.evidence.exhibits(self.key) if each.kind == kind]

    def raise_alarm(self, count=25, **options):
        frames = self.run(count, SEVERE, **options)
        status = self.fleet.status(self.key)
        assert status.level is Level.ALARM
        at_ns = status.changes[-1].time_ns
        wait_for(lambda: any(each.start_ns == at_ns for each in self.kept("alarm")))
        return frames, at_ns


def samples_of(exhibit):
    return np.concatenate(list(open_recording(exhibit.path).frames(1)), axis=1)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with LocalStack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture
def plant(running, tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "_SETTLE_S", 0)
    monkeypatch.setattr(service, "_ROUND_S", 0.03)
    monkeypatch.setattr(archive, "LEFT_FREE_BYTES", 0)
    with ExitStack() as stack:
        store = stack.enter_context(Store(running.scorer_settings.influx))
        link = stack.enter_context(connect(running.agent_settings.broker))
        link.wait_connected(20)
        yield Plant(running, store, link.client, tmp_path / "state")


def test_the_frames_around_an_alarm_are_kept_unspliced_and_only_once(plant):
    with plant.monitored() as evidence:
        baseline = plant.baseline()
        frames, at_ns = plant.raise_alarm(unheard=[5])
        kept = evidence.exhibits(plant.key)
    assert (baseline.rate_hz, baseline.unit, baseline.rpm) == (12000, Unit.G, 1500)
    alarms = [each for each in kept if each.kind == "alarm"]
    assert [each.start_ns for each in alarms[-2:]] == [frames[6].start_ns, at_ns]
    assert alarms[-1].seconds == 10
    expected = np.concatenate([each.samples for each in frames[6:]], axis=1)
    found = np.concatenate([samples_of(each) for each in alarms[-2:]], axis=1)
    np.testing.assert_array_equal(found, expected[:, : found.shape[1]])

    with plant.monitored() as evidence:
        plant.run_until(lambda: evidence.latest(plant.key).start_ns > frames[-1].start_ns, SEVERE)
    assert evidence.exhibits(plant.key) == kept


def test_neither_a_stopped_nor_a_damaged_bearing_becomes_a_baseline(plant):
    with plant.monitored() as evidence:
        plant.run_until(lambda: evidence.latest(plant.key), STOPPED)
        plant.raise_alarm()
    assert plant.kept("baseline") == []


def test_only_sound_frames_of_the_bound_agent_count(plant):
    other = RegisterEntry(sensor="fan", agent="another")
    with plant.monitored(other) as evidence:
        plant.baseline()
        frame = plant.frame()
        plant.publish(replace(frame, sensor="fan"))
        plant.publish(replace(frame, start_ns=time.time_ns() + 3600 * NS))
        for payload in (b"", b"junk", encode(plant.frame())[:-1]):
            plant.client.publish(frame_topic("local", frame.sensor), payload, qos=1)
        plant.publish(frame)
        wait_for(lambda: evidence.latest(plant.key).start_ns == frame.start_ns)
        np.testing.assert_array_equal(samples_of(evidence.latest(plant.key)), frame.samples)
        assert evidence.latest(Key("fan")) is None
        assert evidence.latest(Key("../nobody")) is None


def test_a_large_plant_is_heard_sensor_by_sensor_and_again_after_the_broker_was_away(plant):
    others = [RegisterEntry(sensor=f"fan {number}") for number in range(200)]
    with plant.monitored(*others) as evidence:
        baseline = plant.baseline()
        plant.stack.broker.stop()
        plant.stack.broker.start()
        wait_for(plant.client.is_connected)
        after_ns = plant.next_ns
        plant.run_until(lambda: evidence.latest(plant.key).start_ns >= after_ns)
        assert evidence.latest(plant.key).start_ns > baseline.start_ns
        assert evidence.baseline(plant.key) == baseline


def test_a_replay_of_a_frame_in_ten_minutes_exports_its_reviewed_cases(plant, tmp_path):
    plant.key, plant.next_ns = plant.key._replace(source=REPLAY), 1_076_581_959 * NS
    with plant.monitored() as evidence:
        first = plant.baseline(every_s=600)
        _, at_ns = plant.raise_alarm(14, every_s=600)
        plant.fleet.act(plant.key, Action.CONFIRMED, fault="outer_race", note="=1+1\n\x07pitted")
        plant.fleet.act(plant.key, Action.REPLACED)
        assert evidence.baseline(plant.key) is None
        second = plant.baseline(every_s=600)
        plant.raise_alarm(14, every_s=600)
        plant.fleet.act(plant.key, Action.REJECTED)
        assert evidence.exhibits(plant.key._replace(source=LIVE)) == []
        assert {each.seconds for each in evidence.exhibits(plant.key)} == {1}
    plant.entry = replace(plant.entry, kinematics=Kinematics(orders=parse_bearing("6203")))
    with plant.monitored() as evidence:
        zipfile.ZipFile(io.BytesIO(b"".join(evidence.confirmed_cases()))).extractall(tmp_path / "z")

    entries = read_manifest(tmp_path / "z" / "manifest.csv")
    old, new = (f"{plant.key.sensor} #{number} (replay)" for number in (1, 2))
    groups = {
        name: [round(each.recorded_at.timestamp()) * NS for each in group]
        for name, group in itertools.groupby(entries, lambda each: (each.bearing_id, each.label))
    }
    assert list(groups) == [(old, "normal"), (old, "outer_race"), (new, "normal")]
    assert groups[old, "normal"] == [first.start_ns]
    assert groups[old, "outer_race"][0] == at_ns
    assert groups[new, "normal"][0] == second.start_ns
    assert len(groups[new, "normal"]) > 10
    assert {(each.kinematics, each.open().unit) for each in entries} == {(KNOWN, Unit.G)}
    assert entries[1].notes == "confirmed outer race fault: =1+1  pitted"


def test_with_no_room_it_warns_once_and_goes_on(plant, caplog):
    with plant.monitored(evidence_max_bytes=1000) as evidence:
        plant.run_until(lambda: "evidence_max_bytes is reached" in caplog.text)
        plant.run(25, SEVERE)
        assert evidence.latest(plant.key) is None
    assert caplog.text.count("evidence is not kept") == 1
    assert list(plant.state_dir.rglob("*.wav")) == []
