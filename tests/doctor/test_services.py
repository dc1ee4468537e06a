"""Each fault is put into a real site, and must be found and named."""

import json
import socket
import subprocess
import sys

import pytest
from pydantic import SecretStr

from bearingwatch.settings import load_settings
from bearingwatch.stack.certificates import Authority
from bearingwatch.stack.child import Child
from bearingwatch.stack.folder import read_state
from bearingwatch.stack.programs import find_programs
from bearingwatch.store import Store
from doctor import broker, transport
from doctor.database import check_database
from doctor.examination import examine

WITHOUT_ONNX = (
    "import sys; sys.modules.update(onnxruntime=None, cryptography=None, fastapi=None); "
    "from bearingwatch.cli import main; main()"
)


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    for module in (broker, transport):
        monkeypatch.setattr(module, "TIMEOUT_S", 20)


def troubles(findings, status="fail"):
    return {each.check: each.detail for each in findings if each.status == status}


def test_a_sound_site_passes_and_keeps_its_series_clean(site, monkeypatch):
    monkeypatch.chdir(site.path.parent)
    findings = [*examine(None), *examine(None)]
    assert troubles(findings) == {}
    assert troubles(findings, "ok").keys() >= {
        *("settings", "spool", "broker", "login", "rights", "scorer"),
        *("database", "retention", "write", "register", "model"),
    }
    assert "monitor" in troubles(findings, "warn")
    with Store(site.scorer_settings.influx) as store:
        assert store.query("SHOW MEASUREMENTS") == [{"name": "doctor"}]
    assert not (site.path / "spool").exists()


def test_without_onnx_runtime_an_agent_passes_and_a_scorer_is_told(site):
    def run(config):
        command = [sys.executable, "-c", WITHOUT_ONNX, "doctor", "--json", "--config", config]
        done = subprocess.run(command, capture_output=True, check=False)
        assert not done.stderr
        return done.returncode, {e["check"]: e for e in map(json.loads, done.stdout.splitlines())}

    status, found = run(site.pi_config)
    assert (status, found["tls"]["status"], found["scorer"]["status"]) == (0, "ok", "ok")
    assert not found.keys() & {"model", "database", "register"}
    status, found = run(site.scorer_config)
    assert (status, found["model"]["status"]) == (1, "fail")
    assert "32-bit" in found["model"]["detail"]


@pytest.mark.parametrize(
    ("key", "value", "check", "remedy"),
    [
        ("BROKER__PASSWORD", "wrong", "login", "enrol --replace"),
        ("BROKER__HOST", "localhost", "tls", "--host"),
        ("BROKER__CA_FILE", "absent.pem", "tls", "copy ca.pem"),
        ("BROKER__CA_FILE", "{other}", "tls", "not this broker's"),
        ("BROKER__PORT", "{plain}", "tls", "TLS port"),
        ("BROKER__PORT", "{closed}", "broker", "firewall"),
        ("AGENT__ID", "someone", "rights", "agent.id"),
        ("SCORER__MODEL", "absent.bwm", "model", "scorer.model"),
        ("REGISTER", "absent.csv", "register", "absent.csv"),
        ("BROKER__PROT", "1", "settings", "BROKER__PORT"),
    ],
)
def test_a_wrong_setting_is_the_one_failure(  # noqa: PLR0917
    site, monkeypatch, tmp_path, key, value, check, remedy
):
    (other := tmp_path / "ca.pem").write_text(Authority(tmp_path / "key.pem").certificate_pem)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = {"plain": site.agent_settings.broker.port, "closed": closed.getsockname()[1]}
        monkeypatch.setenv(f"BEARINGWATCH_{key}", value.format(other=other, **ports))
        failed = troubles(examine(site.pi_config))
    assert list(failed) == [check]
    assert remedy in failed[check]


def test_plain_text_at_the_tls_port_is_explained(site, monkeypatch):
    monkeypatch.setattr(broker, "TIMEOUT_S", 0.5)
    monkeypatch.setenv("BEARINGWATCH_BROKER__PORT", str(read_state(site.path).tls.port))
    assert "broker.ca_file" in troubles(examine(site.agent_config))["login"]


def test_a_broker_without_locks_or_scorer_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(broker, "TIMEOUT_S", 3)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "open.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    command = [find_programs().mosquitto, "-c", tmp_path / "open.conf"]
    server = Child("Mosquitto", command, log=tmp_path / "log", ready_text=" running")
    server.start()
    try:
        findings = list(broker.check_broker(load_settings(broker__port=port), agent="pi"))
    finally:
        server.stop()
    assert list(troubles(findings)) == ["scorer"]
    assert "anyone" in troubles(findings, "warn")["login"]
    assert "another agent and write acks" in troubles(findings, "warn")["rights"]


@pytest.mark.parametrize(
    ("readable", "check", "status", "words"),
    [
        (["autogen", "history"], "retention", "skip", "14 days"),
        (["autogen"], "retention", "fail", "bucket bearingwatch/history"),
        ([], "database", "fail", "read and write"),
    ],
)
def test_influxdb_2s_buckets_are_not_taken_for_policies(  # noqa: PLR0917
    site, monkeypatch, readable, check, status, words
):
    """InfluxDB 1 stands in, with the two answers in which version 2 differs."""
    policies = [{"name": n, "duration": "0s", "default": n == "autogen"} for n in readable]
    query = Store.query
    monkeypatch.setattr(Store, "version", lambda _: "v2.9.1")
    monkeypatch.setattr(Store, "query", lambda s, q: policies if "POLICIES" in q else query(s, q))
    findings = list(check_database(site.scorer_settings.influx))
    assert words in troubles(findings, status)[check]
    assert "retention" not in troubles(findings, "warn")


def test_a_login_that_may_only_write_fails(site):
    influx, passwords = site.scorer_settings.influx, read_state(site.path).passwords
    login = {"username": "admin", "password": SecretStr(passwords["influxdb/admin"])}
    with Store(influx.model_copy(update=login)) as admin:
        admin.query("CREATE USER writer WITH PASSWORD 'only'")
        admin.query("GRANT WRITE ON bearingwatch TO writer")
    login = {"username": "writer", "password": SecretStr("only")}
    assert "right to read" in troubles(check_database(influx.model_copy(update=login)))["database"]


def test_the_databases_faults_are_found_and_the_remedies_work(site):
    influx, passwords = site.scorer_settings.influx, read_state(site.path).passwords

    def login(user, password=None):
        password = SecretStr(password or passwords[f"influxdb/{user}"])
        return influx.model_copy(update={"username": user, "password": password})

    assert "influx.password" in troubles(check_database(login("scorer", "wrong")))["database"]
    assert "403" in troubles(check_database(login("grafana")))["write"]
    with Store(login("admin")) as admin:
        for harm, status in [
            ("DROP RETENTION POLICY history ON bearingwatch", "fail"),
            ("ALTER RETENTION POLICY history ON bearingwatch DURATION 400d", "warn"),
            ("ALTER RETENTION POLICY recent ON bearingwatch DURATION 3d", "warn"),
        ]:
            admin.query(harm)
            admin.query(troubles(check_database(influx), status)["retention"].split("`")[1])
            assert "retention" not in troubles(check_database(influx), status)
    site.database.stop()
    assert "cannot reach" in troubles(check_database(influx))["database"]
