"""Tests wait for a condition, never for a time, so that they hold on a loaded machine."""

import time

_PATIENCE_S = 120


def wait_for(condition):
    """Return the first true value that `condition` gives, or fail."""
    deadline_s = time.monotonic() + _PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline_s, "it never came true"
        time.sleep(0.05)
    return found
