import numpy as np
import pytest
import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.manifest import is_manifest, read_manifest


def test_an_entry_opens_scaled(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.full(100, 0.5), 8000)
    path = tmp_path / "m.csv"
    path.write_text("File;Label;Scale;Unit;RPM\na.flac;Inner race;2,5;g;700-1000\n")
    (entry,) = read_manifest(path)
    assert is_manifest(path)
    assert (entry.label, entry.kinematics.rpm_range) == ("inner_race", (700, 1000))
    assert next(entry.open().frames(1))[0, 0] == 1.25
    assert entry.open().unit == "g"


def test_a_missing_file_is_named(tmp_path):
    (tmp_path / "m.csv").write_text("file\ngone.wav\n")
    with pytest.raises(BearingwatchError, match=r"row 2, column file: .*gone\.wav"):
        read_manifest(tmp_path / "m.csv")
