import socket
import time
from pathlib import Path
from queue import Queue

import pytest
from pydantic import SecretStr

from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.schema import Row
from bearingwatch.settings import Settings
from bearingwatch.stack import programs
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.ports import start_on_free_ports
from bearingwatch.store import Store, StoreError

ROOT = "bearingwatch/v1"
linux_only = pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads /proc")


def test_a_restart_keeps_rows_ports_and_logins_and_takes_a_new_retention(tmp_path):
    with LocalStack(tmp_path) as first, Store(first.scorer_settings.influx) as store:
        store.write([Row(measurement="frame", tags={}, time_ns=time.time_ns(), fields={"p": 0.5})])
        before = first.agent_settings
    with (
        LocalStack(tmp_path, Settings(influx={"frame_retention_days": 30})) as second,
        Store(second.scorer_settings.influx) as store,
    ):
        assert second.agent_settings == before
        assert len(store.query("SELECT p FROM frame")) == 1
        assert store.query("SHOW RETENTION POLICIES")[0]["duration"] == "720h0m0s"


def test_a_retention_left_unsaid_is_not_shortened(tmp_path):
    with LocalStack(tmp_path, Settings(influx={"frame_retention_days": 30})):
        pass
    with LocalStack(tmp_path) as stack, Store(stack.scorer_settings.influx) as store:
        assert store.query("SHOW RETENTION POLICIES")[0]["duration"] == "720h0m0s"


def test_a_users_own_settings_file_is_not_overwritten(tmp_path):
    (tmp_path / "agent.toml").write_text("# mine")
    with pytest.raises(BearingwatchError, match="overwritten"), LocalStack(tmp_path):
        pass
    assert (tmp_path / "agent.toml").read_text() == "# mine"


def test_a_taken_port_is_left_alone(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        with LocalStack(tmp_path / 'ü "x', broker_port=port, influx_port=port) as stack:
            assert stack.agent_settings.broker.port != port
            assert not stack.scorer_settings.influx.url.endswith(f":{port}")


@pytest.mark.parametrize("name", ["broker", "database"])
def test_a_port_taken_at_the_last_moment_is_tried_again(services, name):
    server, settings = getattr(services, name), services.scorer_settings
    port = settings.broker.port if name == "broker" else int(settings.influx.url.split(":")[-1])
    server.stop()
    attempts = []

    def start():
        attempts.append(1)
        if len(attempts) == 2:
            squatter.close()
        server.start()

    with socket.create_server(("127.0.0.1", port)) as squatter:
        start_on_free_ports(start, [])
    assert len(attempts) == 2


def test_a_second_stack_in_one_folder_is_refused(services, store):
    with pytest.raises(BearingwatchError, match="already running"), LocalStack(services.path):
        pass
    assert store.query("SHOW MEASUREMENTS") == []


def test_a_missing_program_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "SYSTEM_FOLDERS", ())
    with pytest.raises(BearingwatchError, match="apt-get install mosquitto influxdb"):
        programs.find_programs()


def test_nobody_gets_in_without_a_login(services):
    settings = services.scorer_settings
    nobody = {"username": "", "password": SecretStr("")}
    with (
        connect(settings.broker.model_copy(update=nobody)) as link,
        pytest.raises(BearingwatchError, match="refused"),
    ):
        link.wait_connected(30)
    with (
        Store(settings.influx.model_copy(update=nobody)) as store,
        pytest.raises(StoreError, match="401"),
    ):
        store.query("SHOW MEASUREMENTS")


@pytest.mark.parametrize(
    ("topic", "allowed"),
    [("local/s/frame", True), ("other/s/frame", False), ("local/s/ack", False)],
)
def test_an_agent_publishes_only_its_own_frames(services, topic, allowed):
    answers = Queue()
    with connect(
        services.agent_settings.broker, on_publish=lambda _, reason: answers.put(reason)
    ) as link:
        link.wait_connected(30)
        link.client.publish(f"{ROOT}/{topic}", b"x", qos=1)
        assert (str(answers.get(timeout=30)) != "Not authorized") == allowed


def test_an_agent_reads_only_its_own_acks(services):
    heard = Queue()
    with (
        connect(services.agent_settings.broker, on_message=heard.put) as agent,
        connect(services.scorer_settings.broker) as scorer,
    ):
        agent.wait_connected(30)
        scorer.wait_connected(30)
        agent.client.subscribe("#")
        agent.client.publish(f"{ROOT}/local/s/frame", b"x", qos=1).wait_for_publish(30)
        for name in ("other", "local"):
            scorer.client.publish(f"{ROOT}/{name}/s/ack", b"x")
        assert heard.get(timeout=30).topic == f"{ROOT}/local/s/ack"


def test_nothing_in_the_folder_is_open_to_others(services):
    assert [path for path in services.path.iterdir() if path.stat().st_mode & 0o007] == []


@linux_only
def test_the_servers_listen_on_loopback_only_and_the_broker_is_not_root(services):
    sockets = {
        str(link.readlink()).removeprefix("socket:[").removesuffix("]")
        for link in Path(f"/proc/{services.database.pid}/fd").iterdir()
    }
    broker_port = f":{services.agent_settings.broker.port:04X}"
    listening = [
        fields[1].partition(":")[0]
        for table in Path("/proc/net").glob("tcp*")
        for fields in map(str.split, table.read_text().splitlines()[1:])
        if fields[3] == "0A" and (fields[9] in sockets or fields[1].endswith(broker_port))
    ]
    assert listening == ["0100007F"] * 3
    assert "\nUid:\t0\t" not in Path(f"/proc/{services.broker.pid}/status").read_text()
