"""What the demo reads back from InfluxDB."""

from collections.abc import Mapping
from typing import Any

from bearingwatch.assessment import FAULTS
from bearingwatch.schema import FRAME, LIVE
from bearingwatch.store import Store

AGREEING_ROWS = 5
TREND_ROWS = 15

Rows = list[dict[str, Any]]

_THIS_RUN = f"FROM {FRAME} WHERE time >= $since_ns AND source = '{LIVE}'"


def latest_rows(store: Store, since_ns: int) -> dict[str, Rows]:
    """Return each sensor's last rows, newest first."""
    statement = (
        f"SELECT verdict, rpm, velocity_mm_s, /^p_/ {_THIS_RUN} "
        f"GROUP BY sensor ORDER BY time DESC LIMIT {TREND_ROWS}"
    )
    latest: dict[str, Rows] = {}
    for row in store.query(statement, since_ns=since_ns):
        latest.setdefault(row["sensor"], []).append(row)
    return latest


def count_rows(store: Store, since_ns: int) -> int:
    """Count the rows of this run."""
    counts = store.query(f"SELECT count(verdict) {_THIS_RUN}", since_ns=since_ns)
    return sum(row["count"] for row in counts)


def alarms(latest: Mapping[str, Rows]) -> dict[str, str]:
    """Return the fault of each sensor whose last several rows agree on one."""
    return {
        sensor: fault
        for sensor, rows in latest.items()
        for fault in FAULTS
        if [row["verdict"] for row in rows[:AGREEING_ROWS]] == [fault] * AGREEING_ROWS
    }
