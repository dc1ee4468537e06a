"""An agent in this process, with an injected clock, against real services."""

import itertools
import json
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bearingwatch import mqtt, wire
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from edge_agent import clock
from edge_agent.delivery import run_agent
from edge_agent.parcel import FrameId, Parcel
from edge_agent.schedule import Due, Trouble, new_boot_id, to_ns
from edge_agent.spool import open_spool
from edge_agent.spool_file import SpoolError
from edge_agent.timekeeper import Timekeeper
from monitor.series.pipeline import ALL_STATUSES, PipelineWriter

FRAME_S = 0.05
YEAR_S = 365 * 86_400
SAMPLES = np.random.default_rng(0).integers(-999, 999, (1, 4000), dtype=np.int16)
TRUE_OFFSET_S = clock.EPOCH_OFFSET_S


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with LocalStack(tmp_path_factory.mktemp("stack")) as running:
        running.start_scorer()
        yield running


class Agent:
    """Runs with one spool and one sensor of its own."""

    def __init__(self, plant, store, spool_dir, patch):
        self.plant, self.store, self.spool_dir, self.patch = plant, store, spool_dir, patch
        self.sensor = f"s{new_boot_id()}"

    @property
    def spool_path(self):
        return self.spool_dir / "local.sqlite"

    def boot(self, name, wrong_s):
        self.patch.setattr(clock, "EPOCH_OFFSET_S", TRUE_OFFSET_S + wrong_s)
        self.patch.setattr(clock, "machine_boot", lambda: name)
        self.patch.setattr(clock, "is_synchronised", lambda: False)
        self.step(0)

    def step(self, by_s):
        self.patch.setattr(clock, "stepped_s", lambda: by_s)

    def frame(self, boot_id, sequence, start_s):
        return Frame(
            sensor=self.sensor,
            boot_id=boot_id,
            sequence=sequence,
            start_ns=to_ns(start_s) + to_ns(sequence * FRAME_S),
            rate_hz=SAMPLES.size / FRAME_S,
            samples=SAMPLES,
            sample_format=SampleFormat.INT16,
            rpm=0.0,
        )

    def frames(self, start_s, count=None):
        boot_id = new_boot_id()
        for sequence in itertools.islice(itertools.count(), count):
            yield Due(start_s + (sequence + 1) * FRAME_S, self.frame(boot_id, sequence, start_s))

    def backlog(self, count):
        start_s = time.time() - 3600
        frames = (self.frame(1, sequence, start_s) for sequence in range(count))
        return [
            Parcel(FrameId(self.sensor, 1, f.sequence), wire.encode(f), start_s) for f in frames
        ]

    def run(self, source, *, online=True, **settings):
        given = self.plant.agent_settings
        changes = {
            "agent": given.agent.model_copy(update={"spool_dir": self.spool_dir, **settings})
        }
        if not online:
            self.patch.setattr(mqtt.Link, "connected", False)
        if isinstance(count := source, int):
            source = lambda start_s: self.frames(start_s, count)  # noqa: E731
        try:
            return run_agent(given.model_copy(update=changes), source, timeout_s=20 * online)
        finally:
            self.patch.setattr(mqtt.Link, "connected", CONNECTED)

    def rows(self):
        query = 'SELECT "sequence", boot_id, flags FROM frame WHERE sensor = $sensor'
        return self.store.query(query, sensor=self.sensor)


CONNECTED = vars(mqtt.Link)["connected"]


@pytest.fixture
def agent(plant, tmp_path, monkeypatch):
    with Store(plant.scorer_settings.influx) as store:
        yield Agent(plant, store, tmp_path, monkeypatch)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]
    if subprocess.run(mount, check=False, capture_output=True).returncode:
        pytest.skip("mounting a tmpfs needs root on Linux")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def fill(folder: Path):
    with suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def assert_in_true_time(rows, since_s):
    assert since_s - 1 < rows[0]["time"] / 1e9 <= rows[-1]["time"] / 1e9 < time.time()


def test_steps_of_the_wall_clock_move_no_frame(agent):
    def source(start_s):
        for due in agent.frames(start_s, 12):
            agent.step((0, -3600, YEAR_S)[due.frame.sequence // 4])
            yield due

    since_s = time.time()
    assert not agent.run(source).failure
    assert [(row["sequence"], row["flags"]) for row in agent.rows()] == [(n, 0) for n in range(12)]
    assert_in_true_time(agent.rows(), since_s)


@pytest.mark.parametrize("wrong_s", [-50 * YEAR_S, YEAR_S])
def test_reboots_with_a_clock_that_was_never_set_store_each_frame_once_in_order(agent, wrong_s):
    since_s, boots = time.time(), ["first", "second", "second"]
    for boot in boots:
        agent.boot(boot, wrong_s)
        agent.run(4, online=False)
    assert not agent.run(4).failure
    rows = agent.rows()
    assert [row["sequence"] for row in rows] == [0, 1, 2, 3] * 4
    assert [row["flags"] for row in rows] == [Flags.CLOCK_UNSYNCED] * 4 + [0] * 12
    assert_in_true_time(rows, since_s)


def test_a_frame_sent_again_by_a_later_run_keeps_its_date(agent):
    agent.boot("first", -600)
    agent.run(3, online=False)
    with open_spool(agent.spool_path, 2**30) as spool:
        parcels = [spool.next_except(()) for _ in range(3)]
    agent.boot("second", 0)
    agent.run(1)
    stored = agent.rows()
    with open_spool(agent.spool_path, 2**30) as spool:
        spool.add(parcels)  # as if their acks had been lost
    agent.boot("third", 0)
    assert agent.run(0).tally.stored == 3
    assert agent.rows() == stored


def test_a_spool_of_format_1_is_stored_whole_with_its_times(agent):
    parcels = agent.backlog(5)
    with closing(sqlite3.connect(agent.spool_path)) as old, old:
        old.executescript(Path(__file__).with_name("spool_format_1.sql").read_text())
        for parcel in parcels:
            old.execute(
                "INSERT INTO frames VALUES (NULL, ?, ?, ?, 0, 0, ?)", (*parcel.id, parcel.payload)
            )
    assert not agent.run(0).failure
    assert [row["time"] for row in agent.rows()] == [
        wire.decode(p.payload).start_ns for p in parcels
    ]


def test_a_kill_and_a_sensors_trouble_reach_the_log_and_the_agent_series(agent, caplog):
    config = agent.plant.agent_config
    agent.spool_dir = agent.plant.agent_settings.agent.spool_dir
    command = bearingwatch_command(
        "agent", "--simulate", "--sensor", agent.sensor, "--config", config
    )
    with subprocess.Popen(command) as process:
        while not agent.rows() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    writer, heard = PipelineWriter(agent.store), []

    def hear(message):
        status = json.loads(message.payload)
        if status.get("troubles") and status["clock_known"]:
            writer.hear(message)
            heard.append(status)

    def source(start_s):
        yield Trouble("fan", "unplugged")
        for due in agent.frames(start_s, 1200):
            yield due
            if heard:
                return

    with mqtt.connect(
        agent.plant.scorer_settings.broker,
        on_connect=lambda client: client.subscribe(ALL_STATUSES),
        on_message=hear,
    ) as link:
        link.wait_connected(30)
        agent.run(source)
    writer.write(broker_connected=True)
    (row,) = agent.store.query("SELECT * FROM agent")
    assert (row["gaps"], row["sensors_troubled"], row["troubles"]) == (1, 1, "fan: unplugged")
    assert row["gap_frames_max"] == 3
    assert (row["clock_known"], abs(row["clock_error_s"]) < 2) == (1, True)
    agent.run(0)
    assert (caplog.text.count("was killed"), "fan: unplugged" in caplog.text) == (1, True)


def test_a_healthy_run_leaves_the_disk_alone(agent):
    written = []

    def source(start_s):
        for due in agent.frames(start_s, 30):
            yield due
            while len(agent.rows()) <= due.frame.sequence:
                yield None
            written.append(agent.spool_path.stat().st_mtime_ns)

    agent.run(source)
    assert len(set(written)) == 1


def test_a_spool_at_its_cap_keeps_an_even_sample_and_says_what_it_dropped(agent):
    def burst(start_s):
        return agent.frames(start_s - 10, 200)

    outcome = agent.run(burst, online=False, spool_max_bytes=2**19)
    assert f"{outcome.tally.dropped} frames were dropped" in outcome.failure
    agent.run(0)
    kept = [row["sequence"] for row in agent.rows()]
    assert (len(kept), kept[0], kept[-1]) == (200 - outcome.tally.dropped, 0, 199)
    assert np.diff(kept).max() <= 8


def test_on_a_full_disk_the_backlog_drains_and_live_frames_are_stored(small_disk, agent):
    with open_spool(agent.spool_path, 2**30) as spool:
        spool.add(agent.backlog(60))
    fill(small_disk)
    assert not agent.run(5).failure
    assert len(agent.rows()) == 65


def test_frames_that_a_full_disk_cannot_take_at_the_end_are_counted(small_disk, agent):
    agent.run(0)
    fill(small_disk)
    with pytest.raises(SpoolError, match="3 frames are lost"):
        agent.run(3, online=False)


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_spool_that_a_full_disk_cannot_make_stops_no_live_frame(
    small_disk, agent, caplog, is_damaged
):
    if is_damaged:
        agent.spool_path.write_bytes(b"junk" * 2000)
    fill(small_disk)
    assert not agent.run(5).failure
    assert (len(agent.rows()), "sent from memory" in caplog.text) == (5, True)
    with pytest.raises(SpoolError, match="3 frames are lost"):
        agent.run(3, online=False)


def test_the_spool_is_made_once_the_disk_has_room(small_disk, agent):
    fill(small_disk)
    fillers = [each for each in small_disk.iterdir() if each.is_file()]

    def source(start_s):
        yield from agent.frames(start_s, 3)
        for each in fillers:
            each.unlink()

    agent.run(source, online=False)
    agent.run(0)
    assert [(row["sequence"], row["flags"]) for row in agent.rows()] == [(0, 0), (1, 0), (2, 0)]


def test_a_gaps_bound_covers_frames_that_piled_up_in_memory(agent, monkeypatch):
    with open_spool(agent.spool_path, 2**30) as spool:
        killed = Timekeeper(spool)
        killed.stamp(agent.frame(1, 0, clock.now_s()))
        monkeypatch.setattr(clock, "EPOCH_OFFSET_S", TRUE_OFFSET_S + 2)
        killed.tick(frames_in_memory=500)
        assert 500 < Timekeeper(spool).gap_frames_max < 1100


def test_a_stop_keeps_the_frames_that_are_already_cut(agent):
    def source(start_s):
        signal.raise_signal(signal.SIGTERM)
        yield from agent.frames(start_s - 10, 3)
        yield from itertools.repeat(None)

    assert agent.run(source).tally.sent == 3


def test_a_frame_at_a_wrong_rate_is_stored_but_not_judged(agent):
    def source(start_s):
        for at_s, frame in agent.frames(start_s, 1):
            yield Due(at_s, replace(frame, flags=Flags.WRONG_RATE))

    agent.run(source)
    (row,) = agent.store.query("SELECT * FROM frame WHERE sensor = $sensor", sensor=agent.sensor)
    assert (row["verdict"], "stated rate" in row["reason"]) == ("bad_signal", True)


@pytest.mark.parametrize("seed", range(2))
def test_a_corrupt_spool_stores_nothing_wrong_and_stops_no_live_frame(agent, seed):
    parcels, chance = agent.backlog(40), random.Random(seed)
    with open_spool(agent.spool_path, 2**30) as spool:
        spool.add(parcels)
    data = bytearray(agent.spool_path.read_bytes())
    name = agent.sensor.encode()
    data[data.rindex(name, 0, data.rindex(b"BWFR"))] = 0xFF
    for _ in range(5):
        data[chance.randrange(len(data) // 2, len(data))] ^= 0xFF
    page = chance.randrange(20, 60) * 4096
    data[page : page + 4096] = b"\xff" * 4096
    agent.spool_path.write_bytes(data)
    outcome = agent.run(5)
    assert "damaged spool" in outcome.failure or "rejected" in outcome.failure
    old = {row["time"] for row in agent.rows() if row["boot_id"] == "1"}
    assert len(agent.rows()) - len(old) == 5
    assert len(old) >= 25
    assert old < {wire.decode(parcel.payload).start_ns for parcel in parcels}


def test_after_an_hours_outage_live_frames_pass_the_backlog(agent, monkeypatch):
    with open_spool(agent.spool_path, 2**30) as spool:
        spool.add(agent.backlog(3600))
    # The scorer waits as long between its attempts, and a frame is cut each second.
    assert mqtt.LONGEST_RECONNECT_S + 1 < 5
    monkeypatch.setattr(mqtt, "FIRST_RECONNECT_S", mqtt.LONGEST_RECONNECT_S)
    agent.plant.broker.stop()
    seen = []

    def source(start_s):
        for due in agent.frames(start_s, 1200):
            if due.frame.sequence == 5:
                agent.plant.broker.start()
                back_ns = time.time_ns()
            yield due
            if due.frame.sequence > 5 and any(row["time"] > back_ns for row in agent.rows()):
                seen.extend(agent.rows())
                raise BearingwatchError("seen enough")

    with pytest.raises(BearingwatchError, match="seen enough"):
        agent.run(source)
    assert sum(row["boot_id"] == "1" for row in seen) < 1800
