"""Times every Grafana query, and the monitor's writers, on made-up rows for a large fleet.

python benchmarks/dashboard_queries.py [BEARINGS]

Every bearing has a minute of frames, ten minutes of `health`, and a rollup on each of 30 days.
The bearing that is looked at, the heartbeat and the pipeline have every row that is kept.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bearingwatch.assessment import CLASSES, MEMBERS
from bearingwatch.health import read_health
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, LIVE, Row, arrival_row, probability_field
from bearingwatch.settings import Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from dashboards.source.expansion import all_queries, expand
from monitor.context import Context
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.notify.outbox import Outbox
from monitor.notify.service import Lookout
from monitor.series.alarm_log import AlarmLog
from monitor.series.health import ROUND_S, HealthWriter
from monitor.series.outages import Outages
from monitor.series.pipeline import PipelineWriter
from monitor.series.rollups import Rollups
from monitor.status import NS

DAY_S = 86_400
LEVELS = [
    *(probability_field(name, member) for name in CLASSES for member in (None, *MEMBERS)),
    *(f"envelope_{order}_g" for order in ("bpfo", "bpfi", "bsf", "ftf")),
    *("rms_g", "peak_g", "velocity_mm_s", "kurtosis", "crest_factor"),
]


def frame(sensor: str, time_ns: int) -> Row:
    """Make up a sound frame's row."""
    numbers = {name: random.uniform(0.1, 0.11) for name in LEVELS}  # noqa: S311
    fields = {"verdict": "normal", "unit": "g", "rpm": 1500.0, "frames": 1} | numbers
    tags = {"sensor": sensor, "source": LIVE}
    return Row(measurement=FRAME, tags=tags, time_ns=time_ns, fields=fields)


def fill(store: Store, rows: Iterable[Row], *, for_ever: bool = False) -> None:
    """Write many rows."""
    rows = iter(rows)
    while batch := list(islice(rows, 5000)):
        store.write(batch, for_ever=for_ever)


def back(span_s: float, step_s: float) -> range:
    """Return times from `span_s` ago until now."""
    now_ns = time.time_ns()
    return range(now_ns - round(span_s * NS), now_ns, round(step_s * NS))


def cpu_s(work: Callable[[], object]) -> float:
    """Return the time that this thread spends on it."""
    began_s = time.thread_time()
    work()
    return time.thread_time() - began_s


def time_writers(stack: LocalStack, store: Store, sensors: list[str]) -> None:
    """Give the writers one minute's work, in the steps that they take in the monitor."""
    folder = stack.path / "monitor"
    with closing(Journal(folder)) as journal:
        fleet = Fleet(stack.monitor_settings, store, journal)
        fill(store, (frame(sensor, t) for t in back(12, 1) for sensor in sensors))
        while not fleet.is_settled:
            fleet.update()
    rollups, log = Rollups(store, folder), AlarmLog(fleet, store, folder)
    minute_ns, rolling_s = (time.time_ns() // (60 * NS) + 1) * 60 * NS, 0.0
    for second in range(60):  # a minute that has not ended, so that it is only noted
        rows = [frame(sensor, minute_ns + (240 + second) * NS) for sensor in sensors]
        parts = (rows[first : first + 100] for first in range(0, len(rows), 100))
        store.write([arrival_row(part, scorer="a", time_ns=time.time_ns()) for part in parts])
        rolling_s += cpu_s(rollups.update) if second % 3 == 2 else 0
    for second in range(60):
        rows = [frame(sensor, minute_ns + (second - 240) * NS) for sensor in sensors]
        store.write(rows)
    store.write([arrival_row([row], scorer="b", time_ns=time.time_ns()) for row in rows])
    began_s = time.monotonic()
    while not (done := store.query("SELECT count(frames) FROM history.frame_1m")) or done[0][
        "count"
    ] < len(sensors):
        rolling_s += cpu_s(rollups.update)
    print(f"One minute rolled up in {time.monotonic() - began_s:.1f} s")
    context = Context(stack.monitor_settings, fleet)
    health = HealthWriter(context, store, Outages(folder), Lookout(context, Outbox(folder, [])))
    log.write()
    spent_s = {
        "rollups": rolling_s,
        "health": 60 / ROUND_S * cpu_s(health.write) + 60 * cpu_s(health.write),
        "alarm log": 30 * cpu_s(log.write),
    }
    print("Share of a core:", ", ".join(f"{name} {s / 60:.1%}" for name, s in spent_s.items()))


def add_history(store: Store, sensors: list[str]) -> None:
    """Copy the latest rows back in time."""
    PipelineWriter(store).write(broker_connected=True)
    for measurement, step_s in (("frame_1m", 60), ("frame_1h", 3600)):
        places = [(sensor, t) for t in back(30 * DAY_S, DAY_S) for sensor in sensors]
        places += [(sensors[0], t) for t in back(30 * DAY_S, step_s)]
        fill(store, (replace(frame(*at), measurement=measurement) for at in places), for_ever=True)
    fill(store, (frame(sensors[0], t) for t in back(6 * 3600, 1)))
    for measurement in ("heartbeat", "pipeline", "page", "health"):
        found = store.query(f"SELECT * FROM {measurement} GROUP BY * ORDER BY time DESC LIMIT 1")  # noqa: S608
        rows = []
        for each in found:
            tags = {name: each.pop(name) for name in ("sensor", "source", "rule") if name in each}
            # JSON drops the point of a whole float, and InfluxDB would refuse it as an integer.
            fields = {
                name: float(value) if name.endswith("_s") else value
                for name, value in each.items()
                if name != "time" and value is not None
            }
            rows.append(Row(measurement=measurement, tags=tags, time_ns=0, fields=fields))
        first = next(row for row in rows if row.tags.get("sensor", sensors[0]) == sensors[0])
        fill(store, (replace(first, time_ns=t) for t in back(13.9 * DAY_S, ROUND_S)))
        fill(store, (replace(row, time_ns=t) for t in back(600, ROUND_S) for row in rows))


def time_queries(store: Store, sensor: str) -> None:
    """Print the slowest of each page. A rule reads one minute, and a panel 30 days."""
    slowest: dict[str, tuple[float, str]] = {}
    chosen = {"sensor": sensor, "source": LIVE, "detail": "history.frame_1m"}
    for name, query in all_queries():
        page, began_s = name.split("/")[0], time.monotonic()
        rows = store.query(expand(query, range_s=60 if page == "Rule" else 30 * DAY_S, **chosen))
        found = time.monotonic() - began_s, f"{name}, {len(rows)} rows"
        slowest[page] = max(found, slowest.get(page, found))
    for seconds, name in slowest.values():
        print(f"{seconds:.2f} s  {name}")
    began_s = time.monotonic()
    count = len(read_health(store))
    print(f"{time.monotonic() - began_s:.2f} s  status, {count} rows")


def main(bearings: int) -> None:
    """Run it all on a new local stack."""
    sensors = [f"bearing-{number:04}" for number in range(bearings)]
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder), Settings(monitor={"learning_s": 5})) as stack,
        Store(stack.monitor_settings.influx.model_copy(update={"timeout_s": 120})) as store,
    ):
        entries = [RegisterEntry(sensor=name, iso_class="medium_rigid") for name in sensors]
        write_register(stack.register_path, entries)
        time_writers(stack, store, sensors)
        add_history(store, sensors)
        time_queries(store, sensors[0])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
