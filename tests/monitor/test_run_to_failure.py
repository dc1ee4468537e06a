"""The IMS run, replayed with its own timestamps through the real stack."""

import subprocess
import time
from contextlib import closing

from bearingwatch.schema import REPLAY
from bearingwatch.stack.child import bearingwatch_command
from monitor.decision.bearing import Bearing
from monitor.decision.sources import heard_from
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.rows import rows_after
from monitor.status import NS, Key, Level


def test_bearing_1_is_named_early_and_alone(real_data, stack, store, tmp_path):
    replay = bearingwatch_command("replay", real_data / "ims", "--config", stack.agent_config)
    subprocess.run([*replay, "--write-register", stack.register_path], check=True)
    subprocess.run([*replay, "--recorded-times", "--speed", "max"], check=True)
    with closing(Journal(tmp_path)) as journal:
        fleet = Fleet(stack.monitor_settings, store, journal)
        while not fleet.is_settled:
            fleet.update()
    first, *others = (fleet.status(Key(f"ims2_b{number}", REPLAY)) for number in (1, 2, 3, 4))
    rows = {s.key.sensor: rows_after(store, s.key, None, time.time_ns()) for s in (first, *others)}
    times_ns = [row.time_ns for row in rows["ims2_b1"]]

    warning, alarm = first.changes
    assert (warning.level, alarm.level) == (Level.WARNING, Level.ALARM)
    assert warning.fault == alarm.fault == "outer_race"
    assert 520 <= times_ns.index(warning.time_ns) <= 534
    assert times_ns[-1] - alarm.time_ns >= 24 * 3600 * NS
    for other in others:
        assert all(each.level and each.time_ns >= times_ns[520] for each in other.changes)
        assert other.heard_from == "ims2_b1" or not other.level

    machine = {sensor: Bearing() for sensor in rows}
    for readings in zip(*rows.values(), strict=True):
        for bearing, reading in zip(machine.values(), readings, strict=True):
            bearing.step(reading, iso_class="", learning_s=3600)
        raised = {sensor for sensor, bearing in machine.items() if bearing.level}
        assert raised - heard_from(machine).keys() <= {"ims2_b1"}
