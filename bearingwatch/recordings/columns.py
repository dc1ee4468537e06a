"""Sorts named series of numbers into clocks, speeds and vibration, for any tabular format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import labels
from bearingwatch.recordings.contents import Channel, Contents, Samples
from bearingwatch.recordings.series import Numbers, Series
from bearingwatch.recordings.timebase import rate_from_times, runs_like_a_clock
from bearingwatch.units import Unit

# A clock with no unit that gives less is counting milliseconds or samples, not seconds.
MIN_PLAUSIBLE_RATE_HZ = 500
STEADY_SPEED_SPREAD = 0.03
MOST_SPEEDS = 200_000


@dataclass(frozen=True, kw_only=True, slots=True)
class Column:
    """A series of numbers, NaN where one could not be read.

    Attributes:
        name: What users choose it by.
        label: The part of the name that may tell its role and unit.
        rate_hz: What the file states beside it, as are `rpm` and `unit_label`.
    """

    name: str
    label: str
    values: Series
    rate_hz: float | None = None
    rpm: float | None = None
    unit_label: str = ""


def contents_of(
    columns: Sequence[Column], place: Callable[[int], str], warnings: tuple[str, ...] = ()
) -> Contents:
    """Return the vibration among `columns`. `place` names a sample in a message."""
    clocks, speeds, vibration = [], [], []
    for column in columns:
        if labels.names_speed(column.label):
            speeds.append(column)
        elif labels.names_time(column.label) or runs_like_a_clock(column.values):
            clocks.append(column)
        elif not labels.names_counter(column.label):
            vibration.append(column)
    channels, signals = [], []
    for length in dict.fromkeys(column.values.length for column in vibration):
        try:
            rate_hz, flaw = _clock_rate(_of_length(clocks, length), place), ""
        except BearingwatchError as error:
            rate_hz, flaw = None, str(error)
        rpm = _steady_rpm(_of_length(speeds, length))
        for column in _of_length(vibration, length):
            signals.append(column)
            channels.append(
                Channel(
                    name=column.name,
                    sample_count=length,
                    rate_hz=column.rate_hz or rate_hz,
                    unit=_unit(column)[0],
                    rpm=rpm if column.rpm is None else column.rpm,
                    flaw=flaw or _flaw(column, place),
                )
            )
    return Contents(channels=channels, read_blocks=partial(_blocks, signals), warnings=warnings)


def _blocks(signals: Sequence[Column], indices: Sequence[int], length: int) -> Iterator[Samples]:
    chosen = [signals[index] for index in indices]
    scales = [_unit(column)[1] for column in chosen]
    for start in range(0, chosen[0].values.length, length):
        parts = (column.values.part(start, start + length) for column in chosen)
        yield np.stack(list(map(_samples, parts, scales)))


def _of_length(columns: Sequence[Column], length: int) -> list[Column]:
    return [column for column in columns if column.values.length == length]


def _clock_rate(clocks: Sequence[Column], place: Callable[[int], str]) -> float | None:
    for clock in sorted(clocks, key=lambda column: not labels.names_time(column.label)):
        if (rate := rate_from_times(clock.values, place)) is None:
            continue
        if seconds := labels.SECONDS_IN.get(labels.last_word(clock.label)):
            return round(rate / seconds, 6)
        if rate >= MIN_PLAUSIBLE_RATE_HZ:
            return rate
    return None


def _steady_rpm(speeds: Sequence[Column]) -> float | None:
    if len(speeds) != 1:
        return None
    step = 1 + speeds[0].values.length // MOST_SPEEDS
    spread = np.concatenate([block[::step].copy() for _, block in speeds[0].values.blocks()])
    low, middle, high = np.percentile(spread, [1, 50, 99])
    return float(middle) if middle > 0 and high - low <= STEADY_SPEED_SPREAD * middle else None


def _unit_word(column: Column) -> str:
    own = labels.last_word(column.label)
    return own if own and labels.is_unit(own) else labels.last_word(column.unit_label)


def _unit(column: Column) -> tuple[Unit, float]:
    return labels.ACCELERATION_UNITS.get(_unit_word(column), (Unit.UNKNOWN, 1.0))


def _samples(values: Numbers, scale: float) -> Samples:
    with np.errstate(over="ignore"):
        return (values * scale).astype(np.float32)


def _flaw(column: Column, place: Callable[[int], str]) -> str:
    if _unit_word(column) in labels.NOT_ACCELERATION:
        return f"{column.name!r} is a velocity or a displacement, and scoring needs acceleration"
    first, count, scale = 0, 0, _unit(column)[1]
    for start, block in column.values.blocks():
        if (bad := np.flatnonzero(~np.isfinite(_samples(block, scale)))).size:
            first, count = first if count else start + int(bad[0]), count + bad.size
    if count:
        return (
            f"{column.name!r} is blank, NaN or not a number at {place(first)}"
            f"{f' and {count - 1} more' if count > 1 else ''}. "
            "Missing samples are not made up: keep an unbroken stretch"
        )
    return ""
