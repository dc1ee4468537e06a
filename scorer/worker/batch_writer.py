"""Stores a batch of frame rows, and knows since when the database has not taken any."""

import math
import secrets
import threading
import time
from collections.abc import Sequence

from bearingwatch.register import Register
from bearingwatch.schema import Row, arrival_row
from bearingwatch.store import Fate, Outcome, Store
from scorer.worker.claims import Claims

_FRAMES_PER_ARRIVAL = 100  # InfluxDB documents a limit of 64 kB for a text field
_PROBE_EVERY_S = 1.0


class Arrivals:
    """Makes one scorer's arrival rows, no two at the same time."""

    def __init__(self) -> None:
        self._id, self._time_ns = secrets.token_hex(4), 0
        self._lock = threading.Lock()

    def announce(self, stored: Sequence[Row]) -> Row:
        """Return the row that tells the monitor of these."""
        with self._lock:
            self._time_ns = max(time.time_ns(), self._time_ns + 1)
            return arrival_row(stored, scorer=self._id, time_ns=self._time_ns)


class BatchWriter:
    """Used by one thread.

    Attributes:
        failing_since_s: Monotonic; infinity while the database takes rows.
        failure: Why it last did not.
    """

    def __init__(self, store: Store, arrivals: Arrivals) -> None:
        self.failing_since_s, self.failure = math.inf, ""
        self._store, self._arrivals = store, arrivals
        self._claims = Claims(store)
        self._tried_s = 0.0

    def write(self, rows: Sequence[Row], register: Register | None) -> list[Outcome]:
        """Store rows and announce them. One that the monitor cannot find must be sent again."""
        objections = self._claims.objections(rows, register)
        allowed = [row for row, objection in zip(rows, objections, strict=True) if not objection]
        written = iter(self._store.write(allowed))
        outcomes = [objection or next(written) for objection in objections]
        stored = [row for row, each in zip(rows, outcomes, strict=True) if each.fate is Fate.STORED]
        for first in range(0, len(stored), _FRAMES_PER_ARRIVAL):
            if (told := self._announce(stored[first : first + _FRAMES_PER_ARRIVAL])).reason:
                outcomes = [told if each.fate is Fate.STORED else each for each in outcomes]
                break
        return self._noting(outcomes)

    def probe(self) -> list[Outcome]:
        """Now and then, try a failing database with an arrival of no frames."""
        if self.failing_since_s == math.inf or time.monotonic() < self._tried_s + _PROBE_EVERY_S:
            return []
        return self._noting([self._announce([])])

    def _announce(self, stored: Sequence[Row]) -> Outcome:
        (told,) = self._store.write([self._arrivals.announce(stored)])
        return told if told.fate is Fate.STORED else Outcome(Fate.HELD, told.reason)

    def _noting(self, outcomes: list[Outcome]) -> list[Outcome]:
        self._tried_s = time.monotonic()
        if any(each.fate is not Fate.HELD for each in outcomes):
            self.failing_since_s = math.inf
        elif outcomes:
            self.failure = outcomes[0].reason
            self.failing_since_s = min(self.failing_since_s, self._tried_s)
        return outcomes
