"""Empties the outbox: a thread for each destination, so that none waits for another."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from monitor.notify.destinations import DeliveryError, Destination
from monitor.notify.outbox import Outbox

_POLL_S = 0.5
_FIRST_RETRY_S, _LONGEST_RETRY_S = 2.0, 300.0
_LAST_ANSWER_S = 5.0  # on stopping: a message whose answer is missed would be sent again

log = logging.getLogger(__name__)


@contextmanager
def delivering(outbox: Outbox, destinations: Sequence[Destination]) -> Iterator[None]:
    """Deliver while the block lasts."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=_deliver, args=(outbox, each, stop), name=each.name, daemon=True)
        for each in destinations
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        deadline_s = time.monotonic() + _LAST_ANSWER_S
        for thread in threads:
            thread.join(max(deadline_s - time.monotonic(), 0))


def _deliver(outbox: Outbox, destination: Destination, stop: threading.Event) -> None:
    pause_s, retry_s, complaint, sent = 0.0, _FIRST_RETRY_S, "", None
    while not stop.wait(pause_s):
        try:
            if not (waiting := outbox.oldest(destination.fingerprint)):
                pause_s = _POLL_S
                continue
            number, message = waiting
            if number != sent:  # a full disk must not make it repeat
                destination.send(message)
                sent = number
                log.info("sent to %s: %r", destination.name, message.title)
            outbox.delivered(destination.fingerprint, number)
        except (DeliveryError, sqlite3.Error) as error:
            if str(error) != complaint and not stop.is_set():
                log.warning("%s: %s. Its messages are kept and retried", destination.name, error)
            pause_s, retry_s, complaint = retry_s, min(2 * retry_s, _LONGEST_RETRY_S), str(error)
        else:
            pause_s, retry_s, complaint = 0.0, _FIRST_RETRY_S, ""
