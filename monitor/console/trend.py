"""What a bearing's page reads from the database."""

# ruff: noqa: S608

import math
import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import MEMBERS, NOT_JUDGED, Assessment
from bearingwatch.schema import FRAME, LIVE, in_history, probability_field
from bearingwatch.store import Store
from monitor.series.names import HOURS, MINUTES
from monitor.status import NS, BearingStatus, Key

SPANS_S = {"10 min": 600, "1 h": 3600, "1 day": 86_400, "1 week": 604_800, "90 days": 7_776_000}
_POINTS = 360
_SHORTEST_S = 30
_GAP_RATIO = 5
_MEANS = "mean(/^(p_|rms_|envelope_|velocity_mm_s$)/)"
_FRAMES = (FRAME, in_history(FRAME))
# Coarsest first, each with the seconds that one of its rows covers.
_PLACES = ((3600, (in_history(HOURS),)), (60, (in_history(MINUTES),)), (1, _FRAMES))


class Trend(NamedTuple):
    """Mean levels by field name, at `times_s` since the epoch. NaN marks a gap in the rows."""

    first_ns: int
    last_ns: int
    times_s: NDArray[np.float64]
    levels: dict[str, NDArray[np.float64]]


def read_trend(store: Store, status: BearingStatus, span_s: int | None) -> Trend | None:
    """Return the last `span_s`, or all. A replay's ends at its last row, and a live one's now."""
    if status.last_row_ns is None:
        return None
    key = status.key
    last_ns = max(status.last_row_ns, time.time_ns() if key.source == LIVE else 0)
    first_ns = last_ns - span_s * NS if span_s else _first_row_ns(store, key, last_ns)
    first_ns = min(first_ns, last_ns - _SHORTEST_S * NS)
    step_s = math.ceil((last_ns - first_ns) / NS / _POINTS)
    places = [place for place in _PLACES if place[0] <= 2 * step_s]
    step_s = math.ceil(step_s / places[0][0]) * places[0][0]

    # Rollups lag, so the finer rows carry on from each one's last, unfinished step.
    rows: dict[int, dict[str, Any]] = {}
    for _, measurements in places:
        since_ns = max(rows, default=first_ns)
        rest = f"AND time >= {since_ns:d} AND time <= {last_ns:d} GROUP BY time({step_s:d}s)"
        for measurement in measurements:
            found = _select(store, key, _MEANS, measurement, f"{rest} fill(none)")
            rows |= {row["time"]: row for row in found}
    return _trend_of(rows, first_ns, last_ns) if rows else None


def read_scoring(store: Store, status: BearingStatus) -> Assessment | None:
    """Return what the model said of the last frame; None if its row has expired."""
    if status.last_row_ns is None:
        return None
    at = f"AND time = {status.last_row_ns:d}"
    row = next((row for place in _FRAMES for row in _select(store, status.key, "*", place, at)), {})
    if not row.get("verdict"):
        return None

    def probabilities(member: str | None = None) -> dict[str, float]:
        prefix = probability_field("", member)
        return {
            name.removeprefix(prefix): value
            for name, value in row.items()
            if name.startswith(prefix) and value is not None and row["verdict"] not in NOT_JUDGED
        }

    return Assessment(
        verdict=row["verdict"],
        reason=row.get("reason") or "",
        probabilities=probabilities(),
        members={member: probabilities(member) for member in MEMBERS},
        scoring_ms=row.get("scoring_ms") or 0.0,
    )


def _select(store: Store, key: Key, fields: str, place: str, rest: str) -> list[dict[str, Any]]:
    where = "WHERE sensor = $sensor AND source = $source"
    return store.query(f"SELECT {fields} FROM {place} {where} {rest}", **key._asdict())


def _first_row_ns(store: Store, key: Key, default_ns: int) -> int:
    """A rollup's time is that of its start, so it counts only where the frames have expired."""
    first_ns = default_ns
    for row_s, measurements in reversed(_PLACES):
        for measurement in measurements:
            field = "frames" if row_s > 1 else "verdict"
            for row in _select(store, key, field, measurement, "LIMIT 1"):
                if row["time"] + row_s * NS <= first_ns:
                    first_ns = row["time"]
    return first_ns


def _trend_of(rows: dict[int, dict[str, Any]], first_ns: int, last_ns: int) -> Trend:
    times_ns = sorted(rows)
    times_s = np.maximum(np.array(times_ns) / NS, first_ns / NS)
    steps_s = np.diff(times_s)
    usual_s = np.median(steps_s) if len(steps_s) else 0
    gaps = np.flatnonzero(steps_s > _GAP_RATIO * usual_s) + 1
    fields = sorted({name for row in rows.values() for name in row if row[name] is not None})
    levels = {
        name.removeprefix("mean_"): np.insert(
            np.array([rows[each].get(name) for each in times_ns], np.float64), gaps, np.nan
        )
        for name in fields
        if name != "time"
    }
    return Trend(first_ns, last_ns, np.insert(times_s, gaps, times_s[gaps]), levels)
