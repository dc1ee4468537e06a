"""Following the register as it is edited, without ever using a file that is half saved."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.register import Register, read_register

SETTLE_SECONDS = 0.2
# A save over a network can stall, and a file that is cut short can still be a valid one.
MAY_BE_CUT_SECONDS = 5.0

logger = logging.getLogger(__name__)


class RegisterWatcher:
    """Follows a register as it is edited, and keeps the last good version."""

    def __init__(self, path: Path | str, *, clock: Callable[[], float] = time.monotonic) -> None:
        self._path = Path(path)
        self._clock = clock
        self._register = Register()
        self._seen = self._signature()
        self._seen_at = clock()
        # How long the file must have stood still before it is read; None once it has been.
        self._wait_s: float | None = None
        if self._seen:
            self._load(still_s=0)

    def current(self) -> Register:
        """Return the register. It costs one `stat`, unless the file has changed."""
        if (signature := self._signature()) != self._seen:
            self._seen, self._seen_at = signature, self._clock()
            self._wait_s = SETTLE_SECONDS if self._register else 0
        if self._wait_s is not None and (still_s := self._clock() - self._seen_at) >= self._wait_s:
            self._wait_s = None
            self._load(still_s)
        return self._register

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _load(self, still_s: float) -> None:
        try:
            register = read_register(self._path)
            must_wait = still_s < MAY_BE_CUT_SECONDS and self._may_be_cut(register)
        except BearingwatchError as error:
            kept = "The last good version stays" if self._register else "No sensor is registered"
            logger.error("%s. %s", error, kept)  # noqa: TRY400
            return
        if must_wait:
            self._wait_s = MAY_BE_CUT_SECONDS
        elif not self._register or self._signature() == self._seen:  # else saved as it was read
            self._register = register
            logger.info("%s: %d sensors, version %s", self._path, len(register), register.version)

    def _may_be_cut(self, register: Register) -> bool:
        """Whether it lacks a sensor of the version in use, or stops in the middle of a line."""
        if not self._register:
            return False
        with reading(self._path):
            ends_a_line = self._path.read_bytes().endswith((b"\n", b"\r"))
        return not ends_a_line or not all(register.get(each.sensor) for each in self._register)
