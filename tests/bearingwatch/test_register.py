import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import RegisterEntry, read_register, write_register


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
        ("sensor,bearing,rpm\np1,6205", "row 2: it ends before the column rpm"),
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


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nsensor;machine;bearing;rpm;;\r\nKühler 1;Fan 1;6205;1480;;\r\n;;;;;\r\n",
        "sensor,machine,bearing,rpm\rKu\u0308hler\u00a01\u200b,Fan\u00a01,6\u00a0205,1\u202f480\r",
        'sensor,machine,bearing,rpm\n# spare,,,\n"Kühler 1" ,Fan  1,="6205","1,480.00",,\n',
        "SENSOR\tMachine\tBearing Type\tShaft speed (rpm)\nKühler 1\tFan 1\t6.205\t1.480,0\n\u00a0",
    ],
)
def test_what_spreadsheets_do_changes_nothing(tmp_path, text):
    (entry,) = read(tmp_path, text)
    (clean,) = read(tmp_path, "sensor,bearing,rpm\np1,6205,1480\n")
    assert (entry.sensor, entry.machine) == ("Kühler 1", "Fan 1")
    assert entry.kinematics == clean.kinematics


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensor,rpm\np1,Oct-20", "row 2, column rpm: .*format the column as Text"),
        ("sensor,bearing\np1,Feb-05", "row 2, column bearing: .*format the column as Text"),
        ("sensor,bearing\np1,2.22E+05", "row 2, column bearing: .*format the column as Text"),
        ("sensor;ignore_orders\np1;07. Mai", "column ignore_orders: .*format the column as Text"),
        ("sep=;\nsensor;rpm\np1;fast", "row 2, column rpm"),
        ("sensor,rpm,\np1,1480,5", "row 2: '5' stands after the last column, rpm"),
        ("sensor\nPump\npump", "row 3, column sensor: .* row 2, as 'Pump'"),
        ("sensor\nKühler\nKu\u0308hler", "row 3, column sensor: .* row 2"),
    ],
)
def test_what_spreadsheets_spoil_is_named(tmp_path, text, cause):
    with pytest.raises(BearingwatchError, match=cause):
        read(tmp_path, text)


def test_a_sensor_that_looks_like_a_date_is_pointed_out(tmp_path, caplog):
    assert read(tmp_path, "sensor\n02-Jan\n").get("02-Jan")
    assert "row 2, column sensor" in caplog.text


def test_one_machine_in_two_letter_cases_is_one(tmp_path):
    register = read(tmp_path, "sensor,site,machine\na,North,Pump 1\nb,NORTH,pump 1\n")
    assert {(entry.site, entry.machine) for entry in register} == {("North", "Pump 1")}


def test_a_space_after_an_inner_quote_is_kept(tmp_path):
    assert read(tmp_path, 'sensor,site\np1,"6"" , hall"\n').get("p1").site == '6" , hall'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("plant.XLSX", b"PK\x03\x04", "is a workbook.*CSV UTF-8"),
        ("plant.csv", "sensor\na\nKühler\n".encode("cp1252"), "line 3.*CSV UTF-8"),
        ("plant.csv", "sensor\na\n".encode("utf-16"), "line 1.*CSV UTF-8"),
    ],
)
def test_other_kinds_of_file_say_how_to_save(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BearingwatchError, match=cause):
        read_register(tmp_path / name)


@pytest.mark.parametrize(
    ("start", "piece", "times", "limit"),
    [
        ("sensor\n", "a", 20_000_000, "20 MB"),
        ("sensor\n", "a\n", 100_001, "100,000 rows"),
        ("sensor", ",a", 200, "200 columns"),
        ("sensor,rpm\np1,", "1", 1001, "column rpm: .*1000 characters"),
    ],
)
def test_limits_are_stated(tmp_path, start, piece, times, limit):
    with pytest.raises(BearingwatchError, match=limit):
        read(tmp_path, start + piece * times)
