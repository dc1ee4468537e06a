"""Reads the monitor's `health` rows. `docs/database.md` lists their fields."""

# ruff: noqa: S608

from typing import Any

from bearingwatch.store import Store

HEALTH = "health"
HEARTBEAT = "heartbeat"
LEVELS = ("ok", "warning", "alarm")
STALE_S = 60


def is_monitor_running(store: Store) -> bool:
    """Say whether the monitor has written lately."""
    return bool(store.query(f"SELECT * FROM {HEARTBEAT} WHERE time > now() - {STALE_S}s LIMIT 1"))


def read_health(store: Store) -> list[dict[str, Any]]:
    """Return each bearing's latest row, worst first, with its level in words."""
    rows = store.query(
        f"SELECT * FROM {HEALTH} WHERE time > now() - {STALE_S}s "
        "GROUP BY sensor, source ORDER BY time DESC LIMIT 1"
    )
    return [
        {name: value for name, value in row.items() if value is not None}
        | {"level": LEVELS[row["level"]]}
        for row in sorted(rows, key=lambda row: (-row["rank"], row["sensor"], row["source"]))
    ]
