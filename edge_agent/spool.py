"""Where unacknowledged and rejected frames wait: one SQLite file with a size limit."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge_agent.parcel import FrameId, Parcel
from edge_agent.spool_database import SpoolDatabase
from edge_agent.spool_file import READ_LOGBOOK, VERSION, WRITE_LOGBOOK, SpoolError

_QUARANTINE_SHARE = 0.1
_UNTHINNED_SHARE = 0.25
# Damage can leave any type in any column.
_CAPTURED_S = "coalesce(CAST(captured_s AS REAL), 0.0)"
_CONTENTS = f"coalesce(CAST(payload AS BLOB), x''), {_CAPTURED_S}"
_BY_ID = "sensor = ? AND boot_id = ? AND sequence = ?"


class Spool(SpoolDatabase):
    """Frames on disk. Each change is one transaction, so a power cut leaves a whole spool."""

    def __init__(self, path: Path | None, max_bytes: int) -> None:
        super().__init__(path)
        self._max_bytes = max_bytes
        self._cursor = 0

    def counter(self, name: str) -> int:
        """Return `thinned` or `quarantine_dropped`, counted over the spool's whole life."""
        with self._transaction():
            return self._value("SELECT value FROM counters WHERE name = ?", name)

    def logbook(self) -> str:
        """Return what `save_logbook` last kept; blank if nothing."""
        with self._transaction():
            row = self._database.execute(READ_LOGBOOK).fetchone()
        return str(row[0]) if row else ""

    def save_logbook(self, text: str) -> None:
        """Keep a small text for the next run."""

        def save() -> None:
            self._database.execute(WRITE_LOGBOOK, (text,))
            self._database.execute(f"PRAGMA user_version = {VERSION}")

        self._even_if_full(save)

    def last_frames_s(self) -> dict[int, float]:
        """Return `captured_s` of each boot id's newest frame."""
        query = (
            f"SELECT boot_id, {_CAPTURED_S} FROM frames "  # noqa: S608
            "WHERE position IN (SELECT max(position) FROM frames GROUP BY boot_id)"
        )
        with self._transaction():
            return dict(self._database.execute(query))

    def add(self, parcels: Iterable[Parcel]) -> int:
        """Keep the parcels. Return how many frames were thinned out to make room."""
        self._need_file()
        thinned = 0
        with self._transaction():
            for (sensor, boot_id, sequence), payload, captured_s in parcels:
                thinned += self._make_room(len(payload))
                self._count += self._database.execute(
                    "INSERT OR IGNORE INTO frames VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (sensor, boot_id, sequence, _rank(sequence), captured_s, payload),
                ).rowcount
            self._bump("thinned", thinned)
        return thinned

    def get(self, frame_id: FrameId) -> Parcel | None:
        """Return a waiting frame; None if it is not here."""
        query = f"SELECT {_CONTENTS} FROM frames WHERE {_BY_ID}"  # noqa: S608
        with self._transaction():
            row = self._database.execute(query, frame_id).fetchone()
        return row and Parcel(frame_id, *row)

    def next_except(self, busy: Collection[FrameId]) -> Parcel | None:
        """Return the next frame in a round from old to new, so that a stuck one blocks no other."""
        query = (
            "SELECT position, sensor, boot_id, sequence FROM frames "
            "WHERE position > ? ORDER BY position LIMIT ?"
        )
        for after in (self._cursor, 0):
            with self._transaction():
                rows = self._database.execute(query, (after, len(busy) + 1)).fetchall()
            for position, *fields in rows:
                if FrameId(*fields) not in busy:
                    self._cursor = position
                    if isinstance(fields[0], str) and (parcel := self.get(FrameId(*fields))):
                        return parcel
                    self._give_up(position)
        return None

    def remove(self, frame_ids: Iterable[FrameId]) -> list[float]:
        """Forget frames. Return `captured_s` of each that was here."""
        wanted = list(frame_ids)

        def delete() -> list[float]:
            captured_s = []
            for frame_id in wanted:
                query = f"SELECT position, {_CAPTURED_S} FROM frames WHERE {_BY_ID}"  # noqa: S608
                for position, time_s in self._database.execute(query, frame_id).fetchall():
                    self._delete(position)
                    captured_s.append(time_s)
            return captured_s

        return self._even_if_full(delete)

    def quarantine(self, parcel: Parcel, reason: str) -> None:
        """Set a rejected frame aside. The oldest give way beyond a tenth of the size limit."""
        self._need_file()
        with self._transaction():
            self._database.execute(f"DELETE FROM frames WHERE {_BY_ID}", parcel.id)  # noqa: S608
            self._count -= self._value("SELECT changes()")
            held = self._value("SELECT value FROM counters WHERE name = 'quarantine_bytes'")
            while held > 0 and held + len(parcel.payload) > _QUARANTINE_SHARE * self._max_bytes:
                held -= self._drop_oldest_rejected() or held
            self._database.execute(
                "INSERT INTO quarantine VALUES (NULL, ?, ?, ?, ?, ?)",
                (*parcel.id, reason.encode(errors="replace").decode(), parcel.payload),
            )
            self._database.execute(
                "UPDATE counters SET value = ? WHERE name = 'quarantine_bytes'",
                (held + len(parcel.payload),),
            )

    def _give_up(self, position: int) -> None:
        """Drop a row that damage has left without a name to find it by."""
        with self._transaction():
            self._delete(position)
        self.lost += 1

    def _drop_oldest_rejected(self) -> int:
        oldest = "FROM quarantine WHERE position = (SELECT min(position) FROM quarantine)"
        size = self._value(f"SELECT coalesce(sum(length(payload)), 0) {oldest}")
        self._bump("quarantine_dropped", self._database.execute(f"DELETE {oldest}").rowcount)
        return size

    def _make_room(self, size: int) -> int:
        thinned = 0
        while self._count and self._used_bytes() + size > self._max_bytes:
            spared = int(_UNTHINNED_SHARE * self._count)
            victim = self._value(
                "SELECT position FROM frames INDEXED BY thinning "
                "WHERE position <= (SELECT max(position) FROM frames) - ? "
                "ORDER BY rank, position LIMIT 1",
                spared,
            )
            self._delete(victim)
            thinned += 1
        return thinned

    def _delete(self, position: int) -> None:
        self._database.execute("DELETE FROM frames WHERE position = ?", (position,))
        self._count -= 1

    def _used_bytes(self) -> int:
        pages = self._value("PRAGMA page_count") - self._value("PRAGMA freelist_count")
        return pages * self._value("PRAGMA page_size")

    def _bump(self, name: str, by: int) -> None:
        if by:
            query = "UPDATE counters SET value = value + ? WHERE name = ?"
            self._database.execute(query, (by, name))


def _rank(sequence: int) -> int:
    # How often the number divides by two. Dropping low ranks first leaves every second
    # frame of each sensor, then every fourth, and so on.
    return (sequence & -sequence).bit_length() - 1 if sequence else 64


@contextmanager
def open_spool(path: Path | None, max_bytes: int) -> Iterator[Spool]:
    """Open or create a spool, and keep other processes out of it. None keeps it in memory."""
    try:
        spool = Spool(path, max_bytes)
    except (OSError, sqlite3.Error) as error:
        why = f"{error}. Check agent.spool_dir"
        if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
            why = "another agent with this id is running. One agent can serve several sensors"
        raise SpoolError(f"cannot open the spool {path}: {why}") from error
    with closing(spool):
        yield spool
