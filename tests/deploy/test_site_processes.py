"""A Compose site's files and scripts, run as plain processes on loopback, beside InfluxDB 1."""

import base64
import os
import subprocess
from functools import partial

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.settings import load_settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.folder import read_state
from bearingwatch.stack.programs import SYSTEM_FOLDERS
from tests.waiting import wait_for


def run(*arguments):
    subprocess.run(bearingwatch_command(*arguments), check=True)


def may_log_in(config):
    with connect(load_settings(config).broker) as link:
        try:
            link.wait_connected(30)
        except BearingwatchError as error:
            return False if "refused the user" in str(error) else None
    return True


@pytest.fixture
def running(site, services, free_port, monkeypatch):
    monkeypatch.setenv("PATH", ":".join([os.environ["PATH"], *SYSTEM_FOLDERS]))
    site.path.mkdir()
    (site.path / "site.toml").write_text(f"[monitor]\nconsole_port = {free_port()}\n")
    site.deploy()
    home, copy = site.path / "mosquitto", site.path / "compose/register/plant.csv"
    listener = f"listener {site.broker_port}"
    configuration = (home / "mosquitto.conf").read_text()
    # `user root` matters only to tests run as root, where Mosquitto would change its user.
    (home / "mosquitto.conf").write_text(
        configuration.replace(listener, f"user root\n{listener} 127.0.0.1")
    )
    influx = services.scorer_settings.influx
    for role in ("scorer", "monitor"):
        config = site.path / f"{role}.toml"
        text = config.read_text().replace(load_settings(config).influx.url, influx.url)
        token = read_state(site.path).passwords[f"influxdb/{role}"]
        login = f'"{influx.username}"\npassword = "{influx.password.get_secret_value()}"'
        config.write_text(text.replace(f'"{role}"\npassword = "{token}"', login))

    def start(name, *command, **options):
        services.adopt(Child(name, command, log=services.log(f"site-{name}"), **options))

    scripts = site.path / "compose"
    start("broker", "sh", scripts / "follow-logins.sh", cwd=home, ready_text=" running")
    start("register", "sh", scripts / "follow-register.sh", site.path / "plant.csv", copy)
    return start, copy


def test_an_agent_is_enrolled_shown_and_revoked(site, running, tmp_path, get):
    start, copy = running
    wait_for(copy.exists)
    for role, ready in (("scorer", "scoring frames"), ("monitor", "the console is at")):
        arguments = role, "--config", site.path / f"{role}.toml", "--register", copy
        start(role, *bearingwatch_command(*arguments), ready_text=ready)

    run("enrol", "pi-1", "--dir", site.path, "--out", tmp_path / "pi-1")
    config = tmp_path / "pi-1" / "bearingwatch.toml"
    assert may_log_in(config)
    run(
        "agent", "--simulate", "--config", config, "--sensor", "pump", "--seconds", "1"
    )  # 0 only once stored

    console = load_settings(site.path / "monitor.toml").monitor
    page = partial(get, console.console_address, ca_file=site.path / "mosquitto/ca.pem")
    login = base64.b64encode(f"any:{console.console_password.get_secret_value()}".encode())
    assert page().status == 401
    write_register(site.path / "plant.csv", [RegisterEntry(sensor="pump", machine="Renamed")])
    wait_for(lambda: "Renamed" in page(headers={"Authorization": b"Basic " + login}).text)

    run("revoke", "pi-1", "--dir", site.path)
    assert may_log_in(config) is False
