"""What a series of numbers is for, by its name and by how it runs."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bearingwatch.recordings import labels
from bearingwatch.recordings.series import BLOCK, Series
from bearingwatch.recordings.timebase import runs_like_a_clock


@dataclass(frozen=True, kw_only=True, slots=True)
class Column:
    """A series of numbers, NaN where one could not be read.

    Attributes:
        name: What users choose it by.
        label: The part of the name that may tell its role and unit.
        group: Its struct or the like. A clock serves the groups that start with its own.
        rate_hz: What the file states beside it, as are `rpm` and `unit_label`.
        quantity: What the format says it is, where that is not acceleration.
    """

    name: str
    label: str
    values: Series
    group: str = ""
    rate_hz: float | None = None
    rpm: float | None = None
    unit_label: str = ""
    quantity: str = ""


class Role(StrEnum):
    """In words that follow "it is"."""

    SIGNAL = "a signal"
    TIME = "a time"
    CLOCK = "a time or a count"
    OTHER = "a counter or a trend"
    SPEED = "a speed"
    RATE = "a sample rate"
    FREQUENCY = "a frequency"


def role_of(column: Column) -> Role:
    """Tell signals from what stands beside them."""
    label = column.label
    if column.quantity:
        return Role.SIGNAL
    if column.values.is_time or labels.names_time(label):
        return Role.TIME
    if labels.names_speed(label) or labels.words(column.unit_label) == ["rpm"]:
        return Role.SPEED
    if labels.names_rate(label):
        return Role.RATE
    if runs_like_a_clock(column.values):
        return _role_of_ramp(column)
    return Role.OTHER if labels.names_counter(label) or _wraps(column.values) else Role.SIGNAL


def seconds_in(clock: Column) -> float | None:
    """Return the seconds in one unit of a clock; None where it does not say."""
    if clock.values.is_time:
        return 1.0
    own = labels.SECONDS_IN.get(labels.last_word(clock.label))
    return own or labels.SECONDS_IN.get(labels.last_word(clock.unit_label))


def _role_of_ramp(column: Column) -> Role:
    if labels.names_frequency(column.label) or labels.names_frequency(column.unit_label):
        return Role.FREQUENCY
    if _wraps(column.values):
        return Role.OTHER
    # A column of a table may have no name, and one of a matrix has only the matrix's.
    may_be_time = not column.label or column.group.endswith("[") or labels.hints_time(column.label)
    # A temperature climbs too, but not with every sample.
    start = column.values.part(0, BLOCK)
    climbs = np.mean(start[1:] > start[:-1]) > 0.9
    return Role.CLOCK if may_be_time or seconds_in(column) or climbs else Role.OTHER


def _wraps(values: Series) -> bool:
    """Whether values count up by one and start again, always by the same step back."""
    ones, falls = 0, set[float]()
    for _, block in values.blocks(overlap=1):
        with np.errstate(invalid="ignore"):
            steps = np.diff(block)
        falls.update(np.unique(steps[steps < 0])[:2].tolist())
        ones += int(np.count_nonzero(steps == 1))
        if len(falls) > 1 or not ones:
            return False
    return bool(falls) and 3 * ones > 2 * values.length
