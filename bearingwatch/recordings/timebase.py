"""The sample rate that a column of timestamps implies."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.series import BLOCK, MIN_SAMPLES, Numbers, Series

# A clock with no unit that gives less is counting milliseconds or samples, not seconds.
MIN_PLAUSIBLE_RATE_HZ = 500
MIN_RISES = 3
SECONDS_A_DAY = 86_400
GAP_PERIODS = 1.5  # rounding alone lengthens a step by less than one period

Place = Callable[[int], str]


def runs_like_a_clock(values: Series) -> bool:
    """Whether values run one way, as times and counts do. Vibration falls as often as it rises."""
    rises = falls = 0
    for start, block in values.blocks(overlap=1):
        rises += int(np.count_nonzero(block[1:] > block[:-1]))
        falls += int(np.count_nonzero(block[1:] < block[:-1]))
        if 20 * min(rises, falls) > min(values.length, 5 * BLOCK + start):
            return False
    fewest = 1 if values.length >= MIN_SAMPLES else MIN_RISES
    return max(rises, falls) >= fewest and max(rises, falls) > 20 * min(rises, falls)


def past_midnight(times_of_day_s: Iterable[Numbers]) -> Iterator[Numbers]:
    """Yield blocks of times that count on where the clock starts a new day."""
    before, days = 0.0, 0
    for block in times_of_day_s:
        midnights = days + np.cumsum(np.diff(block, prepend=before) < -SECONDS_A_DAY / 2)
        yield block + midnights * SECONDS_A_DAY
        before, days = block[-1], midnights[-1]


def rate_from_interval(seconds: float) -> float:
    """Return the rate behind a time step that may have only six digits, such as 8.33333e-05."""
    half_digit = 0.5 * 10.0 ** (math.floor(math.log10(seconds)) - 5)
    return _roundest(1 / seconds, relative_doubt=half_digit / seconds)


def rate_from_times(times: Series, place: Place) -> float | None:
    """Return samples for each unit of time; None where the times do not advance.

    Args:
        times: One for each sample, perhaps rounded so coarsely that they repeat.
        place: Names a sample in a message, such as "line 12".
    """
    # A line through the moments at which the clock ticks is free of the rounding's bias.
    moments = [_moments(ticks, elapsed) for ticks, elapsed, _ in _ticks(times, place)]
    counts, mean_ticks, mean_times, squares, products = np.reshape(moments, (-1, 5)).T
    if (count := counts.sum()) < MIN_RISES:
        return None
    mid_tick, mid_time = counts @ mean_ticks / count, counts @ mean_times / count
    apart = mean_ticks - mid_tick
    period = (products + counts * apart * (mean_times - mid_time)).sum()
    period /= (squares + counts * apart**2).sum()
    offset = mid_time - period * mid_tick

    misfit, span = 0.0, 0.0
    # A tick is judged by its neighbours, so each block's last one waits for the next block.
    edges, jumps = np.zeros(1), np.zeros(0)
    end = np.array([times.length], float)
    for ticks, elapsed, steps in chain(_ticks(times, place), [(end, end[:0], end)]):
        edges, jumps = np.concatenate([edges[-2:], ticks]), np.concatenate([jumps[-1:], steps])
        repeats = np.diff(edges)
        excess = jumps[:-1] - period * np.maximum(repeats[:-1], repeats[1:])
        if excess.size and excess.max() > GAP_PERIODS * period:
            raise BearingwatchError(
                f"there is a gap in time before {place(int(edges[excess.argmax() + 1]))}. Samples "
                "must be evenly spaced: save each unbroken stretch as a file of its own"
            )
        if elapsed.size:
            residuals = elapsed - (offset + period * ticks)
            misfit, span = misfit + residuals @ residuals, elapsed[-1]
    doubt = math.sqrt(misfit / count) / span
    return _roundest(float(1 / period), relative_doubt=max(float(doubt), 1e-9))


def _ticks(times: Series, place: Place) -> Iterator[tuple[Numbers, Numbers, Numbers]]:
    """Yield, by blocks, the samples at which the clock ticks, the time since 0, and the step."""
    origin = times.part(0, 1)
    for start, block in times.blocks(overlap=1):
        if not (finite := np.isfinite(block)).all():
            raise BearingwatchError(f"{place(start + int(finite.argmin()))} has no readable time")
        elapsed = block - origin
        steps = np.diff(elapsed)
        if (back := steps < 0).any():
            where = place(start + int(back.argmax()) + 1)
            raise BearingwatchError(f"time runs backwards at {where}")
        if (moved := np.flatnonzero(steps > 0)).size:
            yield (moved + (start + 1)).astype(np.float64), elapsed[1:][moved], steps[moved]


def _moments(ticks: Numbers, elapsed: Numbers) -> tuple[float, ...]:
    mean_tick, mean_time = float(ticks.mean()), float(elapsed.mean())
    apart = ticks - mean_tick
    return (
        len(ticks),
        mean_tick,
        mean_time,
        float(apart @ apart),
        float(apart @ (elapsed - mean_time)),
    )


def _roundest(rate: float, *, relative_doubt: float) -> float:
    candidates = (float(f"{rate:.{digits}e}") for digits in range(12))
    return next(each for each in candidates if abs(each - rate) <= rate * relative_doubt)
