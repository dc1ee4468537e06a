"""The agent's time: seconds since the Unix epoch that never step."""

import time

_EARLIEST_S = 1_767_225_600  # 2026
_EPOCH_OFFSET_S = time.time() - time.monotonic()


def now_s() -> float:
    """Return the wall time at start-up plus the monotonic time since."""
    return _EPOCH_OFFSET_S + time.monotonic()


def trouble() -> str:
    """Say why this machine's clock is not believable; blank if it is."""
    if time.time() < _EARLIEST_S:
        return "the clock shows a date from before this release: set it, or turn NTP on"
    return ""
