"""What the demo reads back from InfluxDB."""

from typing import Any

from bearingwatch.health import read_health
from bearingwatch.schema import FRAME, LIVE
from bearingwatch.store import Store

TREND_ROWS = 15

Rows = list[dict[str, Any]]
Alarms = dict[str, tuple[str, str]]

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


def alarms(store: Store) -> Alarms:
    """Return the level and the fault of each bearing that the monitor names as a source."""
    return {
        row["sensor"]: (row["level"], row["fault"])
        for row in read_health(store)
        if row["fault"] and row["source"] == LIVE and not row["heard_from"]
    }
