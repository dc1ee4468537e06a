"""When something may be said: once it has lasted, and not too often."""

from collections import deque
from collections.abc import Hashable, Mapping

_SINGLES_A_MINUTE = 5
_SUMMARY_EVERY_S = 30.0


class Stopwatch:
    """Times how long each name has stayed in one condition."""

    def __init__(self) -> None:
        self._since: dict[str, tuple[Hashable, float]] = {}

    def lasted_s(self, conditions: Mapping[str, Hashable], now_s: float) -> dict[str, float]:
        """Return the time for each. A name that is left out, or has changed, starts again."""
        before, self._since = self._since, {}
        for name, condition in conditions.items():
            known = before.get(name)
            self._since[name] = known if known and known[0] == condition else (condition, now_s)
        return {name: now_s - since_s for name, (_, since_s) in self._since.items()}


class Allowance:
    """Bounds a storm: a few single messages a minute, and beyond them a summary now and then."""

    def __init__(self) -> None:
        self._singles_s: deque[float] = deque()
        self._next_summary_s = float("-inf")

    def take_singles(self, count: int, now_s: float) -> bool:
        """Return whether this many may go one by one, and if so count them."""
        while self._singles_s and self._singles_s[0] <= now_s - 60:
            self._singles_s.popleft()
        if len(self._singles_s) + count > _SINGLES_A_MINUTE:
            return False
        self._singles_s.extend([now_s] * count)
        return True

    def take_summary(self, now_s: float) -> bool:
        """Return whether a summary may go, and if so count it."""
        if now_s < self._next_summary_s:
            return False
        self._next_summary_s = now_s + _SUMMARY_EVERY_S
        return True
