"""Stalled scorers and unruly agents. Scorers run in this process, so that one can hang."""

import logging
import signal
import threading
import time
from contextlib import ExitStack, contextmanager
from queue import Queue

import numpy as np
import pytest
from pydantic import SecretStr

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.logins import locked_logins
from bearingwatch.store import Store
from bearingwatch.topics import ack_filter, frame_topic
from bearingwatch.wire import encode
from scorer.assessor import Assessor
from scorer.worker import lane, service
from tests.waiting import wait_for

START_NS = time.time_ns() - 3600 * 10**9
STORED, REJECTED, RETRY = AckStatus.STORED, AckStatus.REJECTED, AckStatus.RETRY
NOISE = np.random.default_rng(0).integers(-999, 999, (8, 120_000), dtype=np.int16)


def payload(sensor, sequence, *, boot_id=1, late_s=0.0, seconds=1, channels=1, flags=Flags.NONE):
    return encode(
        Frame(
            sensor=sensor,
            boot_id=boot_id,
            sequence=sequence,
            start_ns=START_NS + round((sequence * seconds + late_s) * 1e9),
            rate_hz=1000.0,
            samples=NOISE[:channels, : 1000 * seconds],
            sample_format=SampleFormat.INT16,
            flags=flags,
        )
    )


class Device:
    def __init__(self, name, client, acks):
        self.name, self.client, self.acks = name, client, acks

    def publish(self, sensor, message):
        return self.client.publish(frame_topic(self.name, sensor), message, qos=1)

    def ack(self):
        return Ack.decode(self.acks.get(timeout=60).payload)

    def send(self, sensor, sequence, **how):
        self.publish(sensor, payload(sensor, sequence, **how))
        return self.ack()


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with LocalStack(tmp_path_factory.mktemp("stack")) as running:
        write_register(running.register_path, [])
        with locked_logins(running.path) as logins:
            for name in "ab":
                logins.add(name, name)
            logins.save()
        running.broker.signal_if_ready(signal.SIGHUP)
        wait_for(lambda: "Reloading" in running.broker.output())
        yield running


@pytest.fixture
def rows(plant):
    with Store(plant.scorer_settings.influx) as store:
        query = "SELECT agent, boot_id FROM frame WHERE sensor = $sensor"
        yield lambda sensor: store.query(query, sensor=sensor)


@contextmanager
def device_of(plant, name):
    acks, subscribed = Queue(), threading.Event()

    def subscribe(client):
        client.on_subscribe = lambda *_: subscribed.set()
        client.subscribe(ack_filter(name))

    login = {"username": name, "password": SecretStr(name)}
    broker = plant.agent_settings.broker.model_copy(update=login)
    with connect(broker, on_connect=subscribe, on_message=acks.put) as link:
        assert subscribed.wait(30)
        yield Device(name, link.client, acks)


@pytest.fixture
def a(plant):
    with device_of(plant, "a") as device:
        yield device


@pytest.fixture
def b(plant):
    with device_of(plant, "b") as device:
        yield device


class Gate:
    """Makes a scorer's scoring of frames of at least `samples` wait while it is shut."""

    def __init__(self):
        self.open, self.reached = threading.Event(), threading.Event()
        self.samples, self.scored = 0, []
        self.open.set()

    def assessor(self, model):
        assessor = Assessor(model)
        assess = assessor.assess

        def gated(signal, **more):
            if signal.size >= self.samples and not self.open.is_set():
                self.reached.set()
                self.open.wait()
            self.scored.append(len(signal))
            return assess(signal, **more)

        assessor.assess = gated
        return assessor


@pytest.fixture
def start_scorer(plant, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    stop = threading.Event()

    def start(**influx):
        given, gate, joined = plant.scorer_settings, Gate(), caplog.text.count("scoring frames")
        monkeypatch.setattr(service, "Assessor", gate.assessor)
        worker = service.Worker(
            given.model_copy(update={"influx": given.influx.model_copy(update=influx)})
        )
        thread = threading.Thread(target=worker.run, args=(stop.is_set,))
        thread.start()
        for cleanup in (thread.join, stop.set, gate.open.set):
            cleanups.callback(cleanup)
        wait_for(lambda: caplog.text.count("scoring frames") > joined)
        return gate

    with ExitStack() as cleanups:
        yield start


def wait_until_left(caplog):
    wait_for(lambda: "left the frames to other scorers" in caplog.text)


def test_a_hung_scorer_leaves_the_group_and_comes_back(start_scorer, a, caplog, monkeypatch):
    start_scorer()
    monkeypatch.setattr(service, "QUICK_PATIENCE_S", 0.5)
    hung = start_scorer()
    hung.open.clear()
    for sequence in range(2):
        a.publish("hung", payload("hung", sequence))
    a.ack()
    wait_until_left(caplog)
    assert {a.send("hung", sequence).status for sequence in range(2, 8)} == {STORED}
    hung.open.set()
    assert a.ack().sequence < 2
    wait_for(lambda: caplog.text.count("scoring frames") > 2)
    wait_for(lambda: a.send("hung", 9) and len(hung.scored) > 1)


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [({"password": SecretStr("wrong")}, "influx.password"), ({"database": "no"}, "database")],
)
def test_a_scorer_that_cannot_write_says_why_and_leaves_the_others_to_it(
    start_scorer, a, caplog, monkeypatch, *, fault, remedy
):
    monkeypatch.setattr(lane, "DATABASE_PATIENCE_S", 0.2)
    start_scorer(**fault)
    ack = a.send("cut off", 0)
    assert (ack.status, remedy in ack.reason) == (RETRY, True)
    wait_until_left(caplog)
    start_scorer()
    assert {a.send("cut off", sequence).status for sequence in range(6)} == {STORED}


def test_a_scorer_comes_back_with_its_database(plant, start_scorer, a, caplog, monkeypatch):
    monkeypatch.setattr(lane, "DATABASE_PATIENCE_S", 0.2)
    start_scorer()
    plant.database.stop()
    assert a.send("outage", 0).status is RETRY
    wait_until_left(caplog)
    plant.database.start()
    wait_for(lambda: caplog.text.count("scoring frames") > 1)
    assert a.send("outage", 0).status is STORED


def test_a_costly_frame_holds_up_nobody(start_scorer, a, b):
    gate = start_scorer()
    gate.samples = NOISE.size
    gate.open.clear()
    a.publish("costly", payload("costly", 0, seconds=120, channels=8))
    assert gate.reached.wait(60)
    assert [device.send(f"quick {device.name}", 0).status for device in (a, b)] == [STORED] * 2
    gate.open.set()
    assert a.ack().status is STORED


def test_a_flood_of_frames_and_poison_holds_up_nobody(start_scorer, a, b):
    gate = start_scorer()
    gate.open.clear()
    for sequence in range(300):
        a.publish("flood", payload("flood", sequence))
        last = a.publish("flood", payload("flood", sequence)[:-1])
    last.wait_for_publish(60)
    b.publish("calm", payload("calm", 0, channels=2))
    # It comes through the same connection, so its answer shows that the rest has arrived.
    assert b.send("calm", 1, seconds=11, flags=Flags.UNDATED).status is RETRY
    gate.open.set()
    assert b.ack().status is STORED
    assert gate.scored.index(2) <= 2


@pytest.mark.parametrize("late_s", [0.0, 0.4])
@pytest.mark.parametrize(("rival", "reason"), [("b", "agent 'a'"), ("a", "another process")])
def test_the_second_claimant_of_a_sensor_is_rejected(
    start_scorer, a, b, rows, *, rival, reason, late_s
):
    start_scorer()
    start_scorer()
    sensor = f"claimed {rival} {late_s}"
    for sequence in range(6):
        assert a.send(sensor, sequence).status is STORED
        ack = {"a": a, "b": b}[rival].send(sensor, sequence, boot_id=2, late_s=late_s)
        assert (ack.status, reason in ack.reason) == (REJECTED, True)
    assert [(row["agent"], row["boot_id"]) for row in rows(sensor)] == [("a", "1")] * 6


def test_two_claimants_in_one_batch_are_told_apart(start_scorer, a, b):
    gate = start_scorer()
    gate.open.clear()
    for device in (a, b):
        device.publish("both", payload("both", 0)).wait_for_publish(60)
    gate.open.set()
    assert {a.ack().status, b.ack().status} == {STORED, REJECTED}


def test_a_restart_a_backlog_a_replay_and_a_handover_are_no_rivals(start_scorer, a, b):
    start_scorer()
    acks = [
        a.send("moved", 0),
        a.send("moved", 0, boot_id=2, late_s=2),
        a.send("moved", 1),
        b.send("moved", 0, flags=Flags.REPLAY),
        b.send("moved", 1000),
        a.send("moved", 1, boot_id=2, late_s=2),
    ]
    assert {ack.status for ack in acks} == {STORED}


def test_the_register_settles_a_claim_at_once(plant, start_scorer, a, b):
    write_register(plant.register_path, [RegisterEntry(sensor="bound")])
    start_scorer()
    assert a.send("bound", 0).status is STORED
    write_register(plant.register_path, [RegisterEntry(sensor="bound", agent="b")])
    wait_for(lambda: b.send("bound", 1).status is STORED)
    assert a.send("bound", 2).status is REJECTED
