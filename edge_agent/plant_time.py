"""The scorers' time, as an offset from `clock.now_s`. It has no clock: the caller tells it."""

from collections import deque

AGREE_S = 1.0
FIRST_PROOF_S = 1.5
STEP_PROOF_S = 60.0
_DEAD_BAND_S = 0.25  # an ack's way takes time, and right clocks should leave stamps sample-exact
_SLEW = 1e-3  # ten times a poor crystal's drift, and far too slow to reorder frames
_MAX_RIVALS = 8


class PlantTime:
    """Follows the times in acks: small errors slowly, and a large one in a step, once proven.

    An ack that was held up, or one scorer with a wrong clock, moves nothing for as long as
    other acks agree with the present offset.

    Attributes:
        is_known: Whether the scorers have confirmed or corrected the offset.
    """

    def __init__(self) -> None:
        self.is_known = False
        self._offset_s = self._target_s = 0.0
        self._slewed_s: float | None = None
        self._rivals: deque[tuple[float, float]] = deque(maxlen=_MAX_RIVALS)  # offset, first heard

    def offset_s(self, now_s: float) -> float:
        """Return what to add to `now_s`."""
        most_s = 0.0 if self._slewed_s is None else _SLEW * max(now_s - self._slewed_s, 0.0)
        self._offset_s += min(max(self._target_s - self._offset_s, -most_s), most_s)
        self._slewed_s = now_s
        return self._offset_s

    def hear(self, told_s: float, now_s: float, *, stepped_s: float = 0.0) -> bool:
        """Take in a scorer's time; say whether the offset stepped. See `clock.stepped_s`."""
        heard_s = told_s - now_s
        error_s = abs(heard_s - self.offset_s(now_s))
        if error_s <= AGREE_S:
            self._target_s = heard_s if error_s > _DEAD_BAND_S else self._offset_s
            if not self.is_known:  # or a slow clock's first frame could overlap the last run's
                self._offset_s = max(self._offset_s, self._target_s)
            self._rivals.clear()
            self.is_known = True
            return False
        since_s = next((s for rival, s in self._rivals if abs(rival - heard_s) <= AGREE_S), None)
        if since_s is None:
            self._rivals.append((heard_s, now_s))
            return False
        is_seconded = abs(stepped_s - heard_s) <= AGREE_S
        if now_s - since_s < (FIRST_PROOF_S if is_seconded or not self.is_known else STEP_PROOF_S):
            return False
        self._offset_s = self._target_s = heard_s
        self._rivals.clear()
        self.is_known = True
        return True
