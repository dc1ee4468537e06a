"""`deploy`: the folder that it writes, and what it asks of Docker and InfluxDB."""

import json
import os
import shutil
import subprocess

import pytest
from cryptography import x509

from bearingwatch.cli import main
from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import load_settings
from bearingwatch.stack.folder import read_state
from bearingwatch.stack.local import LocalStack
from deploy.start import start_site
from monitor.console.guard import check_exposure

DAY_S = 86_400


def rights(site):
    names = {each["id"]: each["name"] for each in site.influx["buckets"]}
    return {
        each["description"]: {
            (p["action"], names[p["resource"]["id"]]) for p in each["permissions"]
        }
        for each in site.influx["authorizations"]
    }


def retention_s(site):
    return {
        each["name"]: sum(rule["everySeconds"] for rule in each["retentionRules"])
        for each in site.influx["buckets"]
    }


@pytest.fixture(scope="module")
def compose():
    for name, *rest in (["docker", "compose"], ["docker-compose"]):
        if path := shutil.which(name):
            done = subprocess.run([path, *rest, "version"], capture_output=True, check=False)
            if done.stdout.startswith(b"Docker Compose version"):  # version 1 says otherwise
                return [path, *rest]
    pytest.skip("Docker Compose 2 or later is not installed")


@pytest.fixture
def services_of(compose):
    def read(site):
        command = [*compose, "config", "--format", "json"]
        done = subprocess.run(command, cwd=site.path, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["services"]

    return read


def published(services):
    return {
        name: port["host_ip"] for name, each in services.items() for port in each.get("ports", [])
    }


def test_each_token_has_only_its_rights(site):
    site.deploy()
    reads, writes = (
        {(action, "bearingwatch"), (action, "bearingwatch/history")} for action in ("read", "write")
    )
    assert rights(site) == {
        "bearingwatch scorer": reads | writes,
        "bearingwatch monitor": reads | writes,
        "bearingwatch grafana": reads,
    }
    assert retention_s(site) == {"bearingwatch": 14 * DAY_S, "bearingwatch/history": 0}


def test_a_second_run_keeps_secrets_flags_edits_and_retention(site):
    site.path.mkdir()
    (site.path / "site.toml").write_text("[influx]\nframe_retention_days = 90\n")
    first = site.deploy(hosts=["plant.example.com"], scorers=5)
    (site.path / "site.toml").write_text("")
    (site.path / "alerts.env").write_text("BW_ALERT_TYPE=slack\n")
    (site.path / "plant.csv").write_text("sensor\npump\n")
    names = "stack.json", "authority.pem", "alerts.env", "plant.csv", "grafana.env", "monitor.toml"
    before = [(site.path / name).read_text() for name in names], json.dumps(site.influx)
    assert site.deploy(hosts=None, scorers=None) == first
    assert ([(site.path / name).read_text() for name in names], json.dumps(site.influx)) == before
    assert retention_s(site)["bearingwatch"] == 90 * DAY_S


def test_a_new_name_does_not_shut_out_agents_that_know_the_old_one(site):
    site.deploy(hosts=["old.example.com"])
    site.deploy(hosts=["new.example.com"])
    certificate = x509.load_pem_x509_certificate((site.path / "mosquitto/server.pem").read_bytes())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert names.get_values_for_type(x509.DNSName)[:2] == ["new.example.com", "old.example.com"]


def test_tokens_are_made_again_for_an_emptied_database_or_when_not_saved(site):
    site.deploy()
    old = read_state(site.path)
    site.influx.clear()
    site.deploy()
    state = read_state(site.path)
    assert state.passwords["influxdb/scorer"] != old.passwords["influxdb/scorer"]
    lost = state.passwords.pop("influxdb/grafana")
    (site.path / "stack.json").write_text(state.model_dump_json())
    site.deploy()
    assert len(site.influx["authorizations"]) == 3
    assert lost not in (site.path / "grafana.env").read_text()


def test_a_database_that_another_set_up_is_refused(site):
    site.influx["token"] = "another's"
    with pytest.raises(BearingwatchError, match=r"401.*one backup"):
        site.deploy()
    assert "--force-recreate" not in site.calls.read_text()


def test_no_secret_is_in_a_command_line_the_output_or_a_readable_file(site, capfd):
    ports = "--influx-port", str(site.influx_port)
    with pytest.raises(SystemExit, match="0"):
        main(["deploy", "--dir", str(site.path), *ports])
    output = "".join(capfd.readouterr())
    assert "alerts reach nobody" in output
    files = [each for each in site.path.rglob("*") if each.is_file()]
    readable = b"".join(each.read_bytes() for each in files if each.stat().st_mode & 0o077)
    seen = readable + (output + site.calls.read_text()).encode()
    secrets = [*read_state(site.path).passwords.values(), "PRIVATE KEY"]
    assert len(secrets) > 10
    assert [each for each in secrets if each.encode() in seen] == []
    assert site.path.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("site.toml", "[monitor]\nconsole_password = 'short'", "12 characters"),
        ("site.toml", "[monitor]\nconsole_url = 'http://plant.example.com'", "https"),
        ("site.toml", "[monitor]\nstate_dir = 'elsewhere'", "state_dir"),
        ("site.toml", "[influx]\ndatabase = 'other'", "database"),
        ("site.toml", "[scorer]\nmodel = 'missing.bwm'", "missing.bwm"),
        ("plant.csv", "sensor,rpm\npump,fast\n", "plant.csv"),
        ("deploy.json", '{"format_version": 2}', "later release"),
    ],
)
def test_a_bad_edit_is_refused_before_any_container_is_touched(site, name, text, complaint):
    site.deploy()
    site.calls.write_text("")
    (site.path / name).write_text(text)
    with pytest.raises(BearingwatchError, match=complaint):
        site.deploy()
    assert "compose up" not in site.calls.read_text()


@pytest.mark.parametrize(
    "flags", [{"hosts": ["a\nBW_USER=0"]}, {"image": "a\nBW_USER=0"}, {"listen": "192.0.2.1"}]
)
def test_a_bad_flag_writes_nothing(site, flags):
    with pytest.raises(BearingwatchError):
        site.deploy(**flags)
    assert not site.path.exists()


@pytest.mark.parametrize("name", ["influxdb", "photos"])
def test_a_folder_in_other_use_is_left_alone(site, name):
    (site.path / name).mkdir(parents=True)
    with pytest.raises(BearingwatchError, match="--dir"):
        site.deploy()
    assert [each.name for each in site.path.iterdir()] == [name]


def test_up_leaves_a_compose_folder_alone(site):
    site.deploy()
    before = (site.path / "scorer.toml").read_text()
    with pytest.raises(BearingwatchError, match="bearingwatch deploy"), LocalStack(site.path):
        pass
    assert (site.path / "scorer.toml").read_text() == before


def test_without_docker_it_says_what_to_install(site):
    site.docker.write_text("#!/bin/sh\nexit 1\n")
    with pytest.raises(BearingwatchError, match="install Docker"):
        site.deploy()


def test_compose_publishes_beyond_loopback_only_what_has_tls_and_a_login(site, services_of):
    site.deploy()
    assert set(published(services_of(site)).values()) == {"127.0.0.1"}
    site.deploy(hosts=["plant.example.com"], listen="2001:db8::1")
    assert published(services_of(site))["mosquitto"] == "2001:db8::1"
    assert read_state(site.path).tls.own_address == "2001:db8::1"
    assert "2001:db8::1" not in (site.path / "mosquitto/mosquitto.conf").read_text()
    site.deploy(listen="")
    services = services_of(site)
    afar = {name for name, address in published(services).items() if address == "0.0.0.0"}
    assert afar == {"mosquitto", "monitor", "grafana"}
    configuration = (site.path / "mosquitto/mosquitto.conf").read_text()
    assert configuration.count("\nlistener ") == configuration.count("\ncertfile ") == 1
    host = services["monitor"]["environment"]["BEARINGWATCH_MONITOR__CONSOLE_HOST"]
    check_exposure(load_settings(site.path / "monitor.toml", monitor__console_host=host).monitor)
    grafana = services["grafana"]["environment"]
    assert grafana["GF_SERVER_PROTOCOL"] == "https"
    assert len(grafana["GF_SECURITY_ADMIN_PASSWORD"]) == 48
    assert grafana["BW_ALERT_TYPE"] == "email"
    assert grafana["BW_ALERT_EMAIL"]
    assert grafana["BW_INFLUX_PASSWORD"] == read_state(site.path).passwords["influxdb/grafana"]


def test_every_container_is_pinned_bounded_and_owns_what_it_mounts(site, services_of):
    site.deploy()
    authority = (site.path / "authority.pem").resolve()
    for name, service in services_of(site).items():
        assert service["image"].partition(":")[2].count(".") == 2
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"
        assert service["logging"]["options"]["max-size"]
        user = int(service["user"].partition(":")[0])
        assert user == (os.geteuid() or 10001)
        for volume in service["volumes"]:
            source = site.path / volume["source"]
            assert {each.stat().st_uid for each in (source, *source.rglob("*"))} == {user}
            if authority.is_relative_to(source.resolve()):
                assert (name, service["network_mode"]) == ("register", "none")


def test_a_folder_restored_elsewhere_keeps_its_secrets_and_names_no_old_path(site, tmp_path):
    site.deploy(hosts=["plant.example.com"])
    before, restored = read_state(site.path), tmp_path / "restored"
    shutil.copytree(site.path, restored)  # as root, this also loses the owners
    shutil.rmtree(site.path)
    start_site(restored)
    assert read_state(restored) == before
    files = [each for each in restored.rglob("*") if each.is_file()]
    assert {each.stat().st_uid for each in files} == {os.geteuid() or 10001}
    assert [each for each in files if bytes(site.path) in each.read_bytes()] == []
