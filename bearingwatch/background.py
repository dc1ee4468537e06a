"""Work on threads of its own, for as long as a block lasts."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from bearingwatch.errors import BearingwatchError

log = logging.getLogger(__name__)


Job = Callable[[threading.Event], None]
"""Works until the event is set."""


@contextmanager
def on_threads(jobs: Iterable[tuple[str, Job]], *, grace_s: float | None = None) -> Iterator[None]:
    """Run named jobs. At the end, wait up to `grace_s` for them all; None waits for ever."""
    stop = threading.Event()
    # As daemons, so that a hung one cannot keep the process from ending.
    threads = [
        threading.Thread(target=job, args=(stop,), name=name, daemon=True) for name, job in jobs
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        stopped_s = time.monotonic()
        for thread in threads:
            thread.join(None if grace_s is None else stopped_s + grace_s - time.monotonic())


def repeating(
    chore: Callable[[], None], *, name: str, every_s: float
) -> AbstractContextManager[None]:
    """Call `chore` while the block lasts. A failure is logged once, and it is tried again."""

    def run(stop: threading.Event) -> None:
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

    return on_threads([(name, run)])
