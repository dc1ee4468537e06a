"""Notices an input whose samples do not come at the stated rate."""

import math

WINDOW_S = 10.0
TOLERANCE = 0.02


class RateCheck:
    """Compares the least delay in one window with that in the next, which bursts do not upset.

    Attributes:
        trouble: What is wrong with the rate; blank if nothing is known to be.
    """

    def __init__(self, rate_hz: float) -> None:
        self.trouble = ""
        self._rate_hz = rate_hz
        self.restart()

    def restart(self) -> None:
        """Start afresh, after samples were lost."""
        self._signal_s = 0.0
        self._window_end_s = -math.inf
        self._least_s = self._least_before_s = math.inf

    def add(self, count: int, arrived_s: float) -> None:
        """Note a block of `count` samples."""
        if arrived_s >= self._window_end_s:
            if math.isfinite(self._least_before_s):
                self._judge((self._least_s - self._least_before_s) / WINDOW_S)
            self._least_before_s, self._least_s = self._least_s, math.inf
            self._window_end_s = arrived_s + WINDOW_S
        self._signal_s += count / self._rate_hz
        self._least_s = min(self._least_s, arrived_s - self._signal_s)

    def _judge(self, lag: float) -> None:
        how = "slower" if lag > 0 else "faster"
        self.trouble = (
            f"samples come {how} than {self._rate_hz:g} Hz, so frames are not judged: "
            "check the rate, the format and the number of channels"
            if abs(lag) > TOLERANCE
            else ""
        )
