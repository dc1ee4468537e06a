"""The fleet on real InfluxDB: restarts, late rows, silence and what people do."""

import json
import random
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.health import read_health
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, REPLAY, Row, arrival_row
from bearingwatch.stack.child import bearingwatch_command
from monitor import rows, tracker
from monitor.events import Action
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.status import NS, Key, Level, State

PUMP = Key("pump")
SOUND = {"verdict": "normal", "unit": "g", "rpm": 1500.0, "rms_g": 0.1, "envelope_bpfi_g": 0.002}
WORN = SOUND | {"verdict": "inner_race", "p_inner_race": 0.99, "envelope_bpfi_g": 0.015}
SEVERE = WORN | {"envelope_bpfi_g": 0.04}


@pytest.fixture
def opened(services, store, tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "_SETTLE_S", 0)
    monkeypatch.setattr(rows, "PAGE", 70)
    write_register(services.register_path, [RegisterEntry(sensor="pump", machine="Pump 1")])

    @contextmanager
    def open_fleet(name="state"):
        """Never saves on leaving, as if the monitor were killed."""
        with closing(Journal(tmp_path / name)) as journal:
            yield Fleet(services.monitor_settings, store, journal)

    return open_fleet


def rows_of(spells, *, ago_s=0, key=PUMP):
    fields = [row for count, row in spells for _ in range(count)]
    first_ns = time.time_ns() - (ago_s + len(fields)) * NS
    return [
        Row(measurement=FRAME, tags=key._asdict(), time_ns=first_ns + number * NS, fields=row)
        for number, row in enumerate(fields)
    ]


def send(store, frames, scorer="a"):
    store.write(frames)
    store.write([arrival_row(frames, scorer=scorer, time_ns=time.time_ns())])


def settled(fleet, key=PUMP):
    fleet.update()
    while not fleet.is_settled:
        fleet.update()
    return replace(fleet.status(key), age_s=None, state_reason="")


def test_a_restart_and_silence_keep_an_alarm_and_what_was_done_about_it(opened, store):
    with opened() as fleet:
        assert (settled(fleet).state, fleet.status(PUMP).sensor_trouble) == (State.SILENT, False)
        send(store, rows_of([(20, SOUND), (30, SEVERE)], ago_s=300))
        settled(fleet)
        fleet.act(PUMP, Action.ACKNOWLEDGED, note="seen")
        before = settled(fleet)
    assert (before.level, before.state, before.acknowledged) == (Level.ALARM, State.SILENT, True)
    with opened() as fleet:
        assert settled(fleet) == before
        assert [event.note for event in fleet.events(PUMP)] == ["seen"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("ago_s", [300, 400 * 86_400])
def test_rows_in_any_order_end_in_the_same_state(opened, store, seed, ago_s):
    frames = rows_of(
        [(100, SOUND), (60, WORN), (60, SEVERE), (680, SOUND), (40, WORN)], ago_s=ago_s
    )
    parts = [frames[first : first + 94] for first in range(0, len(frames), 94)]
    random.Random(seed).shuffle(parts)
    for number, part in enumerate([*parts, parts[0]]):
        send(store, part, scorer="ab"[number % 2])
        with opened() as fleet:
            fleet.update()
    with opened() as fleet, opened("in order") as in_order:
        found = settled(fleet)
        assert found == settled(in_order)
    assert [change.level for change in found.changes][:2] == [Level.WARNING, Level.ALARM]


def test_late_rows_of_the_old_bearing_do_not_raise_the_new_one(opened, store):
    frames = rows_of([(60, SEVERE)])
    with opened() as fleet:
        send(store, frames[:30])
        assert settled(fleet).level is Level.ALARM
        fleet.act(PUMP, Action.REPLACED)
        assert fleet.status(PUMP).level is Level.OK
        send(store, frames[30:])
        assert (settled(fleet).level, fleet.status(PUMP).last_row_ns) == (0, frames[-1].time_ns)


def test_an_escalation_needs_a_new_acknowledgement(opened, store):
    frames = rows_of([(20, WORN), (20, SEVERE)], key=(key := Key("pump", REPLAY)))
    with opened() as fleet:
        send(store, frames[:20])
        settled(fleet, key)
        fleet.act(key, Action.CONFIRMED)
        assert fleet.status(key).acknowledged
        send(store, frames[20:])
        found = settled(fleet, key)
    assert (found.level, found.acknowledged, found.review) == (Level.ALARM, False, "confirmed")
    assert not found.may_page


def test_shelving_ends_by_itself(opened, store):
    with opened() as fleet:
        send(store, rows_of([(20, SEVERE)]))
        settled(fleet)
        fleet.act(PUMP, Action.SHELVED, seconds=3600)
        assert not fleet.status(PUMP).may_page
        fleet.act(PUMP, Action.SHELVED, seconds=1e-6)
        assert settled(fleet).may_page


def test_levels_hold_while_the_database_is_away(opened, services, store):
    with opened() as fleet:
        send(store, rows_of([(20, SEVERE)]))
        settled(fleet)
        services.database.stop()
        fleet.update()
        assert "cannot reach InfluxDB" in fleet.database_trouble
        assert fleet.status(PUMP).level is Level.ALARM


def test_one_monitor_to_a_folder(tmp_path):
    with closing(Journal(tmp_path)), pytest.raises(BearingwatchError, match="another monitor"):
        Journal(tmp_path)


def test_status_lists_the_worst_first_and_knows_a_dead_monitor(services, store):
    command = bearingwatch_command("status", "--config", services.monitor_config)
    dead = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (dead.returncode, "no monitor" in dead.stderr) == (1, True)

    send(store, rows_of([(20, SOUND)], key=Key("fan")) + rows_of([(20, SEVERE)]))
    services.start_monitor()
    while len(read_health(store)) < 2:
        time.sleep(0.1)
    lines = subprocess.check_output([*command, "--json"]).splitlines()
    assert [(each["sensor"], each["level"], each["fault"]) for each in map(json.loads, lines)] == [
        ("pump", "alarm", "inner_race"),
        ("fan", "ok", ""),
    ]
    assert "inner race fault" in subprocess.check_output(command, text=True)
