from dataclasses import replace

import pytest

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry
from bearingwatch.sources import entries_of
from bearingwatch.units import Unit


@pytest.fixture
def folder(tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    (tmp_path / "manifest.csv").write_text("file,rpm,bearing,unit,scale\na.wav,1480,6205,g,2\n")
    return ManifestEntry(path=tmp_path)


def test_a_folder_stands_for_its_manifest(folder, caplog):
    (entry,) = entries_of(folder)
    assert entry.kinematics == Kinematics(rpm=1480, orders=parse_bearing("6205"))
    assert (entry.path.name, entry.scale) == ("a.wav", 2)
    assert "b.wav" in caplog.text
    assert entries_of(replace(folder, path=folder.path / "manifest.csv")) == [entry]


def test_a_folder_without_one_stands_for_its_files(folder):
    (folder.path / "manifest.csv").unlink()
    assert [entry.path.name for entry in entries_of(folder)] == ["a.wav", "b.wav"]


def test_a_given_speed_replaces_the_row_s_and_keeps_its_bearing(folder):
    (entry,) = entries_of(replace(folder, kinematics=Kinematics(rpm_range=(700, 1000))))
    assert entry.kinematics == Kinematics(rpm_range=(700, 1000), orders=parse_bearing("6205"))


@pytest.mark.parametrize("option", [{"rate_hz": 9000}, {"channel": "0"}, {"unit": Unit("m/s2")}])
def test_options_that_contradict_a_manifest_are_refused(folder, option):
    with pytest.raises(BearingwatchError, match="drop --"):
        entries_of(replace(folder, **option))
