import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import RegisterEntry, RegisterWatcher, read_register, write_register


def read(tmp_path, text):
    (tmp_path / "plant.csv").write_text(text, encoding="utf-8")
    return read_register(tmp_path / "plant.csv")


def test_a_spreadsheets_file_reads_like_a_clean_one(tmp_path):
    clean = read(tmp_path, "sensor,rpm,iso_class\np1,1480.5,medium_rigid\n")
    text = (
        "\ufeffPlant;;\n\n Sensor ;Speed (RPM);ISO class\n;;\np1;1480,5;Group 2 rigid\nTotal;1;\n"
    )
    assert list(read(tmp_path, text)) == list(clean)
    assert clean.get("p1").kinematics.rpm == 1480.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensor;rpm\np1;1.480", "row 2, column rpm: .* two ways"),
        ("sensor\np1\n\np1", "row 4, column sensor: .* row 2"),
        ("sensor,bearng\np1,6205", "meant to be 'bearing'"),
        ("sensor,bearing,rpm\np1,6205", "row 2: it has 2 cells"),
        ("sensor,site\np1,a\x1b[0m", "column site: .* control"),
        ('sensor,site\np1,"a\np2,b', "quote"),
        ("sensor\np/1", "cannot be used"),
    ],
)
def test_bad_rows_are_named(tmp_path, text, cause):
    with pytest.raises(BearingwatchError, match=cause):
        read(tmp_path, text)


@settings(derandomize=True, deadline=None)
@given(text=st.text("=+-@'\",;é1 a"), rpm=st.floats(1, 1e5))
def test_text_round_trips_and_is_no_formula(tmp_path_factory, text, rpm):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    kinematics = Kinematics(rpm_range=(rpm, rpm + 1), ignore_orders=(7.5, 23))
    entry = RegisterEntry(sensor="p1", site=" ".join(text.split()), kinematics=kinematics)
    write_register(path, [entry])
    assert list(read_register(path)) == [entry]
    assert not path.read_text("utf-8").splitlines()[1].startswith(('"p1","","=', '"p1","","@'))


def test_watcher_keeps_the_last_good_version_and_complains_once(tmp_path, caplog):
    path = tmp_path / "plant.csv"
    watcher = RegisterWatcher(path, clock=itertools.count().__next__)
    assert not list(watcher.current())
    path.write_text("sensor,rpm\np1,900\n")
    good = watcher.current()
    path.write_text("sensor,rpm\np1,fast\n")
    assert watcher.current() is watcher.current() is good
    assert caplog.text.count("row 2, column rpm") == 1
    path.write_text("sensor,rpm\np1,12000\n")
    assert watcher.current().get("p1").kinematics.rpm == 12000
    assert watcher.current().version != good.version
