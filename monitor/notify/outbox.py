"""`outbox.sqlite`: the undelivered messages, and what people have been told."""

import logging
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from monitor.notify.message import Message
from monitor.state_file import open_state

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE destination (fingerprint TEXT PRIMARY KEY);
CREATE TABLE waiting (
    destination TEXT, number INTEGER, message TEXT NOT NULL, PRIMARY KEY (destination, number)
);
CREATE TABLE told (topic TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (topic, name))
"""
_MESSAGE = TypeAdapter(Message)
_ORPHANED = "FROM waiting WHERE destination NOT IN (SELECT fingerprint FROM destination)"
_T = TypeVar("_T")

log = logging.getLogger(__name__)


class Outbox:
    """A queue for each destination, named by its fingerprint. Any thread may use it."""

    def __init__(self, folder: Path, destinations: Sequence[str]) -> None:
        self._database = open_state(folder / "outbox.sqlite", _SCHEMA, FORMAT_VERSION)
        self.destinations = destinations
        self._lock = threading.Lock()
        if destinations:  # a start without the setting must not cost the messages
            self._readdress()
        (self._number,) = self._database.execute(
            "SELECT ifnull(max(number), 0) FROM waiting"
        ).fetchone()

    def close(self) -> None:
        """Let another monitor have it."""
        with self._lock:
            self._database.close()

    def told(self, topic: str) -> dict[str, bytes]:
        """Return what was last stored for each name."""
        with self._lock:
            return dict(
                self._database.execute("SELECT name, body FROM told WHERE topic = ?", [topic])
            )

    def post(self, messages: Sequence[Message], topic: str, told: Mapping[str, bytes]) -> None:
        """Queue messages and note what they tell, in one transaction: so each is queued once."""
        with self._lock, self._database as database:
            for message in messages:
                self._number += 1
                body = _MESSAGE.dump_json(message)
                rows = [(each, self._number, body) for each in self.destinations]
                database.executemany("INSERT INTO waiting VALUES (?, ?, ?)", rows)
            notes = [(topic, name, body) for name, body in told.items()]
            database.executemany("REPLACE INTO told VALUES (?, ?, ?)", notes)

    def numbers(self, destination: str) -> list[int]:
        """Return those of the messages that wait for a destination, oldest first."""
        with self._lock:
            rows = self._database.execute(
                "SELECT number FROM waiting WHERE destination = ? ORDER BY number", [destination]
            )
            return [number for (number,) in rows]

    def message(self, destination: str, number: int) -> Message:
        """Return one that waits."""
        with self._lock:
            (body,) = self._database.execute(
                "SELECT message FROM waiting WHERE destination = ? AND number = ?",
                (destination, number),
            ).fetchone()
        return _MESSAGE.validate_json(body)

    def delivered(self, destination: str, number: int) -> None:
        """Take a message out of one queue."""
        with self._lock, self._database as database:
            database.execute(
                "DELETE FROM waiting WHERE destination = ? AND number = ?", (destination, number)
            )

    def undelivered(self) -> int:
        """Return how many messages at least one destination has not taken yet."""
        with self._lock:
            (count,) = self._database.execute(
                "SELECT count(DISTINCT number) FROM waiting"
            ).fetchone()
        return int(count) if self.destinations else 0

    def _readdress(self) -> None:
        """A corrected URL is a new destination, so new ones inherit from those that have gone."""
        with self._database as database:
            known = {each for (each,) in database.execute("SELECT fingerprint FROM destination")}
            database.execute("DELETE FROM destination")
            database.executemany("INSERT INTO destination VALUES (?)", zip(self.destinations))
            new = set(self.destinations) - known
            database.executemany(
                f"INSERT OR IGNORE INTO waiting SELECT ?, number, message {_ORPHANED}", zip(new)
            )
            dropped = database.execute(f"DELETE {_ORPHANED}").rowcount
        if dropped and not new:
            log.warning("%d undelivered messages are dropped: their destination is gone", dropped)


class Ledger(Generic[_T]):
    """What has been told on one topic, by name. Reading costs nothing. For one thread."""

    def __init__(self, outbox: Outbox, topic: str, blank: _T) -> None:
        self._outbox, self._topic, self._blank = outbox, topic, blank
        self._format = TypeAdapter(type(blank))
        self._told: dict[str, _T] = {
            name: self._format.validate_json(body) for name, body in outbox.told(topic).items()
        }

    def __getitem__(self, name: str) -> _T:
        return self._told.get(name, self._blank)

    def tell(self, messages: Sequence[Message], told: Mapping[str, _T]) -> None:
        """Queue the messages and remember `told`. If that fails, neither is done."""
        if messages or told:
            bodies = {name: self._format.dump_json(each) for name, each in told.items()}
            self._outbox.post(messages, self._topic, bodies)
            self._told.update(told)
