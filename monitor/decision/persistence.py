"""From the signs of single frames to a level that holds."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.decision.forecast import Trend
from monitor.decision.signs import Sign
from monitor.status import Level

_QUIET_S, _LONGEST_QUIET_S, _QUIET_FRAMES = 600.0, 86_400.0, 60


class Memory(NamedTuple):
    """A share of recent frames. Both running time and a number of frames must pass to fill it."""

    seconds: float
    most_per_frame: float
    raises_at: float

    def after(self, share: float, running_s: float, *, seen: bool) -> float:
        """Return the share after one more frame."""
        weight = min(-math.expm1(-running_s / self.seconds), self.most_per_frame)
        return share + weight * (seen - share)


QUICK = Memory(seconds=10, most_per_frame=0.35, raises_at=0.7)  # 13 s and 3 frames in a row
SLOW = Memory(seconds=300, most_per_frame=0.03, raises_at=0.3)  # 107 s and 12 frames in a row


@dataclass(slots=True)
class Watch:
    """One fault on one bearing. Damage does not heal, so a level falls only by clearing.

    Attributes:
        raised_in: `Band.began_ns` of the speed at which the level last rose.
    """

    level: Level = Level.OK
    evidence: str = ""
    quick: float = 0.0
    slow: float = 0.0
    quick_severe: float = 0.0
    slow_severe: float = 0.0
    quiet_s: float = 0.0
    quiet_frames: int = 0
    clearings: int = 0
    raised_in: int | None = None
    trend: Trend = field(default_factory=Trend)

    @property
    def suspicion(self) -> float:
        """How near the next level is, from 0 to 1."""
        shares = (self.quick_severe, self.slow_severe) if self.level else (self.quick, self.slow)
        return min(max(shares[0] / QUICK.raises_at, shares[1] / SLOW.raises_at), 1)

    def step(self, sign: Sign | None, running_s: float, band_ns: int) -> None:
        """Take in a judged frame, with or without a sign of this fault."""
        sure = sign is not None and sign.sure
        severe = sign is not None and sign.to_alarm_db is not None and sign.to_alarm_db <= 0
        self.quick = QUICK.after(self.quick, running_s, seen=sure)
        self.slow = SLOW.after(self.slow, running_s, seen=sign is not None)
        self.quick_severe = QUICK.after(self.quick_severe, running_s, seen=sure and severe)
        self.slow_severe = SLOW.after(self.slow_severe, running_s, seen=severe)
        if sign and self.level < Level.ALARM and self.suspicion >= 1:
            # A fault that is mostly severe from the start is told once, not twice.
            mostly_severe = self.quick_severe + self.slow_severe > (self.quick + self.slow) / 2
            self.level = Level.ALARM if self.level or mostly_severe else Level.WARNING
            self.raised_in = band_ns
        if not self.level:
            return
        if sign:
            self.evidence = sign.evidence
        self.trend.add(sign.to_alarm_db if sign else None, running_s)
        self._clear_if_quiet(running_s, is_same_speed=self.raised_in in (None, band_ns))

    def _clear_if_quiet(self, running_s: float, *, is_same_speed: bool) -> None:
        if self.quick > 0.5 or self.slow > 0.1:
            self.quiet_s, self.quiet_frames = 0.0, 0
            return
        # What has come back before must stay away longer.
        needed_s = min(_QUIET_S * 6 ** min(self.clearings, 3), _LONGEST_QUIET_S)
        # Another speed may only hide the fault, so there it takes the longest time.
        self.quiet_s += running_s if is_same_speed else running_s * needed_s / _LONGEST_QUIET_S
        self.quiet_frames += 1
        if self.quiet_s >= needed_s and self.quiet_frames >= _QUIET_FRAMES:
            self.level, self.trend = Level.OK, Trend()
            self.clearings += 1
