"""Trains of impacts that repeat nearly, but never exactly.

After McFadden and Smith's model of a point defect, with the random slip of Antoni and Randall.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bearingwatch.simulator.motion import Clock, Motion

Strength = Callable[[NDArray[np.float64], NDArray[np.int64]], NDArray[np.float64]]
_SPLINTERS = 12


def even(when: NDArray[np.float64], _number: NDArray[np.int64]) -> NDArray[np.float64]:
    """Give every impact the same strength."""
    return np.ones_like(when)


@dataclass(kw_only=True)
class Impacts:
    """Impacts with a long-run power of `gain` squared.

    Attributes:
        rate: Impacts for each unit of `clock`.
        strength: Of each impact, from when it comes and its running number.
        slip: Spread of the intervals, as a share of one. It adds up, as a cage's slip does.
        jitter: Spread of each impact about its due time, as a share of the interval.
        scatter: Spread of the logarithm of the strengths.
        width: Share of the interval that one impact lasts: 0 for a pit, more for a rough spall.
    """

    rng: np.random.Generator
    rate: float
    gain: float = 1.0
    clock: Clock = "turns"
    strength: Strength = even
    slip: float = 0.0
    jitter: float = 0.0
    scatter: float = 0.1
    width: float = 0.0
    _due: float = field(init=False)
    _number: int = field(init=False, default=0)
    _mean_square: float = field(init=False)

    def __post_init__(self) -> None:
        self._due = self.rng.random() / self.rate
        numbers = np.arange(1500)
        typical = np.mean(self.strength(numbers / self.rate, numbers) ** 2)
        self._mean_square = max(float(typical), 1e-6) * math.exp(2 * self.scatter**2)

    def render(self, motion: Motion) -> NDArray[np.float32]:
        """Return the force at each sample."""
        clock, rng, count = motion.on(self.clock), self.rng, motion.count
        force = np.zeros(count + 1, np.float32)
        if clock[-1] <= self._due:
            return force[:count]
        expected = (clock[-1] - clock[0]) * self.rate
        intervals = np.exp(rng.normal(-(self.slip**2) / 2, self.slip, int(2 * expected) + 16))
        due = self._due + (np.cumsum(intervals) - intervals[0]) / self.rate
        inside = min(int(np.searchsorted(due, clock[-1])), len(due) - 1)
        self._due, when = float(due[inside]), due[:inside]
        sizes = self.strength(when, self._number + np.arange(inside))
        self._number += inside

        sizes = sizes * np.exp(rng.normal(0, self.scatter, inside))
        sizes *= self.gain * math.sqrt(count / expected / self._mean_square)
        when = when + rng.normal(0, self.jitter / self.rate, inside)
        if self.width:
            shape = (inside, _SPLINTERS)
            when = (when[:, None] + rng.random(shape) * self.width / self.rate).ravel()
            sizes = (sizes[:, None] * rng.normal(0, _SPLINTERS**-0.5, shape)).ravel()

        position = np.interp(when, clock, np.arange(count + 1), left=-1, right=-1)
        audible = (position >= 0) & (position < count)
        index, late = np.divmod(position[audible], 1)
        # Shared between two samples at constant power, so timing is finer than the sample rate.
        for offset, share in enumerate((1 - late, late)):
            part = (sizes[audible] * np.sqrt(share)).astype(np.float32)
            np.add.at(force, index.astype(np.intp) + offset, part)
        return force[:count]
