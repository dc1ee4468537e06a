"""What a scored frame looks like in InfluxDB. `docs/database.md` is the reference."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from bearingwatch.assessment import Assessment
from bearingwatch.frame import Flags, Frame

SCHEMA_VERSION = 1
FRAME = "frame"
ARRIVAL = "arrival"

RECENT = "recent"
"""The default retention policy, whose rows expire."""
HISTORY = "history"
"""The retention policy whose rows stay."""

LIVE = "live"
REPLAY = "replay"

FieldValue = float | int | str


@dataclass(frozen=True, kw_only=True, slots=True)
class Row:
    """One row. Another with the same measurement, tags and time overwrites it."""

    measurement: str
    tags: dict[str, str]
    time_ns: int
    fields: dict[str, FieldValue]


def in_history(measurement: str) -> str:
    """Name a measurement of the lasting retention policy, for a query's FROM."""
    return f'"{HISTORY}".{measurement}'


def probability_field(class_name: str, member: str | None = None) -> str:
    """Name the field of a class's probability: the ensemble's, or one member's."""
    return f"{member}_p_{class_name}" if member else f"p_{class_name}"


def frame_row(
    frame: Frame, assessment: Assessment, *, agent: str, model_id: str, register_version: str
) -> Row:
    """Make a frame's row. Tags and time come from the frame alone, so a resend adds no row."""
    numbers = {
        **assessment.indicators,
        "rate_hz": frame.rate_hz,
        "seconds": frame.seconds,
        "scoring_ms": assessment.scoring_ms,
    }
    if assessment.rpm is not None:
        numbers["rpm"] = assessment.rpm
    for member, probabilities in ((None, assessment.probabilities), *assessment.members.items()):
        for class_name, probability in probabilities.items():
            numbers[probability_field(class_name, member)] = probability
    return Row(
        measurement=FRAME,
        tags={"sensor": frame.sensor, "source": REPLAY if frame.flags & Flags.REPLAY else LIVE},
        time_ns=frame.start_ns,
        fields={
            # The first value fixes a field's type, so a stray int would block later floats.
            **{name: float(value) for name, value in numbers.items()},
            "verdict": assessment.verdict,
            "reason": assessment.reason,
            "unit": frame.unit.value,
            "agent": agent,
            "boot_id": str(frame.boot_id),  # as a number, JSON readers would round it
            "sequence": int(frame.sequence),
            "flags": int(frame.flags),
            "model_id": model_id,
            "register_version": register_version,
            "schema_version": SCHEMA_VERSION,
        },
    )


def arrival_row(stored: Sequence[Row], *, scorer: str, time_ns: int) -> Row:
    """Announce frame rows at the time they were stored, so that a reader finds late ones too."""
    frames = [(row.tags["sensor"], row.tags["source"], row.time_ns) for row in stored]
    fields: dict[str, FieldValue] = {
        "count": len(frames),
        "frames": json.dumps(frames, separators=(",", ":")),
        "scoring_ms": math.fsum(float(row.fields.get("scoring_ms", 0)) for row in stored),
    }
    if lags_s := [
        (time_ns - row.time_ns) / 1e9 - float(row.fields.get("seconds", 0))
        for row in stored
        if row.tags["source"] == LIVE
    ]:
        fields["lag_s"] = max(lags_s)
    return Row(measurement=ARRIVAL, tags={"scorer": scorer}, time_ns=time_ns, fields=fields)


def arrived_frames(frames: str) -> list[tuple[str, str, int]]:
    """Return the sensor, source and time of each frame in an arrival row's `frames`."""
    return [(sensor, source, time_ns) for sensor, source, time_ns in json.loads(frames)]
