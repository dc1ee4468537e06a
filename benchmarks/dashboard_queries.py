"""Times every query of Grafana and the console, with 2,000 bearings.

    python benchmarks/dashboard_queries.py [FOLDER]

Filling takes some minutes, so a named folder is kept, and a later run adds only the latest rows.
The rows are copies of what a scorer and the monitor wrote for simulated frames.
"""

# ruff: noqa: S608

import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from plant_load import SIGNALS_EACH, Plant
from scored_rows import ScoredRows

from bearingwatch.health import read_health
from bearingwatch.register import RegisterEntry
from bearingwatch.schema import FRAME, HISTORY, LIVE, Row
from bearingwatch.settings import Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Fate, Store, line_of
from dashboards.source.expansion import all_queries, expand
from monitor.console.trend import SPANS_S, read_scoring, read_trend
from monitor.series.health import ROUND_S
from monitor.series.names import HOURS, MINUTES
from monitor.series.summaries import MINUTE_NS, Stretch, summarise
from monitor.status import NS, BearingStatus, Key
from scorer.worker.batch_writer import Arrivals

BEARINGS = 2000
HOUR_S, DAY_S = 3600, 86_400
# The step of the rows, and how far back they go: for every bearing, and for the one that is shown.
DEPTHS_S = {
    HOURS: (HOUR_S, 30 * DAY_S, 30 * DAY_S),
    MINUTES: (60, DAY_S, 30 * DAY_S),
    "health": (ROUND_S, 6 * HOUR_S, 13.9 * DAY_S),
    FRAME: (1, 60, DAY_S),
}
_LINES_A_WRITE = 5000


def copy_back(store: Store, rows: Sequence[Row], step_s: float, span_s: float) -> None:
    """Write the rows of one series in turn, at every step of the last `span_s`."""
    heads = [line_of(row).rpartition(" ")[0] for row in rows]
    step_ns, policy = round(step_s * NS), HISTORY if step_s >= 60 else None
    end_ns = time.time_ns() // step_ns * step_ns
    times_ns = range(end_ns - round(span_s / step_s) * step_ns, end_ns, step_ns)
    lines = [f"{heads[n % len(heads)]} {time_ns}" for n, time_ns in enumerate(times_ns)]
    for first in range(0, len(lines), _LINES_A_WRITE):
        for outcome in store.write_lines(lines[first : first + _LINES_A_WRITE], policy):
            if outcome.fate is not Fate.STORED:
                sys.exit(outcome.reason)


def latest(store: Store, measurement: str) -> list[Row]:
    """Return the last row of each series."""
    kinds = {
        each["fieldKey"]: {"float": float, "integer": int, "string": str}[each["fieldType"]]
        for each in store.query(f"SHOW FIELD KEYS FROM {measurement}")
    }
    return [
        Row(
            measurement=measurement,
            tags={name: each[name] for name in each.keys() - kinds.keys() - {"time"}},
            time_ns=each["time"],
            fields={
                name: kind(each[name]) for name, kind in kinds.items() if each[name] is not None
            },
        )
        for each in store.query(
            f"SELECT * FROM {measurement} GROUP BY * ORDER BY time DESC LIMIT 1"
        )
    ]


def run_briefly(stack: LocalStack, store: Store, scored: ScoredRows) -> None:
    """Have the monitor judge ten seconds of rows, and write `health` for a round or two."""
    monitor, arrivals, began_ns = stack.start_monitor(), Arrivals(), time.time_ns()
    for second in range(-10, 0):
        for first in range(0, BEARINGS, 100):
            rows = [scored.row(first + n, began_ns + second * NS) for n in range(100)]
            store.write([*rows, arrivals.announce(rows)])
    time.sleep(ROUND_S + 3)
    monitor.stop()


def fill_past(store: Store, sensors: list[str], scored: ScoredRows) -> None:
    """Fill the database as `DEPTHS_S` says. The heartbeat and the pipeline get all that is kept."""
    health = {row.tags["sensor"]: row for row in latest(store, "health")}
    for measurement in ("heartbeat", "pipeline"):
        copy_back(store, latest(store, measurement), ROUND_S, 13.9 * DAY_S)
    minute_ns = time.time_ns() // MINUTE_NS * MINUTE_NS
    stretch = Stretch(MINUTE_NS, LIVE, minute_ns - 10 * MINUTE_NS, minute_ns)
    names = summarise(store, stretch, sensors[:1])[0].fields.keys() - {"frames"}
    for measurement, (step_s, span_s, shown_span_s) in DEPTHS_S.items():
        began_s = time.monotonic()
        for index, sensor in enumerate(sensors):
            rows = [scored.row(index, n * NS) for n in range(SIGNALS_EACH)]
            if measurement == "health":
                rows = [health[sensor]]
            elif measurement != FRAME:
                rows = [
                    replace(
                        row,
                        measurement=measurement,
                        fields={name: row.fields[name.removeprefix("max_")] for name in names}
                        | {"frames": step_s},
                    )
                    for row in rows
                ]
            copy_back(store, rows, step_s, span_s if index else shown_span_s)
        print(f"Filled {measurement} in {time.monotonic() - began_s:.0f} s", flush=True)


def time_queries(store: Store, sensor: str) -> None:
    """Print the slowest of each page, each asked once. A rule reads one minute."""
    asks = {"status": partial(read_health, store)}
    details = {f"{HISTORY}.{HOURS}": 30 * DAY_S, f"{HISTORY}.{MINUTES}": 30 * DAY_S, FRAME: DAY_S}
    for name, query in all_queries():
        for detail, range_s in details.items():
            span_s = 60 if name.startswith("Rule") else range_s
            text = expand(query, range_s=span_s, sensor=sensor, source=LIVE, detail=detail)
            asks[f"{name} ({detail})"] = partial(store.query, text)
    last_ns = store.query(f"SELECT last(verdict) FROM {FRAME} WHERE sensor = $s", s=sensor)[0][
        "time"
    ]
    status = BearingStatus(key=Key(sensor), entry=RegisterEntry(sensor=sensor), last_row_ns=last_ns)
    asks["Console/last frame"] = partial(read_scoring, store, status)
    for span, span_s in (SPANS_S | {"all": None}).items():
        asks[f"Console/trend of {span}"] = partial(read_trend, store, status, span_s)
    slowest: dict[str, tuple[float, str]] = {}
    for name, ask in asks.items():
        page, began_s = name.split("/")[0], time.monotonic()
        answer = ask()
        found = time.monotonic() - began_s, name
        if isinstance(answer, list):
            found = found[0], f"{name}, {len(answer)} rows"
        slowest[page] = max(found, slowest.get(page, found))
    for seconds, name in slowest.values():
        print(f"{seconds:.2f} s  {name}")


def main(folder: Path) -> None:
    """Run it all on a local stack."""
    with (
        LocalStack(folder, Settings(monitor={"learning_s": 5})) as stack,
        Store(stack.monitor_settings.influx.model_copy(update={"timeout_s": 120})) as store,
    ):
        plant = Plant(stack, BEARINGS)
        scored = ScoredRows(stack, plant)
        run_briefly(stack, store, scored)
        if not (filled := folder / "filled").exists():
            fill_past(store, plant.sensors, scored)
            filled.touch()
        for row in latest(store, "health") + latest(store, "heartbeat") + latest(store, "page"):
            copy_back(store, [row], ROUND_S, 120)
        time_queries(store, plant.sensors[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
