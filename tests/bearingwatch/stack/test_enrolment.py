import os
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import load_settings
from bearingwatch.stack import enrolment
from bearingwatch.stack.broker import prepare_broker
from bearingwatch.stack.broker_files import write_broker_files
from bearingwatch.stack.enrolment import enrol_agent, enrolled_agents, own_files, revoke_agent
from bearingwatch.stack.folder import lock_folder
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.logins import passwords_file
from bearingwatch.stack.programs import find_programs
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.topics import ROOT


def test_revoking_ends_a_live_connection_and_no_other(site, enrol, log_in):
    broker, bystander = enrol("gone"), log_in(enrol("stays"))
    agent = log_in(broker)
    ca = broker.ca_file.read_text()
    assert revoke_agent(site.path, "gone")
    agent.lost.get(timeout=30)
    assert list(broker.ca_file.parent.iterdir()) == []
    broker.ca_file.write_text(ca)
    with pytest.raises(BearingwatchError, match="refused"):
        log_in(broker)
    assert bystander.publish(f"{ROOT}/stays/status")
    assert bystander.lost.empty()
    assert "gone" not in enrolled_agents(site.path)


def test_files_that_cannot_be_deleted_do_not_keep_a_login_alive(site, enrol):
    (ca := enrol("stuck").ca_file).unlink()
    ca.mkdir()
    assert revoke_agent(site.path, "stuck")
    assert "stuck" not in enrolled_agents(site.path)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write for another user")
def test_what_root_enrols_belongs_to_the_sites_owner(site, enrol):
    os.chown(site.path, 61001, -1)
    try:
        enrol("sudo")
    finally:
        os.chown(site.path, 0, -1)
    files = own_files(site.path, "sudo")
    assert {each.stat().st_uid for each in (files.parent, files, *files.iterdir())} == {61001}


def test_a_login_is_replaced_only_on_request(enrol, log_in):
    old = enrol("twice")
    agent = log_in(old)
    with pytest.raises(BearingwatchError, match="already enrolled"):
        enrol("twice")
    log_in(enrol("twice", replace=True))
    agent.lost.get(timeout=30)
    with pytest.raises(BearingwatchError, match="refused"):
        log_in(old)


def test_any_allowed_name_logs_in_even_if_enrolled_at_once(enrol, log_in):
    draw = random.Random(5).choices
    names = [f"{'é' * 63}à", *("".join(["p", *draw("aZ9 ._-ü泵", k=12), "à"]) for _ in range(3))]
    with ThreadPoolExecutor(4) as pool:
        for name, broker in zip(names, list(pool.map(enrol, names)), strict=True):
            assert log_in(broker).publish(f"{ROOT}/{name}/s/frame")


@pytest.mark.parametrize(
    "name",
    [
        *("scorer", "Monitor", "local", "~witness", "", "a:b", "a\nscorer", "a\u2028b", "a/b"),
        *("+", "a#", "#a", "%c", "..", "a ", "a" * 129, "a\udcff"),
    ],
)
def test_a_reserved_or_unsafe_name_is_refused_and_changes_nothing(site, tmp_path, name):
    before = passwords_file(site.path).read_bytes()
    with pytest.raises(BearingwatchError, match="name"):
        enrol_agent(site.path, name, tmp_path / "out", replace=True)
    with pytest.raises(BearingwatchError, match="no agent"):
        revoke_agent(site.path, name)
    assert passwords_file(site.path).read_bytes() == before
    assert not (tmp_path / "out").exists()


def test_no_login_is_made_if_its_files_cannot_be_written(site, tmp_path):
    (tmp_path / "bearingwatch.toml").write_text("# mine")
    for out in (tmp_path, tmp_path / "bearingwatch.toml" / "below"):
        with pytest.raises(BearingwatchError, match=str(tmp_path)):
            enrol_agent(site.path, "nowhere", out)
    assert (tmp_path / "bearingwatch.toml").read_text() == "# mine"
    assert "nowhere" not in enrolled_agents(site.path)


def test_logins_outlive_a_restart_and_a_new_certificate(tmp_path, new_listener, log_in):
    folder = tmp_path / "site"
    with lock_folder(folder) as locked:
        write_broker_files(locked, plain=None, tls=new_listener())
    for name in ("kept", "gone"):
        assert not enrol_agent(folder, name, tmp_path / name)  # no broker runs yet
    assert not revoke_agent(folder, "gone")
    first_key = (folder / "mosquitto/server.key").read_text()
    with LocalStack(folder):
        log_in(load_settings(tmp_path / "kept/bearingwatch.toml").broker)
        with pytest.raises(BearingwatchError, match="refused"):
            log_in(load_settings(tmp_path / "gone/bearingwatch.toml").broker)
    assert (folder / "mosquitto/server.key").read_text() != first_key


def test_a_broker_that_has_not_read_the_change_is_no_success(tmp_path, new_listener, monkeypatch):
    monkeypatch.setattr(enrolment, "CONFIRM_TIMEOUT_S", 0.5)
    with lock_folder(tmp_path) as folder:
        folder.state.tls = new_listener()
        broker = prepare_broker(folder, find_programs(), port=new_listener().port)
        enrol_agent(tmp_path, "pump", tmp_path / "pump")
        broker.start()
        try:
            with pytest.raises(BearingwatchError, match="NOT IN FORCE"):
                revoke_agent(tmp_path, "pump")
        finally:
            broker.stop()


def test_enrolling_needs_a_site_with_tls(tmp_path):
    with pytest.raises(BearingwatchError, match="no site's data folder"):
        enrol_agent(tmp_path, "pump", tmp_path / "out")
    with lock_folder(tmp_path) as folder:
        write_broker_files(folder, plain=("127.0.0.1", 1), tls=None)
    with pytest.raises(BearingwatchError, match="--host"):
        enrol_agent(tmp_path, "pump", tmp_path / "out")


def test_a_taken_tls_port_is_refused_because_agents_know_no_other(tmp_path, new_listener):
    tls = new_listener()
    with (
        socket.create_server((tls.address, tls.port)),
        pytest.raises(BearingwatchError, match="--tls-port"),
        LocalStack(tmp_path, tls=tls),
    ):
        pass


@pytest.mark.parametrize(
    "host", ["", "a b", "a\n", "a:8883", "*.a", "a.", "-a", "0.0.0.0", "10.0.0.256", "fe80::1%\nx"]
)
def test_what_is_no_host_stays_out_of_the_configuration(host):
    with pytest.raises(BearingwatchError, match="no name or address"):
        TlsListener.checked([host])
