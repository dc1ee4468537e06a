import os
import signal
import time
from contextlib import contextmanager
from queue import Queue

import numpy as np
import pytest

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.assessment import CLASSES, MEMBERS
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.settings import Settings
from bearingwatch.simulator import Scenario
from bearingwatch.stack.local import LocalStack
from bearingwatch.topics import ack_filter, frame_topic
from bearingwatch.units import Unit
from bearingwatch.wire import MAX_FRAME_BYTES, encode
from scorer.worker.inbox import Message
from scorer.worker.rows import score_message

START_NS = time.time_ns()
SAMPLES, RPM = next(Scenario(sensor="s", fault="inner_race").frames())


def payload(sequence=0, sensor="pump", rpm=None):
    return encode(
        Frame(
            sensor=sensor,
            boot_id=1,
            sequence=sequence,
            start_ns=START_NS + sequence * 10**9,
            rate_hz=12000.0,
            samples=SAMPLES[np.newaxis],
            sample_format=SampleFormat.FLOAT32,
            unit=Unit.G,
            rpm=rpm,
        )
    )


def register(stack, sensor="pump", agent="local"):
    kinematics = Kinematics(orders=parse_bearing("6205"), rpm=RPM)
    entry = RegisterEntry(sensor=sensor, agent=agent, bearing="6205", kinematics=kinematics)
    write_register(stack.register_path, [entry])


class Device:
    """A bare publisher, which neither checks nor resends."""

    def __init__(self, client, acks):
        self.client, self.acks = client, acks

    def publish(self, message, sensor="pump"):
        self.client.publish(frame_topic("local", sensor), message, qos=1).wait_for_publish(30)

    def ack(self):
        return Ack.decode(self.acks.get(timeout=60).payload)

    def send(self, message, sensor="pump"):
        self.publish(message, sensor)
        return self.ack()


@contextmanager
def device_of(stack):
    acks = Queue()
    with connect(
        stack.agent_settings.broker,
        on_connect=lambda client: client.subscribe(ack_filter("local")),
        on_message=acks.put,
    ) as link:
        link.wait_connected(30)
        yield Device(link.client, acks)


@pytest.fixture
def device(services):
    with device_of(services) as connected:
        yield connected


def test_a_frame_is_in_the_database_once_when_it_is_acknowledged(services, store, device):
    register(services)
    services.start_scorer()
    for _ in range(2):
        assert device.send(payload()) == Ack(boot_id=1, sequence=0, status=AckStatus.STORED)
        (row,) = store.query("SELECT * FROM frame")
    assert (row["time"], row["agent"], row["verdict"]) == (START_NS, "local", "inner_race")
    for prefix in ("", *(f"{member}_" for member in MEMBERS)):
        assert sum(row[f"{prefix}p_{name}"] for name in CLASSES) == pytest.approx(1, abs=1e-3)
    assert row["rpm"] == pytest.approx(RPM, rel=0.03)
    assert row["scoring_ms"] > 0
    assert row["model_id"]

    device.send(payload(1, rpm=900.0))
    assert store.query("SELECT last(rpm) FROM frame")[0]["last"] == pytest.approx(900, rel=0.05)


def test_an_unregistered_sensor_gets_its_row_and_an_edit_needs_no_restart(stack, store, device):
    device.send(payload())
    (first,) = store.query("SELECT * FROM frame")
    assert first["velocity_mm_s"] > 0
    register(stack)
    for sequence in range(1, 300):
        device.send(payload(sequence))
        (row,) = store.query("SELECT * FROM frame ORDER BY time DESC LIMIT 1")
        if row["register_version"] != first["register_version"]:
            break
        time.sleep(0.1)
    assert row["register_version"] != first["register_version"]
    assert row["verdict"] == "inner_race"


def test_bad_frames_are_rejected_with_their_reason_and_work_goes_on(services, store, device):
    register(services, sensor="bound", agent="another")
    services.start_scorer()
    for message, sensor, reason in [
        (b"", "pump", "too short"),
        (payload()[:-100], "pump", "cut short"),
        (bytes(MAX_FRAME_BYTES + 1), "pump", "oversized"),
        (payload(sensor="fan"), "pump", "topic of 'pump'"),
        (payload(sensor="bound"), "bound", "another agent"),
    ]:
        ack = device.send(message, sensor)
        assert ack.status is AckStatus.REJECTED
        assert reason in ack.reason
    assert store.query("SELECT * FROM frame") == []
    assert device.send(payload()).status is AckStatus.STORED


@pytest.mark.usefixtures("stack")
def test_a_frame_from_the_future_is_neither_stored_nor_rejected(store, device):
    ack = device.send(payload(sequence=86_400))
    assert (ack.status, "check the clocks" in ack.reason) == (AckStatus.RETRY, True)
    assert store.query("SELECT * FROM frame") == []


def test_a_database_outage_asks_for_a_retry(stack, device):
    stack.database.stop()
    assert device.send(payload()).status is AckStatus.RETRY


def test_a_full_queue_asks_for_a_retry(tmp_path):
    with (
        LocalStack(tmp_path, Settings(scorer={"queue_max_bytes": 1, "batch_frames": 1})) as stack,
        device_of(stack) as device,
    ):
        stack.start_scorer()
        os.kill(stack.database.pid, signal.SIGSTOP)
        try:
            for sequence in range(3):
                device.publish(payload(sequence))
            ack = device.ack()
        finally:
            os.kill(stack.database.pid, signal.SIGCONT)
    assert (ack.status, ack.reason) == (AckStatus.RETRY, "the scorer's queue is full")


def test_scorers_share_the_frames(stack, store, device):
    stack.start_scorer()
    assert [device.send(payload(n)).sequence for n in range(10)] == list(range(10))
    assert len(store.query("SELECT verdict FROM frame")) == 10


def test_a_scorer_subscribes_again_after_the_broker_restarts(services):
    scorer = services.start_scorer()
    services.broker.stop()
    services.broker.start()
    while scorer.output().count("scoring frames") < 2:
        time.sleep(0.05)
    with device_of(services) as device:
        assert device.send(payload()).status is AckStatus.STORED


def test_a_register_that_is_missing_at_the_start_is_refused(tmp_path):
    with (
        LocalStack(tmp_path, Settings(register=tmp_path / "typo.csv")) as stack,
        pytest.raises(BearingwatchError, match=r"typo\.csv"),
    ):
        stack.start_scorer()


def test_a_model_that_does_not_fit_costs_no_frame():
    class Misfit:
        model_id = "own"

        def assess(self, *_, **__):
            raise BearingwatchError("this model takes three channels")

    _, row = score_message(Message(frame_topic("local", "pump"), payload()), Misfit(), None)
    assert row.fields["verdict"] == "unsupported"
    assert row.fields["reason"] == "this model takes three channels"
