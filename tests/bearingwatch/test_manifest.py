from datetime import UTC, datetime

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


def read(folder, text, files=("a.wav",)):
    for name in files:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "m.csv").write_text(text, encoding="utf-8")
    return read_manifest(folder / "m.csv")


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (".\\Run 1\\A.WAV", "run 1/a.wav"),
        ("Kühler.wav", "Ku\u0308hler.wav"),
        ("Ku\u0308hler.wav", "Kühler.wav"),
        ("a\u00a0b.wav", "a b.wav"),
        ("#1.wav", "#1.wav"),
    ],
)
def test_a_file_is_found_as_on_windows_and_macos(tmp_path, written, stored):
    (entry,) = read(tmp_path, f"file\n{written}\n", [stored])
    assert entry.path.samefile(tmp_path / stored)


def test_of_files_that_look_alike_only_the_exact_one_is_taken(tmp_path):
    files = ["a b.wav", "a\u00a0b.wav"]
    assert read(tmp_path, f"file\n{files[1]}\n", files)[0].path.name == files[1]
    with pytest.raises(BearingwatchError, match="write it exactly"):
        read(tmp_path, "file\nA B.wav\n")


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-03-31 14:05", "2024-04-01 9:00"),
        ("2024/3/31 14:05", "2024-04-01T11:00+02:00"),
        ("31/03/2024 14:05", "01/04/2024 09:00:00"),
        ("3/31/2024 2:05 PM", "4/1/2024 9:00:00 AM"),
        ("31.03.2024 14:05", "1.4.2024 09:00"),
        ("31 Mar 2024 14:05:00", "01-Apr-2024 09:00"),
    ],
)
def test_dates_are_read_in_a_spreadsheets_locale(tmp_path, dates):
    entries = read(tmp_path, "file,recorded_at\na.wav,{}\na.wav,{}\n".format(*dates))
    assert [entry.recorded_at for entry in entries] == [
        datetime(2024, 3, 31, 14, 5, tzinfo=UTC),
        datetime(2024, 4, 1, 9, tzinfo=UTC),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file\nC:\\data\\a.wav", "row 2, column file: .*Windows"),
        ("file\n.", "row 2, column file: .*folder"),
        ("file,recorded_at\na.wav,01/04/2024", "row 2, column recorded_at: .*day first or month"),
        ("file,recorded_at\na.wav,31/3/2024\na.wav,3/31/2024\na.wav,1/4/2024", "row 4.*day first"),
        ("file,recorded_at\na.wav,45382.58", "row 2, column recorded_at: .*yyyy-mm-dd"),
        ("file,recorded_at\na.wav,31/03/24", "row 2, column recorded_at: .*yyyy-mm-dd"),
        ('file,scale\na.wav,"1,000"', "row 2, column scale: .*two ways"),
        ("file;scale\na.wav;1.000", "row 2, column scale: .*two ways"),
    ],
)
def test_nothing_is_guessed(tmp_path, text, cause):
    with pytest.raises(BearingwatchError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["file,scale\na.wav,9.807", "file;scale\na.wav;9,807"])
def test_a_scale_has_the_decimal_mark_of_its_file(tmp_path, text):
    assert read(tmp_path, text)[0].scale == 9.807


def test_one_bearing_in_two_letter_cases_stays_on_one_side_of_a_split(tmp_path):
    entries = read(tmp_path, "file,bearing_id\na.wav,Rig B1\na.wav,rig\u00a0b1\n")
    assert {entry.bearing_id for entry in entries} == {"Rig B1"}
