"""Writes `health` rows and the heartbeat, on the wall clock."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from bearingwatch.health import HEARTBEAT
from bearingwatch.schema import Row
from bearingwatch.store import Fate, Store, StoreError
from monitor.background import repeating
from monitor.context import Context
from monitor.series.health import health_row
from monitor.status import Key

_EVERY_S = 10.0


class _HealthWriter:
    """Every bearing's row at a steady pace, and a changed one at once."""

    def __init__(self, context: Context, store: Store) -> None:
        self._fleet, self._store = context.fleet, store
        self._written: dict[Key, object] = {}
        self._due_s = 0.0

    def write(self) -> None:
        if not self._fleet.is_ready:
            return
        is_due, now_ns = time.monotonic() >= self._due_s, time.time_ns()
        statuses = self._fleet.statuses()
        gist: dict[Key, object] = {
            each.key: (each.rank, each.fault, each.state) for each in statuses
        }
        rows = [
            health_row(each, now_ns)
            for each in statuses
            if is_due or gist[each.key] != self._written.get(each.key)
        ]
        if is_due:
            rows.append(
                Row(measurement=HEARTBEAT, tags={}, time_ns=now_ns, fields={"bearings": len(gist)})
            )
        for outcome in self._store.write(rows):
            if outcome.fate is Fate.HELD:
                raise StoreError(outcome.reason)
        self._written = gist
        if is_due:
            self._due_s = time.monotonic() + _EVERY_S


@contextmanager
def writing_series(context: Context) -> Iterator[None]:
    """Write while the block lasts."""
    with (
        Store(context.settings.influx) as store,
        repeating(_HealthWriter(context, store).write, name="health rows", every_s=0.5),
    ):
        yield
