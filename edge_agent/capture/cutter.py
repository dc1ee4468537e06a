"""Cuts one sensor's samples into frames by count, and keeps their start times near the clock."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_SLEW = 0.03  # of a frame; far more than a crystal drifts, and far too little to collide
MAX_LATE_S = 2.0


class Cut(NamedTuple):
    """A frame's samples, all unbroken. `after_loss` says that some are missing before them."""

    start_s: float
    samples: NDArray[Any]
    after_loss: bool


class Cutter:
    """A block can come late but never early, so the earliest one dates a frame.

    Attributes:
        end_s: When the last frame ended.
    """

    def __init__(self, rate_hz: float, next_length: Callable[[], int]) -> None:
        self.end_s = -math.inf
        self._rate_hz = rate_hz
        self._next_length = next_length
        self._slew_s = 0.0
        self._follows = False
        self._lost = False
        self._parts: list[NDArray[Any]] = []
        self._count = 0
        self._implied_start_s = math.inf

    def lose(self) -> None:
        """Note missing samples. The unfinished frame is dropped, so none spans the gap."""
        self._lost = self._lost or self._follows or self._count > 0
        self._follows = False
        self._parts, self._count, self._implied_start_s = [], 0, math.inf

    def add(self, samples: NDArray[Any], arrived_s: float) -> Iterator[Cut]:
        """Take a block of shape (channels, count), and yield the frames that it completes."""
        expected_s = self.end_s if self._follows else self._implied_start_s
        if arrived_s - (self._count + samples.shape[1]) / self._rate_hz > expected_s + MAX_LATE_S:
            self.lose()
        self._parts.append(samples)
        self._count += samples.shape[1]
        while True:
            implied_s = arrived_s - self._count / self._rate_hz
            self._implied_start_s = min(self._implied_start_s, implied_s)
            if self._count < (length := self._next_length()):
                return
            yield self._cut(length)

    def _cut(self, length: int) -> Cut:
        start_s = max(self._implied_start_s, self.end_s - self._slew_s)
        if self._follows:
            start_s = min(start_s, self.end_s + self._slew_s)
        held = np.concatenate(self._parts, axis=1)
        cut = Cut(start_s, held[:, :length], self._lost)
        self._parts, self._count = [held[:, length:].copy()], self._count - length
        seconds = length / self._rate_hz
        self.end_s, self._slew_s = start_s + seconds, MAX_SLEW * seconds
        self._follows, self._lost, self._implied_start_s = True, False, math.inf
        return cut
