"""A data folder, saved with tar as the manual says, and opened at another path."""

import json
import shutil
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

from bearingwatch.health import read_health
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.settings import Settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.store import Store
from monitor.status import NS
from tests.waiting import wait_for

SOUND = {"verdict": "normal", "p_normal": 0.99, "unit": "g", "rpm": 1500.0, "seconds": 1.0}
SOUND |= {"rms_g": 0.1, "envelope_bpfi_g": 0.002}
SEVERE = SOUND | {"verdict": "inner_race", "p_normal": 0.0, "p_inner_race": 0.99}
SEVERE |= {"envelope_bpfi_g": 0.04}
PUMP = "SELECT * FROM {} WHERE sensor = 'pump'"
SERIES = "frame", "history.frame_1m", "history.alarm_log"


def write_a_fault(store):
    first_ns, tags = time.time_ns() - 7200 * NS, {"sensor": "pump", "source": "live"}
    rows = [
        Row(measurement=FRAME, tags=tags, time_ns=first_ns + second * NS, fields=fields)
        for second, fields in enumerate([SOUND] * 60 + [SEVERE] * 39)
    ]
    store.write(rows)
    store.write([arrival_row(rows, scorer="made up", time_ns=time.time_ns())])


def pump(store, since_ns=0):
    """The monitor's word on it, if that is newer than `since_ns`."""
    rows = (row for row in read_health(store) if row["sensor"] == "pump" and row["time"] > since_ns)
    return next(rows, {})


def agent(config, sensor, *more):
    return bearingwatch_command(
        "agent", "--simulate", "--config", config, "--sensor", sensor, *more
    )


def test_a_restored_folder_opens_whole(tmp_path, free_port, get):
    old, new = tmp_path / "old", tmp_path / "another place"
    settings = Settings(monitor={"learning_s": 3, "console_port": free_port()})
    tls = TlsListener.checked(["127.0.0.1"], free_port(), "127.0.0.1")
    with LocalStack(old, settings, tls=tls) as stack, Store(stack.scorer_settings.influx) as store:
        write_register(stack.register_path, [RegisterEntry(sensor="pump", machine="Pump 1")])
        enrol = bearingwatch_command("enrol", "pi-1", "--dir", old, "--out", tmp_path / "pi-1")
        subprocess.run(enrol, check=True)
        write_a_fault(store)
        scorer = stack.start_scorer()
        stack.start_monitor()
        fan = stack.adopt(Child("Fan", agent(stack.agent_config, "fan"), log=stack.log("fan")))
        console = stack.monitor_settings.monitor.console_address
        wait_for(lambda: pump(store).get("level") == "alarm")
        deed = json.dumps({"action": "acknowledged", "note": "parts ordered"}).encode()
        assert (
            get(f"{console}/act?sensor=pump", data=deed, headers={"Origin": console}).status == 204
        )
        wait_for(lambda: pump(store)["acknowledged"])
        wait_for(lambda: "parts ordered" in str(store.query(PUMP.format("history.alarm_log"))))
        wait_for(lambda: sum(r["frames"] for r in store.query(PUMP.format(SERIES[1]))) == 99)
        wait_for(lambda: list((old / "monitor/evidence").rglob("*.wav")))
        fan.stop()
        scorer.stop()
        unheard = agent(stack.agent_config, "unheard", "--seconds", "1", "--timeout", "1")
        assert subprocess.run(unheard, check=False).returncode == 1
        before, rows = pump(store), [store.query(PUMP.format(name)) for name in SERIES]
    recordings = {each.read_bytes() for each in (old / "monitor/evidence").rglob("*.wav")}

    subprocess.run(["tar", "-czf", tmp_path / "backup.tar.gz", "-C", old, "."], check=True)
    shutil.rmtree(old)
    new.mkdir(mode=0o700)
    subprocess.run(["tar", "-xzf", tmp_path / "backup.tar.gz", "-C", new], check=True)

    restored_ns = time.time_ns()
    with LocalStack(new, settings) as stack, Store(stack.scorer_settings.influx) as store:
        assert [store.query(PUMP.format(name)) for name in SERIES] == rows
        # As if they had expired: the baseline and the alarm must come from the monitor's files.
        store.query("DELETE FROM frame WHERE sensor = 'pump'")
        stack.start_scorer()
        stack.start_monitor()
        after = wait_for(lambda: pump(store, restored_ns))
        for name in ("level", "fault", "acknowledged", "machine", "baseline_envelope_bpfi_g"):
            assert after[name] == before[name]
        console = stack.monitor_settings.monitor.console_address
        assert "parts ordered" in get(f"{console}/bearing?sensor=pump").text
        with build_opener(ProxyHandler({})).open(f"{console}/download?sensor=fan") as answer:
            assert answer.read() in recordings

        unheard = "SELECT verdict FROM frame WHERE sensor = 'unheard'"
        assert store.query(unheard) == []
        subprocess.run(agent(stack.agent_config, "mill", "--seconds", "1"), check=True)
        assert len(store.query(unheard)) == 1
        # The enrolled agent has only what it was given before the backup.
        subprocess.run(
            agent(tmp_path / "pi-1/bearingwatch.toml", "far", "--seconds", "1"), check=True
        )
    assert not old.exists()
