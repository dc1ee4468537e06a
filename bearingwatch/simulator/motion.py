"""The two clocks that drive every source: the shaft's angle and plain time."""

import math
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Clock = Literal["turns", "seconds"]


@dataclass(frozen=True, slots=True)
class Motion:
    """Both clocks at each sample of a stretch of signal, and at the sample after it."""

    turns: NDArray[np.float64]
    seconds: NDArray[np.float64]

    @property
    def count(self) -> int:
        """The number of samples."""
        return len(self.turns) - 1

    def on(self, clock: Clock) -> NDArray[np.float64]:
        """Return one clock's readings."""
        return self.turns if clock == "turns" else self.seconds


class Source(Protocol):
    """Something that shakes the machine. Successive stretches join without a seam."""

    def render(self, motion: Motion) -> NDArray[np.float32]:
        """Return the next `motion.count` samples."""


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw a number whose logarithm is uniform."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def amplitude(level_db: float) -> float:
    """Turn decibels into a factor on amplitude."""
    return float(10 ** (level_db / 20))
