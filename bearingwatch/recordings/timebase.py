"""The sample rate that a column of timestamps implies."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError

MIN_RISES = 3
GAP_PERIODS = 1.5  # rounding alone lengthens a step by less than one period


def runs_like_a_clock(values: NDArray[np.float64]) -> bool:
    """Whether values climb as times and counts do. Vibration falls as often as it rises."""
    rises = np.count_nonzero(values[1:] > values[:-1])
    falls = np.count_nonzero(values[1:] < values[:-1])
    return bool(rises >= MIN_RISES and rises > 20 * falls)


def rate_from_times(times: NDArray[np.float64], place: Callable[[int], str]) -> float | None:
    """Return samples for each unit of time; None where the times do not advance.

    Args:
        times: One for each sample, perhaps rounded so coarsely that they repeat.
        place: Names a sample in a message, such as "line 12".
    """
    if not (finite := np.isfinite(times)).all():
        raise BearingwatchError(f"{place(int(finite.argmin()))} has no readable time")
    times = times - times[0]
    steps = np.diff(times)
    if (steps < 0).any():
        raise BearingwatchError(f"time runs backwards at {place(int((steps < 0).argmax()) + 1)}")
    ticks = np.flatnonzero(steps) + 1
    if len(ticks) < MIN_RISES:
        return None
    # A line through the moments at which the clock ticks is free of the rounding's bias.
    period, offset = np.polyfit(ticks, times[ticks], 1)
    repeats = np.diff(ticks, prepend=0, append=len(times))
    excess = steps[ticks - 1] - period * np.maximum(repeats[:-1], repeats[1:])
    if excess.max() > GAP_PERIODS * period:
        raise BearingwatchError(
            f"there is a gap in time before {place(int(ticks[excess.argmax()]))}. Samples must "
            "be evenly spaced: save each unbroken stretch as a file of its own"
        )
    doubt = np.std(times[ticks] - (offset + period * ticks)) / times[-1]
    return _roundest(float(1 / period), relative_doubt=max(float(doubt), 1e-9))


def _roundest(rate: float, *, relative_doubt: float) -> float:
    candidates = (float(f"{rate:.{digits}e}") for digits in range(12))
    return next(each for each in candidates if abs(each - rate) <= rate * relative_doubt)
