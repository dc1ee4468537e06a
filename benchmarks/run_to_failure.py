"""Replays the IMS run to failure through the real stack, with default settings, and reports.

Run: python benchmarks/run_to_failure.py DATA_FOLDER
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bearingwatch.schema import REPLAY
from bearingwatch.settings import Settings
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from monitor.decision.bearing import Bearing
from monitor.decision.reading import Reading
from monitor.decision.sources import heard_from
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.rows import rows_after
from monitor.status import NS, Key, Level

FILE_H = 1 / 6


def replayed(ims: Path) -> tuple[dict[str, list[Reading]], Fleet]:
    """Return each bearing's rows, and the fleet that the monitor's code made of them."""
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder)) as stack:
        replay = bearingwatch_command("replay", ims, "--unit", "g", "--config", stack.agent_config)
        subprocess.run([*replay, "--write-register", stack.register_path], check=True)  # noqa: S603
        stack.start_scorer()
        subprocess.run([*replay, "--recorded-times", "--speed", "max"], check=True)  # noqa: S603
        settings = stack.monitor_settings
        with Store(settings.influx) as store, closing(Journal(Path(folder) / "own")) as journal:
            fleet = Fleet(settings, store, journal)
            while not fleet.is_settled:
                fleet.update()
            keys = sorted(each.key for each in fleet.statuses())
            return {key.sensor: rows_after(store, key, None, time.time_ns()) for key in keys}, fleet


def main(data: Path) -> None:
    """Print every change of level or of source, and each tenth forecast."""
    rows, fleet = replayed(data / "ims")
    bearings = {sensor: Bearing() for sensor in rows}
    learning_s = Settings().monitor.learning_s
    told, forecasts = dict.fromkeys(rows, (Level.OK, "", None)), []
    for file, readings in enumerate(zip(*rows.values(), strict=True)):
        for bearing, reading in zip(bearings.values(), readings, strict=True):
            bearing.step(reading, iso_class="", learning_s=learning_s)
        sources = heard_from(bearings)
        for sensor, bearing in bearings.items():
            level = Level.WARNING if sensor in sources else bearing.level
            if told[sensor] != (now := (level, bearing.fault, sources.get(sensor))):
                told[sensor] = now
                left_h = (rows[sensor][-1].time_ns - bearing.position_ns) / NS / 3600
                role = f"hears {now[2]}" if now[2] else bearing.level.name.lower()
                print(f"file {file}, {left_h:.1f} h left: {sensor} {role}, {bearing.fault}")
            if bearing.level is Level.WARNING and sensor not in sources:
                forecasts.append((sensor, file, bearing.watches[bearing.fault].trend.forecast))

    for sensor, bearing in bearings.items():
        if tuple(bearing.changes) != fleet.status(Key(sensor, REPLAY)).changes:
            sys.exit(f"{sensor}: the monitor decided otherwise than this file-by-file account")
    for sensor in sorted({sensor for sensor, _, _ in forecasts}):
        own = [(file, forecast) for name, file, forecast in forecasts if name == sensor]
        alarm_file = own[-1][0] + 1
        made = [(FILE_H * (alarm_file - file), each) for file, each in own if each]
        inside = sum(each.earliest_hours <= true_h <= each.latest_hours for true_h, each in made)
        print(f"{sensor}: a forecast in {len(made)} of {len(own)} files; {inside} intervals held")
        for true_h, each in made[::10]:
            interval = f"{each.earliest_hours:.1f} to {each.latest_hours:.1f}"
            print(f"  {true_h:.1f} h before the alarm: {each.hours:.1f} h ({interval})")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
