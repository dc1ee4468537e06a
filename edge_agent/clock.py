"""The agent's time: seconds since the Unix epoch that never step."""

import time

_EPOCH_OFFSET_S = time.time() - time.monotonic()


def now_s() -> float:
    """Return the wall time at start-up plus the monotonic time since."""
    return _EPOCH_OFFSET_S + time.monotonic()
