"""From a real recording to the webhook and the mail server, on default settings."""

import time

from bearingwatch.health import read_health
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from monitor.status import NS
from tests.waiting import wait_for

CWRU = Kinematics(orders=FaultOrders(bpfo=3.5848, bpfi=5.4152, bsf=2.3567, ftf=0.3983), rpm=1797)
SEVERE = {"verdict": "inner_race", "p_inner_race": 0.99, "unit": "g", "rpm": 1500.0}
SEVERE |= {"rms_g": 0.1, "envelope_bpfi_g": 0.04}
SENSORS = ("first", "later", "silenced")


def play(stack, recording, sensor):
    arguments = "--loop", "--as-live", "--sensor", sensor, "--config", stack.agent_config
    command = bearingwatch_command("replay", recording, *arguments)
    return stack.adopt(Child("The replay", command, log=stack.log(sensor)))


def send_alarming_rows(store, sensor):
    """They end 38 s ago, so that the sensor is in alarm and soon counts as silent."""
    first_ns, tags = time.time_ns() - 58 * NS, {"sensor": sensor, "source": "live"}
    rows = [
        Row(measurement=FRAME, tags=tags, time_ns=first_ns + number * NS, fields=SEVERE)
        for number in range(20)
    ]
    store.write(rows)
    store.write([arrival_row(rows, scorer="made up", time_ns=time.time_ns())])


def health_of(store):
    return {row["sensor"]: row for row in read_health(store)}


def test_an_inner_race_fault_is_told_within_a_minute_and_once(
    real_data, tmp_path, webhook, mailbox
):
    settings = Settings(monitor=MonitorSettings(notify=f"{webhook.url} {mailbox.url}"))
    with LocalStack(tmp_path, settings) as stack, Store(stack.scorer_settings.influx) as store:
        write_register(
            stack.register_path,
            [RegisterEntry(sensor=name, machine=name, kinematics=CWRU) for name in SENSORS],
        )
        stack.start_scorer()
        monitor = stack.start_monitor()
        send_alarming_rows(store, "silenced")
        began_s = {"first": time.monotonic()}
        play(stack, real_data / "cwru/209.flac", "first")
        healthy = play(stack, real_data / "cwru/98.flac", "later")
        wait_for(lambda: len(store.query("SELECT verdict FROM frame WHERE sensor = 'later'")) >= 8)
        healthy.stop()
        began_s["later"] = time.monotonic()
        play(stack, real_data / "cwru/209.flac", "later")

        wait_for(lambda: len(webhook.received) >= 3 and len(mailbox.received) >= 3)
        wait_for(lambda: health_of(store)["silenced"]["state"] == "silent")
        before = health_of(store)
        monitor.stop()
        monitor.start()
        # Whatever the restart made it send again would be queued before this one.
        send_alarming_rows(store, "marker")
        wait_for(lambda: len(webhook.received) >= 4 and len(mailbox.received) >= 4)
        after = health_of(store)
        assert "s3cret" not in monitor.log.read_text()

    told = {each["title"].split()[-1]: each for each in webhook.received}
    assert (len(webhook.received), list(told)[-1]) == (4, "marker")
    assert [mail["Subject"] for mail in mailbox.received] == webhook.titles()
    for sensor in SENSORS:
        assert "inner race fault" in told[sensor]["title"]
        assert told[sensor]["message"].endswith(f"/bearing?sensor={sensor}")
        assert after[sensor]["level"] == before[sensor]["level"] != "ok"
    assert (after["silenced"]["level"], after["silenced"]["state"]) == ("alarm", "silent")
    delays_s = {sensor: told[sensor]["at_s"] - start_s for sensor, start_s in began_s.items()}
    print("seconds from starting the replay:", delays_s)  # noqa: T201
    assert max(delays_s.values()) < 60
