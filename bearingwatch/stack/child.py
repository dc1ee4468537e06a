"""A child process that logs to a file and does not outlive its parent."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import ENV_PREFIX
from bearingwatch.stopping import StopRequest

_PR_SET_PDEATHSIG = 1
_START_TIMEOUT_S = 120.0
_WATCH_INTERVAL_S = 1.0
_MAX_LOG_BYTES = 10 * 2**20
# These would override the settings files that the children are given.
_HIDDEN_VARIABLES = (ENV_PREFIX, "INFLUXDB_")

logger = logging.getLogger(__name__)


class PortTakenError(BearingwatchError):
    """A server found its port in use."""


class Child:
    """A program that can be started, stopped and started again.

    Args:
        name: What messages call it.
        command: The program and its arguments.
        log: Where its output goes.
        ready_text: What it logs once it is at work. Its own word is taken rather than an open
            port, which might be another program's.
        options: More arguments for `subprocess.Popen`.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        log: Path,
        ready_text: str = "",
        **options: Any,  # noqa: ANN401
    ) -> None:
        self.name = name
        self.log = log
        self._command = command
        self._ready_text = ready_text
        self._options = options
        self._log_start = 0
        self._is_ready = False
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """Its process id; None unless it is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def start(self) -> None:
        """Start it and wait until it is ready. On Linux it ends when the calling thread does."""
        self._is_ready = False
        if self.log.exists() and self.log.stat().st_size > _MAX_LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old"))
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_HIDDEN_VARIABLES)}
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(  # noqa: S603
                self._command,
                **{"stdout": log, **self._options},
                stdin=subprocess.DEVNULL,
                stderr=log,
                env=environment,
                umask=0o077,
                start_new_session=True,  # Ctrl-C reaches only the parent, which stops in order
                preexec_fn=_end_with_parent(),  # noqa: PLW1509
            )
        deadline = time.monotonic() + _START_TIMEOUT_S
        while self._ready_text not in self.output():
            if self.pid is None or time.monotonic() > deadline:
                self.stop()
                raise self.failure("did not start")
            time.sleep(0.02)
        self._is_ready = True

    def signal_if_ready(self, number: int) -> bool:
        """Send it a signal and return True, unless it may not have set its handlers yet."""
        process = self._process
        if process is None or not self._is_ready or process.poll() is not None:
            return False
        process.send_signal(number)
        return True

    def ask_to_stop(self) -> None:
        """Send it SIGTERM."""
        if self._process:
            self._process.terminate()

    def stop(self, *, grace_s: float = 20.0) -> None:
        """Ask it to stop, and kill it if it has not done so in time."""
        if self._process is None:
            return
        self.ask_to_stop()
        try:
            self._process.wait(grace_s)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def output(self) -> str:
        """Return what it has logged since it last started."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def failure(self, what: str) -> BearingwatchError:
        """Make the error that says what went wrong, with its last words."""
        last_words = "".join(f"\n  {line}" for line in self.output().splitlines()[-5:])
        taken = "address already in use" in last_words.lower()
        kind = PortTakenError if taken else BearingwatchError
        return kind(f"{self.name} {what}. The end of {self.log}:{last_words}")


def keep_running(children: Sequence[Child], *, until: StopRequest) -> None:
    """Start again any child that ends. One that then fails to start raises."""
    while not until.wait(_WATCH_INTERVAL_S):
        for child in children:
            if child.pid is None:
                logger.warning("%s ended: starting it again. See %s", child.name, child.log)
                child.start()


def bearingwatch_command(*arguments: str | Path) -> list[str | Path]:
    """Return the command that runs this installation's `bearingwatch`."""
    # -P: a folder named `scorer` in the working directory must not be imported.
    return [sys.executable, "-P", "-m", "bearingwatch", *arguments]


def _end_with_parent() -> Callable[[], object] | None:
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl  # looked up here: the forked child must take no locks
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
