"""Speed readings from a tachometer or drive: one number a line, in a file or a pipe."""

import os
import stat
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from statistics import median_low

from bearingwatch.errors import BearingwatchError
from bearingwatch.number_text import parse_number
from edge_agent.clock import now_s

_KEPT_READINGS = 1500  # one a poll: the longest frame, and the longest age before it
_POLL_S = 0.09
_TAIL_BYTES = 256
_PIPE_BYTES = 2**16


class Tachometer:
    """One thread polls, and any may ask.

    Attributes:
        problem: Why the last poll gave no reading, if that is known.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._readings: deque[tuple[float, float]] = deque(maxlen=_KEPT_READINGS)
        self._descriptor: int | None = None
        self._seen: tuple[int, ...] = ()
        self._unfinished = b""
        self._polled_s = 0.0

    def poll(self) -> None:
        """Take the newest reading, without waiting."""
        if now_s() < self._polled_s + _POLL_S:
            return
        self._polled_s = now_s()
        try:
            status = self.path.stat()
            read = self._read_file if stat.S_ISREG(status.st_mode) else self._read_stream
            text, age_s = read(status)
            if text.strip():
                line = text.strip().splitlines()[-1].decode(errors="replace")
                # A drive gives a negative speed in reverse.
                self._readings.append((now_s() - age_s, abs(parse_number(line))))
                self.problem = ""
        except OSError as error:
            self.close()
            self.problem = str(error.strerror)
        except BearingwatchError as error:
            self.problem = str(error)

    def during(self, start_s: float, end_s: float, max_age_s: float) -> float | None:
        """Return the middle reading of a span, or else the last before it; None if stale."""
        known = [reading for reading in self._readings.copy() if reading[0] <= end_s]
        if not known or known[-1][0] < end_s - max_age_s:
            return None
        return median_low([value for at_s, value in known if at_s >= start_s] or [known[-1][1]])

    def latest(self, max_age_s: float) -> float | None:
        """Return the newest reading; None if it is stale."""
        at_s, value = self._readings[-1] if self._readings else (0.0, None)
        return value if at_s >= now_s() - max_age_s else None

    def close(self) -> None:
        """Let go of a pipe."""
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor, self._unfinished = None, b""

    def _read_file(self, status: os.stat_result) -> tuple[bytes, float]:
        before, self._seen = self._seen, (status.st_ino, status.st_mtime_ns, status.st_size)
        if before == self._seen:
            return b"", 0.0
        with self.path.open("rb") as file:
            file.seek(max(status.st_size - _TAIL_BYTES, 0))
            text = file.read(_TAIL_BYTES)
        # A change that we saw is fresh whatever the wall clock does. A log's last line may be cut.
        age_s = 0.0 if before else abs(time.time() - status.st_mtime)
        return text.rpartition(b"\n")[0] or text, age_s

    def _read_stream(self, status: os.stat_result) -> tuple[bytes, float]:
        if self._descriptor is None or self._seen != (status.st_ino,):
            self.close()
            self._descriptor = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
            self._seen = (status.st_ino,)
        with suppress(BlockingIOError):
            self._unfinished += os.read(self._descriptor, _PIPE_BYTES)
        lines, _, rest = self._unfinished.replace(b"\r", b"\n").rpartition(b"\n")
        self._unfinished = rest[-_TAIL_BYTES:]
        return lines[-_TAIL_BYTES:], 0.0
