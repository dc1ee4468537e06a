"""Scorers on two hosts share a stream: the second joins, and then the first is killed.

Needs root and iproute2. It runs in a network namespace of its own, so the machine's network is
not touched. Each scorer's host is a further namespace, which reaches the broker (by TLS) and the
database over a virtual cable.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from plant_load import Plant

from bearingwatch.stack.broker_files import ca_file
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.config_files import write_toml
from bearingwatch.stack.demo_rows import count_rows
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.store import Store

BEARINGS, PHASE_S = 100, 10
SERVER = "192.0.2.1"


def ip(arguments: str, *, host: int | None = None) -> None:
    """Run `ip`, here or in the namespace of a process."""
    there = ["nsenter", "--net", "--target", str(host)] if host else []
    subprocess.run([*there, "ip", *arguments.split()], check=True)  # noqa: S603


def start_host(stack: LocalStack, number: int, config: Path) -> Child:
    """Make a host, cable it to the bridge, and start a scorer on it."""
    hold = ["unshare", "--net", "sh", "-c", "echo made; exec sleep infinity"]
    host = stack.adopt(Child("A host", hold, log=stack.log(f"host{number}"), ready_text="made")).pid
    ip(f"link add cable{number} up master plant type veth peer name eth0 netns {host}")
    ip(f"address add 192.0.2.{10 + number}/24 dev eth0", host=host)
    for device in ("lo", "eth0"):
        ip(f"link set {device} up", host=host)
    command = ["nsenter", "--net", "--target", str(host)]
    command += bearingwatch_command("scorer", "--config", config)
    log = stack.log(f"scorer{number}")
    return stack.adopt(Child("A scorer", command, log=log, ready_text="scoring frames"))


def open_to_hosts(stack: LocalStack) -> Path:
    """Let the database listen on the bridge too, and return the settings file for a scorer."""
    stack.database.stop()
    conf, settings = stack.path / "influxdb" / "influxdb.conf", stack.scorer_settings
    port = settings.influx.url.rpartition(":")[2]
    conf.write_text(conf.read_text().replace(f'"127.0.0.1:{port}"', f'":{port}"'))
    stack.database.start()
    broker = {"host": SERVER, "port": 8883, "ca_file": ca_file(stack.path), "username": "scorer"}
    influx = {"url": f"http://{SERVER}:{port}", "allow_plain_text": True}
    broker["password"] = settings.broker.password.get_secret_value()
    influx["password"] = settings.influx.password.get_secret_value()
    config = stack.path / "remote.toml"
    write_toml(config, {"register": stack.register_path, "broker": broker, "influx": influx})
    return config


def main() -> None:
    """Print who stored how many frames in each phase. Fail if a frame has no row."""
    for step in ("link set lo up", "link add plant up type bridge"):
        ip(step)
    ip(f"address add {SERVER}/24 dev plant")
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder), tls=TlsListener(hosts=(SERVER,))) as stack,
        Store(stack.scorer_settings.influx) as store,
    ):
        plant, config = Plant(stack, BEARINGS), open_to_hosts(stack)
        first, sent = start_host(stack, 1, config), threading.Event()

        def phase(name: str) -> None:
            since_ns = time.time_ns()
            time.sleep(PHASE_S)
            query = f"SELECT sum(count) FROM arrival WHERE time > {since_ns:d} GROUP BY scorer"  # noqa: S608
            print(f"{name}:", {row["scorer"]: row["sum"] for row in store.query(query)})

        def story() -> None:
            phase("One host")
            start_host(stack, 2, config)
            phase("A second has joined")
            os.kill(first.pid, signal.SIGSTOP)  # so that it dies with frames in hand
            time.sleep(1)
            os.kill(first.pid, signal.SIGKILL)
            phase("The first is dead")
            sent.wait()  # the second scorer ends with this thread

        threading.Thread(target=story, daemon=True).start()
        tally, failure = plant.send(stack.agent_settings, 4 * PHASE_S)
        rows = count_rows(store, 0)
        sent.set()
    print(tally.summary(), f"{rows} rows in the database")
    if failure or rows != tally.sent:
        sys.exit(failure or "frames were lost")


if __name__ == "__main__":
    if sys.argv[1:] == ["--inside"]:
        main()
    else:
        os.execvp("unshare", ["unshare", "--net", sys.executable, __file__, "--inside"])  # noqa: S606, S607
