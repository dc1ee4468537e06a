"""A frame: a short run of one sensor's samples, with all that is needed to score and store it."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bearingwatch.units import Unit


class SampleFormat(IntEnum):
    """How a sample travels. In memory they are int16, int32 and float32."""

    INT16 = 1
    INT24 = 2
    FLOAT32 = 3


class Flags(IntFlag):
    """What the agent knows to be special about a frame."""

    NONE = 0
    OVERRUN = 1
    CLOCK_UNSYNCED = 2
    REPLAY = 4
    UNDATED = 8
    WRONG_RATE = 16


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class Frame:
    """One frame. `(sensor, boot_id, sequence)` names it.

    Attributes:
        start_ns: Time of the first sample, in nanoseconds since the Unix epoch.
        samples: Shape (channels, count), as digitised. Times `scale`, they are in `unit`.
        rpm: Shaft speed from a tachometer or drive; None where there is none.
    """

    sensor: str
    boot_id: int
    sequence: int
    start_ns: int
    rate_hz: float
    samples: NDArray[Any]
    sample_format: SampleFormat
    scale: float = 1.0
    unit: Unit = Unit.UNKNOWN
    rpm: float | None = None
    flags: Flags = Flags.NONE

    @property
    def seconds(self) -> float:
        """How long the frame lasts."""
        return int(self.samples.shape[-1]) / self.rate_hz

    def signal(self) -> NDArray[np.float32]:
        """Return the samples in `unit`, shape (channels, count)."""
        return np.asarray(np.multiply(self.samples, self.scale, dtype=np.float32))
