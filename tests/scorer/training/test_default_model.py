import subprocess

from bearingwatch.assessment import CLASSES
from bearingwatch.stack.child import bearingwatch_command
from scorer.assessor import Assessor


def test_one_seed_gives_one_bundle(tmp_path):
    paths = [tmp_path / "a.bwm", tmp_path / "b.bwm"]
    for path in paths:
        command = bearingwatch_command("train", "--simulated", "200", "--seed", "5", "--out", path)
        subprocess.run(command, check=True)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert Assessor(paths[0]).classes == CLASSES
