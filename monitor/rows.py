"""Reads `frame` rows for the decision."""

# ruff: noqa: S608

from bearingwatch.schema import FRAME, in_history
from bearingwatch.store import Store
from monitor.decision.reading import FIELDS, Reading
from monitor.status import Key

PAGE = 2000
_EXPIRING, _KEPT = FRAME, in_history(FRAME)


def newest_rows(store: Store) -> dict[Key, int]:
    """Return the time of each sensor's latest row."""
    return {
        Key(row["sensor"], row["source"]): row["time"]
        for place in (_KEPT, _EXPIRING)
        for row in store.query(f"SELECT last(verdict) FROM {place} GROUP BY sensor, source")
    }


def rows_since(store: Store, first_ns: int) -> dict[Key, list[Reading]]:
    """Return all sensors' rows from a recent time on, in one query."""
    found: dict[Key, list[Reading]] = {}
    for row in store.query(
        f"SELECT {FIELDS} FROM {_EXPIRING} WHERE time >= {first_ns:d} GROUP BY sensor, source"
    ):
        found.setdefault(Key(row["sensor"], row["source"]), []).append(Reading.of(row))
    return found


def rows_after(store: Store, key: Key, after_ns: int | None, horizon_ns: int) -> list[Reading]:
    """Return up to `PAGE` of one sensor's rows in time order, from both retention policies."""
    since = "" if after_ns is None else f"AND time > {after_ns:d}"
    places = [_EXPIRING] if after_ns is not None and after_ns > horizon_ns else [_KEPT, _EXPIRING]
    found = {
        row["time"]: row
        for place in places
        for row in store.query(
            f"SELECT {FIELDS} FROM {place} WHERE sensor = $sensor AND source = $source {since} "
            f"LIMIT {PAGE}",
            sensor=key.sensor,
            source=key.source,
        )
    }
    return [Reading.of(found[time_ns]) for time_ns in sorted(found)[:PAGE]]
