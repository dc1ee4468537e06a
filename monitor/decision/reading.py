"""A frame's row, as the decision reads it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE, UNSUPPORTED

RMS = "rms"
VELOCITY = "velocity_mm_s"
ORDER_OF = {OUTER_RACE: "bpfo", INNER_RACE: "bpfi", BALL: "bsf"}
_TRACKED = {RMS: "rms", **{fault: f"envelope_{order}" for fault, order in ORDER_OF.items()}}
# InfluxQL, for all that is read here or shown as a bearing's latest.
FIELDS = (
    "verdict, reason, unit, rate_hz, seconds, rpm, speed_confidence, kurtosis, velocity_mm_s, "
    "/^(p|rms|envelope)_/"
)


def level_field(name: str, unit: str) -> str:
    """Return the field that holds one of `Reading.levels_db`."""
    if name == VELOCITY:
        return name
    return f"{_TRACKED[name]}_{'raw' if unit == 'unknown' else 'g'}"


class Reading(NamedTuple):
    """One row.

    Attributes:
        setup: What must be the same for two rows' levels to be compared.
        levels_db: `RMS`, `VELOCITY` and each fault's envelope level, where the row has them.
        rpm: None where it is unknown, or a doubtful estimate.
    """

    time_ns: int
    seconds: float
    verdict: str
    reason: str
    unit: str
    setup: str
    rpm: float | None
    levels_db: dict[str, float]
    numbers: dict[str, float]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Reading":
        """Take what `Store.query` returns."""
        numbers = {
            name: value
            for name, value in row.items()
            if isinstance(value, (float, int)) and name != "time"
        }
        unit = row.get("unit") or "unknown"
        levels_db = {
            name: 20 * math.log10(level)
            for name in (*_TRACKED, VELOCITY)
            if (level := numbers.get(level_field(name, unit), 0)) > 0
        }
        if RMS not in levels_db:  # a fault's level is always judged against it
            levels_db = {name: each for name, each in levels_db.items() if name not in ORDER_OF}
        rpm = numbers.get("rpm", 0) if numbers.get("speed_confidence", 1) >= 0.7 else 0
        return cls(
            time_ns=row["time"],
            seconds=max(numbers.get("seconds", 1.0), 0),
            verdict=row.get("verdict") or UNSUPPORTED,
            reason=row.get("reason") or "",
            unit=unit,
            setup=f"{unit} {numbers.get('rate_hz', 0):.3g} {OUTER_RACE in levels_db}",
            rpm=rpm if rpm > 0 else None,
            levels_db=levels_db,
            numbers=numbers,
        )
