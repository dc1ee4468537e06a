import json
import subprocess
import sys

import numpy as np
import soundfile

from bearingwatch.simulator import Scenario

WITHOUT_TORCH = """
import sys

class NoTorch:
    def find_spec(self, name, *_):
        if name in ("torch", "onnx"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, NoTorch())
from bearingwatch.cli import main
main()
"""


def test_every_row_is_accounted_for_without_torch(tmp_path):
    for fault in ("inner_race", "outer_race"):
        samples, _ = next(Scenario(sensor="s", seed=1, fault=fault).frames(2))
        soundfile.write(tmp_path / f"{fault}.wav", samples.ravel(), 12000, "FLOAT")
    soundfile.write(tmp_path / "flat.wav", np.zeros(12000), 12000)
    rows = ["inner_race.wav,inner_race", "outer_race.wav,outer_race", "flat.wav,cage", "flat.wav,"]
    (tmp_path / "m.csv").write_text(
        "file,label,rpm,bearing\n" + "".join(f"{row},1797,6205\n" for row in rows)
    )
    command = [sys.executable, "-c", WITHOUT_TORCH, "evaluate", "m.csv", "--json", "--plots", "p"]
    found = json.loads(subprocess.check_output(command, cwd=tmp_path))

    assert list(found["models"]) == ["ensemble", "ae_ffnn", "cnn"]
    ensemble = found["models"]["ensemble"]
    assert (ensemble["accuracy"], ensemble["auc"]) == (4 / 5, 1)
    assert ensemble["unanswered"] == {"bad_signal": 1}
    assert (found["recording_verdicts"]["count"], found["unlabelled"]) == (3, 1)
    assert "no class cage" in found["notes"][0]
    assert "normal, ball" in found["notes"][1]
    assert found["seen_in_training"] == {"bearings": [], "files": []}
    assert [each.read_bytes()[1:4] for each in (tmp_path / "p").iterdir()] == [b"PNG"] * 5
