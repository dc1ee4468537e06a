import traceback
from pathlib import Path

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import Settings, load_settings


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
