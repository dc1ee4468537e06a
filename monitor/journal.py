"""What must outlive a restart: people's events, checkpoints, and how far the rows were read."""

import json
import logging
from collections.abc import Iterable, Mapping
from itertools import pairwise, starmap
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from bearingwatch.errors import BearingwatchError
from monitor.decision.bearing import Bearing
from monitor.events import Event
from monitor.state_file import open_state
from monitor.status import Key

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE event (number INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE checkpoint (
    sensor TEXT, source TEXT, position_ns INTEGER, body TEXT NOT NULL,
    PRIMARY KEY (sensor, source, position_ns)
);
CREATE TABLE progress (only INTEGER PRIMARY KEY, cursors TEXT NOT NULL, late TEXT NOT NULL)
"""
_OWN = "sensor = ? AND source = ?"
_BEARING, _EVENT = TypeAdapter(Bearing), TypeAdapter(Event)

log = logging.getLogger(__name__)


class Checkpoint(NamedTuple):
    """A bearing with all rows and events up to `position_ns` taken in."""

    position_ns: int
    body: bytes

    @classmethod
    def of(cls, bearing: Bearing) -> "Checkpoint":
        """Freeze it."""
        return cls(bearing.position_ns or 0, _BEARING.dump_json(bearing))

    def bearing(self) -> Bearing:
        """Return a copy to go on from."""
        return _BEARING.validate_json(self.body)


# ruff: noqa: S608
class Journal:
    """`journal.sqlite`. Changes last from `commit`; an event at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal.sqlite"
        self._database = open_state(self._path, _SCHEMA, FORMAT_VERSION)

    @property
    def trouble(self) -> str:
        """Why the changes are only in memory; blank while they are on disk."""
        return self._database.trouble

    def close(self) -> None:
        """Let another monitor have it."""
        self._database.close()

    def events(self) -> list[Event]:
        """Return the whole log, oldest first."""
        bodies = self._database.execute("SELECT body FROM event ORDER BY number")
        try:
            return [_EVENT.validate_json(body) for (body,) in bodies]
        except ValidationError:
            raise BearingwatchError(
                f"the event log in {self._path} is damaged. Restore the file from a backup"
            ) from None

    def append(self, event: Event) -> None:
        """Add to the log. No row can give an event back, so it is refused on a full disk."""
        with self._database as database:
            body = _EVENT.dump_json(event)
            number = database.execute("INSERT INTO event (body) VALUES (?)", [body]).lastrowid
        database.catch_up(at_once=True)
        if trouble := self.trouble:
            with database:
                database.execute("DELETE FROM event WHERE number = ?", [number])
            raise BearingwatchError(f"nothing was recorded: {trouble}. Make room on its disk")

    def newest_bearings(self) -> dict[Key, Bearing]:
        """Return each bearing from its newest checkpoint that opens."""
        rows = self._database.execute(
            "SELECT sensor, source, max(position_ns), body FROM checkpoint GROUP BY sensor, source"
        )
        found = {}
        for sensor, source, *newest in rows.fetchall():
            key = Key(sensor, source)
            if bearing := self._open(key, Checkpoint(*newest)):
                found[key] = bearing
            elif older := self.checkpoints(key):
                found[key] = older[-1].bearing()
        return found

    def checkpoints(self, key: Key) -> list[Checkpoint]:
        """Return those of one bearing that open, oldest first."""
        rows = self._database.execute(
            f"SELECT position_ns, body FROM checkpoint WHERE {_OWN} ORDER BY position_ns", key
        )
        return [each for each in starmap(Checkpoint, rows.fetchall()) if self._open(key, each)]

    def _open(self, key: Key, checkpoint: Checkpoint) -> Bearing | None:
        try:
            return checkpoint.bearing()
        except ValidationError:
            log.warning("%s: a checkpoint is damaged, so its rows are read again", key.sensor)
            self._forget(key, checkpoint.position_ns)
            return None

    def _forget(self, key: Key, position_ns: int) -> None:
        self._database.execute(
            f"DELETE FROM checkpoint WHERE {_OWN} AND position_ns = ?", (*key, position_ns)
        )

    def save(
        self, key: Key, new: Iterable[Checkpoint], *, replacing_from_ns: int | None = None
    ) -> None:
        """Add checkpoints, and thin out the old so that their gaps grow with their age."""
        execute = self._database.execute
        if replacing_from_ns is not None:
            execute(
                f"DELETE FROM checkpoint WHERE {_OWN} AND position_ns >= ?",
                (*key, replacing_from_ns),
            )
        for checkpoint in new:
            execute("REPLACE INTO checkpoint VALUES (?, ?, ?, ?)", (*key, *checkpoint))
        found = execute(f"SELECT position_ns FROM checkpoint WHERE {_OWN} ORDER BY 1", key)
        positions = [position_ns for (position_ns,) in found]
        kept_ns = positions[0]
        for position_ns, next_ns in pairwise(positions[1:]):
            if next_ns - kept_ns < positions[-1] - next_ns:
                self._forget(key, position_ns)
            else:
                kept_ns = position_ns

    def progress(self) -> tuple[dict[str, int], dict[Key, int]]:
        """Return the arrival cursors, and from when each bearing must be worked out again."""
        row = self._database.execute("SELECT cursors, late FROM progress").fetchone()
        cursors, late = map(json.loads, row or ("{}", "[]"))
        return cursors, {Key(*key): time_ns for key, time_ns in late}

    def commit(self, cursors: Mapping[str, int], late: Mapping[Key, int]) -> None:
        """Store the progress, in one transaction with the checkpoints saved since the last."""
        values = json.dumps(cursors), json.dumps(list(late.items()))
        self._database.execute("REPLACE INTO progress VALUES (1, ?, ?)", values)
        self._database.commit()
