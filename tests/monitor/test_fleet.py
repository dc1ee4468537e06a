"""The fleet on real InfluxDB: restarts, late rows, silence and what people do."""

import json
import random
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from rich.console import Console

from bearingwatch.errors import BearingwatchError
from bearingwatch.health import read_health
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, REPLAY, Row, arrival_row
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.store import StoreError
from monitor import arrivals, rows, tracker
from monitor.events import Action
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.status import NS, Key, Level, State
from monitor.status_table import status_table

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


def test_an_acknowledgement_does_not_cover_rows_that_were_still_on_their_way(opened, store):
    frames = rows_of([(20, WORN), (20, SEVERE)], ago_s=300)
    with opened() as fleet:
        send(store, frames[:20])
        settled(fleet)
        fleet.act(PUMP, Action.ACKNOWLEDGED)
        assert fleet.status(PUMP).acknowledged
        send(store, frames[20:])
        assert (settled(fleet).level, fleet.status(PUMP).acknowledged) == (Level.ALARM, False)


def test_a_level_shown_during_a_failed_update_outlasts_a_kill(opened, store, tmp_path, monkeypatch):
    def refuse(*_):
        raise StoreError("gone")

    with opened() as fleet:
        settled(fleet)
        send(store, rows_of([(20, SEVERE)], ago_s=300))
        monkeypatch.setattr(tracker.Tracker, "_work_again", refuse)
        while not fleet.status(PUMP).level:
            fleet.update()
    with closing(Journal(tmp_path / "state")) as journal:
        assert journal.newest_bearings()[PUMP].level is Level.ALARM


def test_the_source_is_still_named_after_its_replacement_and_a_restart(opened, services, store):
    echo = Key("echo")
    entries = [RegisterEntry(sensor=key.sensor, machine="Pump 1") for key in (PUMP, echo)]
    write_register(services.register_path, entries)
    send(store, rows_of([(20, SEVERE | {"envelope_bpfi_g": 0.09})]))
    send(store, rows_of([(20, SEVERE)], key=echo))
    with opened() as fleet:
        settled(fleet)
        fleet.act(PUMP, Action.REPLACED)
    with opened() as fleet:
        assert (settled(fleet, echo).heard_from, fleet.status(PUMP).level) == ("pump", Level.OK)


def test_a_first_start_does_not_take_old_arrivals_for_late_rows(opened, store, monkeypatch):
    monkeypatch.setattr(arrivals, "_PAGE", 1)
    monkeypatch.setattr(tracker, "_note_late", lambda *_: pytest.fail("taken for late"))
    frames = rows_of([(60, SEVERE)], ago_s=300)
    for first in range(0, 60, 20):
        send(store, frames[first : first + 20])
    with opened() as fleet:
        assert {settled(fleet).level for _ in range(3)} == {Level.ALARM}


def test_bad_rows_do_not_stop_the_fleet(opened, store):
    with opened() as fleet:
        settled(fleet)
        send(store, rows_of([(20, SEVERE | {"rms_g": 0.0})], key=Key("odd")))
        arrival = arrival_row([], scorer="a", time_ns=time.time_ns())
        store.write([replace(arrival, fields={"count": 1, "frames": "[["})])
        send(store, rows_of([(20, SEVERE)]))
        assert settled(fleet).level is Level.ALARM


def change_journal(folder, statement, *values):
    with closing(sqlite3.connect(folder / "journal.sqlite")) as database, database:
        database.execute(statement, values)


@pytest.mark.parametrize("damaged", ["position_ns", "(SELECT max(position_ns) FROM checkpoint)"])
def test_a_damaged_checkpoint_is_made_up_for_from_the_rows(opened, store, tmp_path, damaged):
    send(store, rows_of([(100, SOUND), (100, SEVERE)], ago_s=300))
    with opened() as fleet:
        before = settled(fleet)
        fleet.save()
    damage = f"UPDATE checkpoint SET body = '{{' WHERE position_ns = {damaged}"
    change_journal(tmp_path / "state", damage)
    with opened() as fleet:
        assert settled(fleet) == before


def test_a_damaged_event_log_is_refused_in_plain_words(tmp_path):
    Journal(tmp_path).close()
    change_journal(tmp_path, "INSERT INTO event (body) VALUES ('{')")
    with closing(Journal(tmp_path)) as journal, pytest.raises(BearingwatchError, match="backup"):
        journal.events()


CHECKPOINT_1 = b"""{"cadence":{"last_ns":4020000000000,"frames":220,"frame_s":1.0,"usual_gap_s":0.0,
"long_gap_s":0.0,"long_gap_ns":0},"bands":[{"setup":"g 0 False","rpm":1500.0,"began_ns":20000000000,
"frames":181,"running_s":3601.0,"complete":true,"levels_db":{"rms":{"count":181,"mean":-20.0,
"squares":0.0}}}],"watches":{"inner_race":{"level":1,"evidence":"impacts","quick":0.86,"slow":0.06,
"quick_severe":0.0,"slow_severe":0.0,"quiet_s":0.0,"quiet_frames":0,"clearings":0,"trend":{
"points":[[0.1,4.0]],"forecast":{"hours":5.0,"earliest_hours":1.0,"latest_hours":9.0},
"running_s":8.0,"spacing_s":60.0,"due_s":60.0,"total_db":35.5,"count":8}}},"accepted":["ball"],
"changes":[{"time_ns":4013000000000,"level":1,"fault":"inner_race","reason":"impacts"}],"level":1,
"fault":"inner_race","state":"running","state_reason":"","bad_share":0.0,
"strength_db":{"rms":-20.0},"latest":{"rpm":1500.0},"unit":"g","band":0,"events_applied":0,
"position_ns":4020000000000,"rows_expire":false}"""
EVENT_1 = b"""{"key":["pump","live"],"action":"confirmed","time_ns":5,"row_ns":4020000000000,
"fault":"inner_race","note":"spare ordered","until_ns":null}"""


def test_a_journal_of_format_1_keeps_opening(opened, store, tmp_path):
    Journal(folder := tmp_path / "state").close()
    insert = "INSERT INTO checkpoint VALUES ('pump', 'live', 4020000000000, ?)"
    change_journal(folder, insert, CHECKPOINT_1)
    change_journal(folder, "INSERT INTO event (body) VALUES (?)", EVENT_1)
    with opened() as fleet:
        found = settled(fleet)
        assert (found.level, found.fault, found.reason) == (Level.WARNING, "inner_race", "impacts")
        assert (found.baseline, found.forecast.hours) == ({"rms_g": 0.1}, 5)
        assert (found.review, fleet.events(PUMP)[0].note) == ("confirmed", "spare ordered")
        send(store, rows_of([(20, SEVERE)]))
        assert [change.level for change in settled(fleet).changes] == [Level.WARNING, Level.ALARM]


@pytest.mark.parametrize("width", [40, 80, 120])
def test_status_keeps_names_whole_and_as_text(width):
    sensor, machine = "cooling-water-pump-3-drive-end", "[red]泵:x:"
    bearing = dict.fromkeys(["site", "state_reason", "acknowledged", "shelved"], "") | {
        "sensor": sensor,
        "source": "live",
        "machine": machine,
        "level": "warning",
        "state": "bad_signal",
        "fault": "inner_race",
        "reason": "impacts at its rate are 15% of the vibration, and 3.7 times their baseline",
    }
    console = Console(width=width)
    with console.capture() as captured:
        console.print(status_table([bearing], width))
    assert all(each in captured.get() for each in (sensor, machine, "warning", "baseline"))


@pytest.mark.parametrize(
    ("source", "state", "shown"),
    [("live", "silent", "no data"), ("live", "bad_signal", "no data"), ("replay", "silent", "ok")],
)
def test_status_never_calls_sound_what_it_cannot_judge(source, state, shown):
    blank = ["site", "machine", "fault", "state_reason", "acknowledged", "shelved"]
    bearing = {"sensor": "fan", "source": source, "level": "ok", "state": state}
    console = Console(width=40)
    with console.capture() as captured:
        console.print(status_table([dict.fromkeys(blank, "") | bearing], 40))
    assert captured.get().startswith(shown)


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


def test_a_minute_without_an_update_is_trouble_until_the_next(opened, monkeypatch):
    with opened() as fleet:
        settled(fleet)
        assert fleet.trouble == ""
        steady = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: steady() + 600)
        assert fleet.trouble == "no bearing has been judged for 10 min"
        fleet.update()
        assert fleet.trouble == ""
