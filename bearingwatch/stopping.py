"""Ctrl-C and SIGTERM as a request, so that a process can finish what it holds and stop in order."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_S = 0.05


class StopRequest:
    """A flag that a signal handler can set. A `threading.Event` could deadlock on its lock."""

    def __init__(self) -> None:
        self._times = 0
        self._since_s = 0.0

    def set(self, *_: object) -> None:
        """Ask to stop."""
        if not self._times:
            self._since_s = time.monotonic()
        self._times += 1

    def is_set(self) -> bool:
        """Say whether a stop was asked for."""
        return self._times > 0

    def is_overdue(self, grace_s: float) -> bool:
        """Say whether a stop was asked for twice, or longer ago than `grace_s`."""
        return self._times > 1 or (self.is_set() and time.monotonic() > self._since_s + grace_s)

    def wait(self, timeout_s: float) -> bool:
        """Sleep until a stop is asked for or the time is up; say whether it was."""
        deadline = time.monotonic() + timeout_s
        while not self.is_set() and time.monotonic() < deadline:
            time.sleep(_POLL_S)
        return self.is_set()


@contextmanager
def stop_request() -> Iterator[StopRequest]:
    """Turn the signals that would end this process into a request, while the block lasts."""
    request = StopRequest()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, request.set) for number in numbers}
    try:
        yield request
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
