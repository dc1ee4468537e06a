import json
import queue
import signal
import subprocess

import numpy as np
import pytest
import soundfile

from bearingwatch import topics
from bearingwatch.ack import Ack
from bearingwatch.mqtt import connect
from bearingwatch.register import read_register
from bearingwatch.stack.child import bearingwatch_command


def start(services, *arguments):
    command = bearingwatch_command(*map(str, arguments))
    return subprocess.Popen(
        [*command, "--config", services.agent_config, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        output, errors = process.communicate(timeout=90)
    finally:
        process.kill()
    assert "Traceback" not in errors
    return process.returncode, json.loads(output) if output else None, errors


def run(services, *arguments):
    return finish(start(services, *arguments))


def row_count(store):
    return len(store.query('SELECT "sequence" FROM "frame"'))


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "pump.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, 36_000), 12_000)
    return path


def test_frames_from_an_outage_are_stored_by_the_next_run(services, store):
    services.broker.stop()
    code, summary, errors = run(services, "agent", "--seconds", 2, "--timeout", 0.2)
    assert (code, summary["frames_sent"], summary["frames_stored"]) == (1, 2, 0)
    assert "cannot reach the broker" in errors
    services.broker.start()
    services.start_scorer()
    code, summary, _ = run(services, "agent", "--seconds", 1)
    assert (code, summary["frames_sent"], summary["frames_stored"]) == (0, 3, 3)
    assert row_count(store) == 3


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_plant_runs_until_a_signal_and_leaves_its_status(stack, store, tmp_path, stop):
    plant = tmp_path / "plant.json"
    plant.write_text(json.dumps([{"sensor": "a"}, {"sensor": "b", "fault": "ball"}]))
    agent = stack.agent_settings.agent.id
    statuses, acks = queue.SimpleQueue(), queue.SimpleQueue()
    with (
        connect(
            stack.scorer_settings.broker,
            on_connect=lambda client: client.subscribe(topics.status_topic(agent)),
            on_message=lambda message: statuses.put(json.loads(message.payload)["state"]),
        ),
        connect(
            stack.agent_settings.broker,
            on_connect=lambda client: client.subscribe(topics.ack_topic(agent, "b")),
            on_message=acks.put,
        ),
    ):
        process = start(stack, "agent", "--simulate-plant", plant)
        try:
            acks.get(timeout=60)
        finally:
            process.send_signal(stop)
            code, summary, _ = finish(process)
        seen = set(iter(lambda: statuses.get(timeout=30), "offline"))
    assert (code, seen) == (0, {"online"})
    assert summary["frames_sent"] == summary["frames_stored"] == row_count(store) >= 2


def test_a_fast_looped_replay_stores_one_row_for_each_frame(stack, store, recording):
    options = ("--speed", "max", "--loop", "--seconds", 40, "--bearings", 3)
    code, summary, _ = run(stack, "replay", recording, *options)
    assert (code, summary["frames_stored"], row_count(store)) == (0, 120, 120)
    assert not store.query('SELECT "sequence" FROM "frame" WHERE time > now()')


def test_a_replay_with_no_scorer_says_so_and_fails(services, recording):
    code, summary, errors = run(services, "replay", recording, "--speed", "max", "--timeout", 2)
    assert (code, summary["frames_stored"]) == (1, 0)
    assert "3 frames were not stored: no scorer is connected" in errors


def test_rejected_frames_fail_a_replay_with_the_reason(services, recording):
    def reject(message):
        ack = Ack.rejecting(message.payload, "not to my taste")
        link.client.publish(topics.ack_topic_for(message.topic), ack.encode())

    with connect(
        services.scorer_settings.broker,
        on_connect=lambda client: client.subscribe(topics.ALL_FRAMES),
        on_message=reject,
    ) as link:
        code, summary, errors = run(services, "replay", recording, "--speed", "max")
    assert (code, summary["frames_rejected"]) == (1, 3)
    assert "not to my taste" in errors


def test_write_register_lists_the_sensors_and_overwrites_no_rows(services, recording, tmp_path):
    register = tmp_path / "plant.csv"
    arguments = ("replay", recording, "--bearing", 6205, "--write-register", register)
    assert run(services, *arguments, "--bearings", 2)[:2] == (0, {"sensors": 2})
    code, _, errors = run(services, *arguments)
    assert (code, "already has rows" in errors) == (1, True)
    assert "pump-2" in register.read_text()


def test_a_register_written_before_there_is_a_login_binds_no_agent(recording, tmp_path):
    register = tmp_path / "plant.csv"
    options = ("--rpm", "700-1000", "--write-register", register)
    subprocess.run(bearingwatch_command("replay", recording, *options), check=True)
    (entry,) = read_register(register)
    assert (entry.agent, entry.kinematics.rpm_range) == ("", (700, 1000))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("agent", "--simulate", "--sensor", "a/b"), "'a/b'"),
        (("agent", "--simulate", "--sensor", "a", "--sensor", "a"), "named 2 times"),
        (("agent", "--seconds", "0"), "above 0"),
        (("agent", "--simulate-plant", "missing.json"), "missing.json: No such file"),
        (("replay", "missing.wav"), "missing.wav"),
        (("replay", "a.wav", "--speed", "fast"), "a number or max"),
        (("replay", "a.wav", "--rpm", "1.480"), "read two ways"),
    ],
)
def test_bad_input_is_refused_with_its_cause(services, arguments, reason):
    code, _, errors = run(services, *arguments)
    assert code == 1
    assert reason in errors
