import json
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import soundfile

from bearingwatch.simulator import Scenario
from scorer.diagnose import diagnose
from scorer.diagnose.wording import describe


@pytest.fixture
def faulty(tmp_path):
    frames = islice(Scenario(sensor="x", fault="inner_race", seed=1).frames(), 3)
    signal = np.concatenate([samples.ravel() for samples, _ in frames])
    soundfile.write(tmp_path / "a.wav", signal, 12000, subtype="FLOAT")
    return tmp_path / "a.wav"


def test_function_names_a_simulated_fault(faulty):
    found = diagnose(faulty, rpm=1797, bearing="6205", unit="g")
    assert found.verdict == "inner_race"
    assert "inner race fault" in describe(found)


def test_a_bad_file_does_not_stop_the_others(faulty):
    command = [sys.executable, "-m", "bearingwatch", "diagnose", "gone.wav", faulty, "--json"]
    command += ["--rpm", "1797", "--bearing", "6205"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == "bearingwatch: gone.wav: No such file or directory\n"
    line = json.loads(result.stdout)
    assert line["frame_verdicts"] == ["inner_race"] * 3
    assert [sum(frame.values()) for frame in line["frames"]] == pytest.approx([1] * 3, abs=1e-3)
