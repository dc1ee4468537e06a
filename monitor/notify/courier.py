"""Empties the outbox: a thread for each destination, so that none waits for another."""

import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from bearingwatch.background import on_threads
from monitor.notify.destinations import DeliveryError, Destination
from monitor.notify.outbox import Outbox

_POLL_S = 0.5
_FIRST_RETRY_S, _LONGEST_RETRY_S = 2.0, 300.0
_TRIES_IN_ORDER = 3
_OVERTAKEN = "Delayed: later messages came before this one. The console has the present state."
_LAST_ANSWER_S = 5.0  # on stopping: a message whose answer is missed would be sent again

log = logging.getLogger(__name__)


def delivering(outbox: Outbox, destinations: Sequence[Destination]) -> AbstractContextManager[None]:
    """Deliver while the block lasts."""

    def deliver(destination: Destination, stop: threading.Event) -> None:
        _Courier(outbox, destination, stop).run()

    jobs = [(each.name, partial(deliver, each)) for each in destinations]
    return on_threads(jobs, grace_s=_LAST_ANSWER_S)


class _Courier:
    """Sends in order, but sets aside a message that is refused while a later one is taken.

    Apprise does not say whether a failure lies with the message or the destination, so it tries.
    """

    def __init__(self, outbox: Outbox, destination: Destination, stop: threading.Event) -> None:
        self._outbox, self._destination, self._stop = outbox, destination, stop
        self._failures = Counter[int]()
        self._aside: dict[int, float] = {}  # when each is next due
        self._sent: set[int] = set()  # but still in the outbox: a full disk must not repeat them
        self._newest_seen = self._newest_sent = 0
        self._due_s, self._retry_s, self._complaint = 0.0, _FIRST_RETRY_S, ""

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                is_busy = self._step()
            except sqlite3.Error as error:
                is_busy = False
                self._complain(error)
            self._stop.wait(0 if is_busy else min(_POLL_S, self._retry_s))

    def _step(self) -> bool:
        """Return whether a message was delivered."""
        numbers = self._outbox.numbers(self._destination.fingerprint)
        queue = [each for each in numbers if each not in self._aside]
        if queue and (time.monotonic() >= self._due_s or queue[-1] > self._newest_seen):
            self._newest_seen = queue[-1]
            if self._send(queue[0]) or self._overtake(*queue):
                self._due_s, self._retry_s = 0.0, _FIRST_RETRY_S
                return True
            self._due_s = time.monotonic() + self._retry_s
            self._retry_s = min(2 * self._retry_s, _LONGEST_RETRY_S)
        elif due := [each for each, due_s in self._aside.items() if time.monotonic() >= due_s]:
            self._aside[due[0]] = time.monotonic() + _LONGEST_RETRY_S
            return self._send(due[0])
        return False

    def _overtake(self, refused: int, *later: int) -> bool:
        if self._failures[refused] < _TRIES_IN_ORDER or not later or self._stop.is_set():
            return False
        if is_sent := self._send(min(later, key=lambda each: self._failures[each])):
            self._aside[refused] = time.monotonic() + _FIRST_RETRY_S
        return is_sent

    def _send(self, number: int) -> bool:
        destination = self._destination
        if number not in self._sent:
            message = self._outbox.message(destination.fingerprint, number)
            if number < self._newest_sent:
                message = replace(message, lines=(_OVERTAKEN, *message.lines))
            try:
                destination.send(message)
            except DeliveryError as error:
                self._failures[number] += 1
                self._complain(error)
                return False
            self._sent.add(number)
            self._newest_sent = max(number, self._newest_sent)
            log.info("sent to %s: %r", destination.name, message.title)
        self._outbox.delivered(destination.fingerprint, number)
        self._sent.remove(number)
        self._aside.pop(number, None)
        del self._failures[number]
        self._complaint = ""
        return True

    def _complain(self, error: Exception) -> None:
        if str(error) != self._complaint and not self._stop.is_set():
            log.warning("%s: %s. Its messages are kept and retried", self._destination.name, error)
        self._complaint = str(error)
