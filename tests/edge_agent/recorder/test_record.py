import json
import subprocess
import time
from itertools import cycle, islice

import numpy as np
import pytest

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.settings import local_config
from bearingwatch.simulator import Scenario
from bearingwatch.stack.child import bearingwatch_command
from scorer.diagnose import diagnose

PIPE = ("--pipe", "-", "--format", "s16le", "--rate", "12000", "--counts-per-g", "1000")
CLASSES = ("normal", "inner_race", "outer_race", "ball")


def command(*arguments):
    return bearingwatch_command(*map(str, arguments))


@pytest.fixture(scope="module")
def seconds_of_signal():
    simulated = Scenario(sensor="pump", fault="outer_race", severity=0.3).frames(1.0)
    return [(1000 * samples).astype("<i2").tobytes() for samples, _ in islice(simulated, 3)]


def test_what_is_recorded_from_the_broker_scores_as_it_did_live(
    stack, store, tmp_path, seconds_of_signal
):
    stack.register_path.write_text("sensor,bearing\npump,6205\n")
    path, meter = tmp_path / "pump.wav", tmp_path / "rpm"
    listen = ("--from-broker", "--config", local_config(stack.path, "monitor"))
    send = ("--config", stack.agent_config, "--sensor", "pump")
    with (
        subprocess.Popen(
            command("agent", *send, *PIPE, "--rpm-from", meter), stdin=subprocess.PIPE, bufsize=0
        ) as agent,
        subprocess.Popen(
            command("record", path, *listen, "--sensor", "pump", "--seconds", 4)
        ) as recorder,
    ):
        for number, second in enumerate(cycle(seconds_of_signal)):
            meter.write_text(f"{1790 + number}\n")
            agent.stdin.write(second)
            time.sleep(1)
            if recorder.poll() is not None:
                break
    assert (agent.returncode, recorder.returncode) == (0, 0)
    paths = sorted(tmp_path.glob("*.wav"))  # a loaded machine may break the run
    subprocess.run(command("replay", *paths, *send, "--speed", "max"), check=True)

    def scores(source):
        rows = store.query(f'SELECT * FROM "frame" WHERE "source" = \'{source}\'')
        return [(row["rpm"], *(row[f"p_{name}"] for name in CLASSES)) for row in rows]

    replayed = scores("replay")
    assert len(set(replayed)) == 4
    assert set(replayed) <= set(scores("live"))
    diagnosed = [frame for each in paths for frame in diagnose(each).frames]
    assert [[each.probabilities[name] for name in CLASSES] for each in diagnosed] == pytest.approx(
        np.array(replayed)[:, 1:],
        abs=1e-4,  # this process may round otherwise, with its maths on several threads
    )


def test_a_sensor_is_recorded_with_its_bearing_and_speed(tmp_path, seconds_of_signal):
    path, raw = tmp_path / "pump.wav", b"".join(seconds_of_signal)
    record = command("record", path, *PIPE, "--rpm", 1797, "--bearing", 6205, "--json")
    summary = json.loads(subprocess.check_output([*record, "--seconds", "2"], input=raw))
    assert summary == {"files": [str(path)], "seconds": 2}
    found = diagnose(path)
    assert (found.kinematics.orders, found.kinematics.rpm) == (parse_bearing("6205"), 1797)
    saved = np.hstack(list(found.recording.frames(1)))[0]
    assert saved == pytest.approx(np.frombuffer(raw, "<i2", 24_000) / 1000)


def test_an_empty_input_is_refused_and_leaves_no_file(tmp_path):
    done = subprocess.run(
        command("record", tmp_path / "a.wav", *PIPE), input=b"", capture_output=True, check=False
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert b"gave no whole frame" in done.stderr
