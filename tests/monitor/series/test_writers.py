"""The alarm log, the heartbeat and the agents' rows, on real InfluxDB."""

import time
from contextlib import closing

import pytest
from paho.mqtt.client import MQTTMessage

from bearingwatch.health import read_health
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.store import StoreError
from bearingwatch.topics import status_topic
from monitor import tracker
from monitor.context import Context
from monitor.decision import bearing
from monitor.events import Action
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.notify.outbox import Outbox
from monitor.notify.service import Lookout
from monitor.series import alarm_log
from monitor.series.health import HealthWriter
from monitor.series.outages import Outages
from monitor.series.pipeline import PipelineWriter
from monitor.status import NS, Key

PUMP, START_NS = Key("pump"), time.time_ns() - 5000 * NS
SEVERE = {"verdict": "inner_race", "unit": "g", "p_inner_race": 0.99, "rms_g": 0.1}
SEVERE |= {"envelope_bpfi_g": 0.04}


@pytest.fixture
def register():
    return "sensor\npump\nfan\n"


@pytest.fixture
def fleet(services, store, tmp_path, monkeypatch, register):
    monkeypatch.setattr(tracker, "_SETTLE_S", 0)
    services.register_path.write_text(register)
    with closing(Journal(tmp_path)) as journal:
        yield Fleet(services.monitor_settings, store, journal)


def send(fleet, store, seconds, key=PUMP, fields=SEVERE):
    frames = [
        Row(measurement=FRAME, tags=key._asdict(), time_ns=START_NS + second * NS, fields=fields)
        for second in seconds
    ]
    store.write([*frames, arrival_row(frames, scorer="a", time_ns=time.time_ns())])
    fleet.update()
    while not fleet.is_settled:
        fleet.update()
    return [change.time_ns for change in fleet.status(key).changes]


def logged(fleet, store, folder):
    with closing(alarm_log.AlarmLog(fleet, store, folder)) as log:
        log.write()
    rows = store.query("SELECT what FROM history.alarm_log WHERE withdrawn = 0 AND kind = 'change'")
    return [row["time"] for row in rows]


def test_late_rows_move_an_alarm_in_the_log_also_across_a_restart(fleet, store, tmp_path):
    first = send(fleet, store, range(30, 60))
    assert logged(fleet, store, tmp_path) == first
    moved = send(fleet, store, range(30))
    assert moved[-1] < first[0]
    assert logged(fleet, store, tmp_path) == moved


def test_the_log_keeps_changes_that_a_status_no_longer_holds(fleet, store, tmp_path, monkeypatch):
    for module in (bearing, alarm_log):
        monkeypatch.setattr(module, "KEPT_CHANGES", 1)
    send(fleet, store, range(30))
    logged(fleet, store, tmp_path)
    fleet.act(PUMP, Action.REPLACED)
    assert (len(fleet.status(PUMP).changes), len(logged(fleet, store, tmp_path))) == (1, 2)


def health_writer(services, fleet, store, outages, outbox):
    context = Context(services.monitor_settings, fleet)
    lookout = Lookout(context, outbox)

    def look(*times_s):
        for now_s in times_s:
            lookout.look(now_s=now_s, now_ns=time.time_ns())

    return HealthWriter(context, store, outages, lookout), look


def pages(store):
    rows = store.query("SELECT last(value) FROM page WHERE sensor = 'pump' GROUP BY rule")
    return {row["rule"]: row["last"] for row in rows}


def test_where_the_monitor_sends_the_messages_grafana_learns_only_of_the_undelivered(
    fleet, services, store, tmp_path
):
    with closing(Outages(tmp_path)) as outages, closing(Outbox(tmp_path, ["crew"])) as outbox:
        health, look = health_writer(services, fleet, store, outages, outbox)
        send(fleet, store, range(30))
        look(0, 20)
        health.write()
    assert pages(store) == {}
    assert store.query("SELECT last(undelivered) FROM heartbeat")[0]["last"] == 1


@pytest.mark.parametrize(
    "register", ["sensor,machine,iso_class\npump,P,\nfan,P,\nmill,M,medium_rigid\n"]
)
def test_an_eased_alarm_and_a_mended_source_are_told_as_the_decision_has_them(
    fleet, services, store, tmp_path
):
    sound = SEVERE | {"verdict": "normal", "p_inner_race": 0.0, "envelope_bpfi_g": 0.001}
    fan, mill = Key("fan"), Key("mill")
    with closing(Outages(tmp_path)) as outages, closing(Outbox(tmp_path, ["crew"])) as outbox:
        _, look = health_writer(services, fleet, store, outages, outbox)
        send(fleet, store, range(30))
        send(fleet, store, range(30), fan, SEVERE | {"envelope_bpfi_g": 0.012})
        send(fleet, store, range(30), mill, SEVERE | {"velocity_mm_s": 3.0})
        look(0, 20)
        fleet.act(PUMP, Action.REPLACED)
        send(fleet, store, range(30, 60), fan, sound)
        send(fleet, store, range(30, 3000, 5), mill, sound | {"velocity_mm_s": 3.0})
        look(21, 200)
        titles = [outbox.message("crew", each).title for each in outbox.numbers("crew")]
    assert fleet.status(fan).level
    assert sorted(each for each in titles if not each.startswith("Silent")) == [
        "Alarm (late): inner race fault at M, mill",
        "Alarm (late): inner race fault at P, pump",
        "Cleared: inner race fault at P, pump",
        "Eased to a warning (late): high vibration at M, mill",
    ]


def test_a_change_is_written_at_once_and_again_after_a_failure(fleet, services, store, tmp_path):
    with closing(Outages(tmp_path)) as outages, closing(Outbox(tmp_path, [])) as outbox:
        health, look = health_writer(services, fleet, store, outages, outbox)
        send(fleet, store, range(30))
        look(0, 60)
        health.write()
        assert pages(store) == {"inner_race": 2, "sensor": 1}
        fleet.act(PUMP, Action.SHELVED, seconds=600)
        look(61)
        services.database.stop()
        fleet.update()
        with pytest.raises(StoreError):
            health.write()
        services.database.start()
        health.write()
    pump, fan = read_health(store)
    assert (pump["level"], pump["shelved"], pages(store)["inner_race"]) == ("alarm", 1, 0)
    assert pump["time"] == fan["time"], "all series must leave a rule's window together"
    assert store.query("SELECT last(judging) FROM heartbeat")[0]["last"] == 0


def test_agents_that_talk_nonsense_or_retire_are_left_out(store):
    writer = PipelineWriter(store)
    for agent, payload in [
        ("up", b'{"state": "online", "frames_waiting": 3, "new": []}'),
        ("down", b'{"state": "offline"}'),
        ("retired", b'{"state": "offline"}'),
        ("retired", b""),
        ("up", b'{"state": "online", "frames_waiting": 1e99}'),
        ("junk", b"\xff["),
    ]:
        message = MQTTMessage(topic=status_topic(agent).encode())
        message.payload = payload
        writer.hear(message)
    writer.write(broker_connected=True)
    writer.forget()
    writer.write(broker_connected=False)
    agents = store.query("SELECT * FROM agent")
    assert {row["agent"]: row["online"] for row in agents} == {"up": 1, "down": 0}
    wholes = store.query("SELECT * FROM pipeline")
    assert [(row["agents_offline"], row["frames_waiting"]) for row in wholes] == [
        (1, 3),
        (None, None),
    ]
