"""The real monitor and InfluxDB, through late rows, a kill and a backlog. The rows are made up."""

import os
import signal
import time

from bearingwatch.health import read_health
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.settings import Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from monitor.status import NS
from tests.waiting import wait_for

SOUND = {"verdict": "normal", "p_normal": 0.99, "p_inner_race": 0.0, "unit": "g", "rms_g": 0.1}
SOUND |= {"rpm": 1500.0, "envelope_bpfi_g": 0.001}
SEVERE = SOUND | {"verdict": "inner_race", "p_normal": 0.0, "p_inner_race": 0.99}
SEVERE |= {"envelope_bpfi_g": 0.04}


def test_each_alarm_arrives_once(tmp_path, webhook):
    settings = Settings(monitor={"notify": webhook.url})
    with LocalStack(tmp_path, settings) as stack, Store(stack.scorer_settings.influx) as store:
        start_ns = time.time_ns()

        def send(sensor, seconds, fields=SEVERE):
            tags = {"sensor": sensor, "source": "live"}
            rows = [
                Row(measurement=FRAME, tags=tags, time_ns=start_ns + each * NS, fields=fields)
                for each in seconds
            ]
            store.write([*rows, arrival_row(rows, scorer="made up", time_ns=time.time_ns())])

        def raised_ns(sensor):
            query = "SELECT what FROM history.alarm_log WHERE sensor = $sensor AND withdrawn = 0"
            return min(row["time"] for row in store.query(query, sensor=sensor))

        monitor = stack.start_monitor()
        send("told", range(-30, 0))
        send("gap", [*range(-900, -800), *range(-20, 0)], SOUND)
        wait_for(lambda: "sent to" in monitor.output())
        first_ns = raised_ns("told")

        webhook.status = 503
        send("queued", range(-30, 0))
        send("told", range(-60, -30))
        wait_for(lambda: "retried" in monitor.output() and raised_ns("told") < first_ns)
        os.kill(monitor.pid, signal.SIGKILL)
        monitor.stop()

        stack.database.stop()
        webhook.status = 200
        monitor.start()
        wait_for(lambda: len(webhook.received) >= 2)  # from the outbox, with no database
        stack.database.start()
        send("backlog", range(-500, -400))
        send("backlog", range(-600, -500))
        send("gap", range(-300, -200))
        send("told", range(-90, -60))
        wait_for(lambda: len(webhook.received) >= 4)
        levels = {row["sensor"]: row["level"] for row in read_health(store)}

    assert sorted(webhook.titles()) == [
        "Alarm (late): inner race fault at backlog",
        "Alarm (late): inner race fault at gap",
        "Alarm: inner race fault at queued",
        "Alarm: inner race fault at told",
    ]
    assert levels == dict.fromkeys(["told", "queued", "gap", "backlog"], "alarm")
