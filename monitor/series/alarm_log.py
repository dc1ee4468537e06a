"""The lasting record of each change of level or fault, and of what people did."""

from collections.abc import Sequence
from pathlib import Path

from bearingwatch.schema import FieldValue, Row
from bearingwatch.store import Store
from monitor.decision.bearing import KEPT_CHANGES
from monitor.events import Event
from monitor.fleet import Fleet
from monitor.series.names import ALARM_LOG
from monitor.series.saving import save
from monitor.state_file import open_state
from monitor.status import Change, Key

_SCHEMA = """CREATE TABLE changes (
    sensor TEXT, source TEXT, time_ns INTEGER, PRIMARY KEY (sensor, source, time_ns)
) WITHOUT ROWID"""


class AlarmLog:
    """A change that late rows undo is marked `withdrawn`: not every InfluxDB can delete a row.

    The file lists the changes written, so that one is withdrawn also across a restart, and so that
    a monitor with a new state folder leaves its forerunner's record alone.
    """

    def __init__(self, fleet: Fleet, store: Store, folder: Path) -> None:
        self._fleet, self._store = fleet, store
        self._file = open_state(folder / "alarm-log.sqlite", _SCHEMA, version=1)
        self._changes: dict[Key, Sequence[Change]] = {}
        self._events: set[Event] = set()

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def write(self) -> None:
        """Bring the log up to date."""
        changed = {
            each.key: each.changes
            for each in self._fleet.statuses()
            if each.changes != self._changes.get(each.key)
        }
        undone = [(*key, time_ns) for key in changed for time_ns in self._undone(key, changed[key])]
        standing = [(key, each) for key, changes in changed.items() for each in changes]
        events = [each for each in self._fleet.events() if each not in self._events]
        with self._file:
            self._file.executemany(
                "INSERT OR IGNORE INTO changes VALUES (?, ?, ?)",
                [(*key, each.time_ns) for key, each in standing],
            )
        rows = [
            *(_row(Key(sensor, source), "change", t, withdrawn=1) for sensor, source, t in undone),
            *(_change_row(key, each) for key, each in standing),
            *map(_event_row, events),
        ]
        save(self._store, rows, for_ever=True)
        with self._file:
            self._file.executemany(
                "DELETE FROM changes WHERE (sensor, source, time_ns) = (?, ?, ?)", undone
            )
        self._changes |= changed
        self._events.update(events)

    def _undone(self, key: Key, changes: Sequence[Change]) -> set[int]:
        # A status holds only the latest changes, and says nothing against those before them.
        since_ns = changes[0].time_ns if len(changes) >= KEPT_CHANGES else 0
        written = self._file.execute(
            "SELECT time_ns FROM changes WHERE (sensor, source) = (?, ?) AND time_ns >= ?",
            (*key, since_ns),
        )
        return {time_ns for (time_ns,) in written} - {each.time_ns for each in changes}


def _change_row(key: Key, change: Change) -> Row:
    what = change.level.name.lower()
    return _row(key, "change", change.time_ns, what=what, fault=change.fault, text=change.reason)


def _event_row(event: Event) -> Row:
    what = event.action.value
    return _row(event.key, "action", event.time_ns, what=what, fault=event.fault, text=event.note)


def _row(key: Key, kind: str, time_ns: int, withdrawn: int = 0, **words: FieldValue) -> Row:
    tags, fields = key._asdict() | {"kind": kind}, words | {"withdrawn": withdrawn}
    return Row(measurement=ALARM_LOG, tags=tags, time_ns=time_ns, fields=fields)
