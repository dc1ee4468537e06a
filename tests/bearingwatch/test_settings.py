import traceback
from pathlib import Path

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import Settings, load_settings
from bearingwatch.settings.loading import variable_for
from bearingwatch.settings.reference import MARK, with_current_tables
from bearingwatch.settings.schema import FIELDS

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_flags_beat_variables_and_variables_beat_the_file(monkeypatch):
    write("bearingwatch.toml", '\ufeff[broker]\nhost = "file"\nport = 1\nusername = "file"')
    monkeypatch.setenv("BEARINGWATCH_BROKER__PORT", "2")
    monkeypatch.setenv("BEARINGWATCH_BROKER__USERNAME", "variable")
    monkeypatch.setenv("BEARINGWATCH_TEST_DATA", "tolerated")
    settings = load_settings(broker={"username": "flag", "port": None}, broker__host=None)
    assert (settings.broker.host, settings.broker.port) == ("file", 2)
    assert settings.broker.username == settings.agent.id == "flag"


def test_a_path_in_a_file_is_relative_to_that_file():
    config = write("site/a.toml", 'register = "plant.csv"')
    assert load_settings(config).register_path == Path("site/plant.csv")


def test_the_local_stack_is_found_by_role():
    write("bearingwatch-data/agent.toml", '[broker]\nusername = "local"')
    write("bearingwatch-data/scorer.toml", '[broker]\nusername = "scorer"')
    write("bearingwatch.toml", "[scorer]\nbatch_frames = 7")
    assert load_settings().broker.username == "local"
    assert load_settings(role="scorer").broker.username == "scorer"
    assert load_settings(role="scorer").scorer.batch_frames == 7


def test_the_local_password_never_goes_to_another_broker():
    write("bearingwatch-data/agent.toml", '[broker]\npassword = "local-secret"')
    assert load_settings(broker__host="elsewhere").broker.password.get_secret_value() == ""


def test_an_unknown_key_says_where_it_is(monkeypatch):
    config = write("a.toml", "[broker]\nprot = 1")
    with pytest.raises(BearingwatchError, match=r"broker\.prot in a\.toml.*broker\.port"):
        load_settings(config)
    monkeypatch.setenv("BEARINGWATCH_BROKER_HOST", "x")
    with pytest.raises(BearingwatchError, match=r"BROKER_HOST.*BEARINGWATCH_BROKER__HOST"):
        load_settings()


@pytest.mark.parametrize(
    "text",
    [
        "[broker]\npassword = 424242",
        '[broker]\npasword = "424242"',
        '[broker]\npassword = "424242',
        '[influx]\nurl = "http://me:424242@host"',
        'broker = "424242"',
        '[broker]\nhost = "mqtt://me:424242@host"',
        '[broker]\npassword = "424242\\q"',
        '[broker]\npassword = "424242\\t"',
        "[broker]\npassword = x424242",
        "[broker]\npassword = \u201c424242\u201d",
    ],
)
def test_an_error_names_the_file_and_echoes_no_secret(text):
    with pytest.raises(BearingwatchError, match=r"a\.toml") as caught:
        load_settings(write("a.toml", text))
    assert "424242" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_file_is_refused():
    with pytest.raises(BearingwatchError, match=r"absent\.toml"):
        load_settings(Path("absent.toml"))


def test_every_setting_is_described():
    for section in Settings.model_json_schema()["$defs"].values():
        assert all("description" in field for field in section["properties"].values())


def test_a_file_from_windows_reads_like_a_clean_one():
    clean = (
        'register = "data/new.csv"\n[monitor]\nnotify_level = "alarm"\n'
        '[[agent.sensors]]\nname = "Kühler"\npipe = "in/a"\nformat = "s16le"\nrate_hz = 8000\n'
    )
    typed = (
        "\ufeffRegister = 'data\\new.csv'\r\n[Monitor]\r\nNotify-Level = 'Alarm'\r\n"
        "[BROKER]\r\nca_file = ''\r\n[[Agent.Sensors]]\r\nName = 'Ku\u0308hler'\r\n"
        "Pipe = 'in\\a'\r\nFormat = 'S16LE'\r\nRate_Hz = 8000\r\n"
    )
    assert load_settings(write("a.toml", typed)) == load_settings(write("b.toml", clean))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('register = "C:\\Users\\plant.csv"', "line 1.*single quotes"),
        ('register = "data\\new.csv"', "register in a.toml: .*single quotes"),
        ('[[agent.sensors]]\npipe = "in\\tacho"', "sensor 1 in a.toml: pipe: .*single quotes"),
        ("register = 'C:\\plant.csv'", "register in a.toml: .*Windows"),
        ('register = "~nobody-here/plant.csv"', "register in a.toml"),
        ("[influx]\ntimeout_s = 2,5", "line 2.*decimal point"),
        ('[influx]\ntimeout_s = "2,5"', "influx.timeout_s in a.toml: .*decimal point"),
        ("[broker]\nport =\u00a01883", "line 2.*no-break"),
        ("[broker]\nhost = example.com", "line 2.*in quotes"),
        ("[broker]\nallow_plain_text = True", "line 2.*lower case"),
        ("[broker]\nport = 1\nPort = 2", "port twice"),
        ('[broker]\nregister = "plant.csv"', "above the first"),
        ('[[agent.sensors]]\nname = ""\ndevice = "a"', "sensor 1 in a.toml: .*cannot be used"),
        pytest.param("#" * 1_000_001, "1 MB", id="large"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_a_slip_is_named_with_its_place_and_its_fix(text, cause):
    with pytest.raises(BearingwatchError, match=cause):
        load_settings(write("a.toml", text))


def test_the_manual_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_tables(page), "run: python -m bearingwatch.settings"
    assert all(variable_for(key) in page for key in FIELDS if key != ("agent", "sensors"))


def test_the_manuals_example_loads():
    example = PAGE.read_text(encoding="utf-8").partition(MARK)[0].split("```")[1]
    assert load_settings(write("a.toml", example.removeprefix("toml"))).broker.port == 8883
