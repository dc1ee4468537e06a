"""The story of one simulated sensor: its machine, its speed, and when its fault comes."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import CLASSES, NORMAL
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import MAX_RPM
from bearingwatch.simulator.machine import SimulatedMachine


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A simulated sensor. Every field is a JSON type.

    Attributes:
        rpm_end: With it, the speed goes from `rpm` to this in `ramp_s`, back, and so on.
        onset_s: When the fault begins. It then grows to `severity` (0 to 1) in `growth_s`.
    """

    sensor: str
    seed: int = 0
    fault: str = NORMAL
    rpm: float = 1797.0
    rpm_end: float | None = None
    ramp_s: float = 30.0
    onset_s: float = 0.0
    growth_s: float = 0.0
    severity: float = 1.0
    bearing: str = "6205"
    rate_hz: float = 12000.0

    def __post_init__(self) -> None:
        checks = {
            f"fault is one of {', '.join(CLASSES)}": self.fault in CLASSES,
            "seed is 0 or more": self.seed >= 0,
            f"speed is from 0 to {MAX_RPM:g} rpm": all(
                0 <= rpm <= MAX_RPM for rpm in (self.rpm, self.rpm_end or 0)
            ),
            "ramp lasts more than 0 s": self.ramp_s > 0,
            "onset and growth are 0 s or more": self.onset_s >= 0 and self.growth_s >= 0,
            "severity is from 0 to 1": 0 <= self.severity <= 1,
            "sample rate is from 2,000 to 200,000 Hz": 2000 <= self.rate_hz <= 200_000,
        }
        for rule, holds in checks.items():
            if not holds:
                raise BearingwatchError(f"simulated sensor {self.sensor!r}: the {rule}")

    def rpm_at(self, elapsed_s: float) -> float:
        """Return the speed at a moment."""
        if self.rpm_end is None:
            return self.rpm
        return self.rpm_end + (self.rpm - self.rpm_end) * abs(elapsed_s / self.ramp_s % 2 - 1)

    def severity_at(self, elapsed_s: float) -> float:
        """Return the fault's severity at a moment."""
        age_s = elapsed_s - self.onset_s
        if age_s < 0:
            return 0.0
        return self.severity * (1.0 if age_s >= self.growth_s else age_s / self.growth_s)

    def frames(self, seconds: float = 1.0) -> Iterator[tuple[NDArray[np.float32], float]]:
        """Yield frames in g without end, each with its mean speed in rpm."""
        count = round(seconds * self.rate_hz)
        machine = SimulatedMachine(
            seed=self.seed,
            orders=parse_bearing(self.bearing),
            rpm=max(self.rpm, self.rpm_end or 0, 1),
            rate_hz=self.rate_hz,
            count=count,
            fault=self.fault,
        )
        for start_s in itertools.count(0, count / self.rate_hz):
            rpm, rpm_end = self.rpm_at(start_s), self.rpm_at(start_s + count / self.rate_hz)
            yield machine.run(rpm, rpm_end, self.severity_at(start_s)), (rpm + rpm_end) / 2
