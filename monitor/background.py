"""Runs one of the monitor's chores again and again, on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bearingwatch.errors import BearingwatchError

log = logging.getLogger(__name__)


@contextmanager
def repeating(chore: Callable[[], None], *, name: str, every_s: float) -> Iterator[None]:
    """Call `chore` while the block lasts. A failure is logged once, and it is tried again."""
    stop = threading.Event()

    def run() -> None:
        complaint = ""
        while not stop.is_set():
            try:
                chore()
            except Exception as error:
                if repr(error) != complaint:
                    expected = isinstance(error, BearingwatchError)
                    log.warning("%s: %s", name, error, exc_info=not expected)
                complaint = repr(error)
            else:
                complaint = ""
            stop.wait(every_s)

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
