"""The spool's SQLite file: its format, opening it, and saving what a damaged one still holds."""

import errno
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from bearingwatch.errors import BearingwatchError

VERSION = 2  # adds the logbook and undated frames to version 1, whose tables it keeps
READ_LOGBOOK = "SELECT CAST(value AS TEXT) FROM counters WHERE name = 'logbook'"
WRITE_LOGBOOK = "INSERT OR REPLACE INTO counters VALUES ('logbook', ?)"
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    CREATE TABLE frames (
        position INTEGER PRIMARY KEY, sensor TEXT NOT NULL, boot_id INTEGER NOT NULL,
        sequence INTEGER NOT NULL, rank INTEGER NOT NULL, captured_s REAL NOT NULL,
        payload BLOB NOT NULL, UNIQUE (sensor, boot_id, sequence)
    );
    CREATE INDEX thinning ON frames (rank);
    CREATE TABLE quarantine (
        position INTEGER PRIMARY KEY, sensor TEXT NOT NULL, boot_id INTEGER NOT NULL,
        sequence INTEGER NOT NULL, reason TEXT NOT NULL, payload BLOB NOT NULL
    );
    CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
    INSERT INTO counters VALUES ('thinned', 0), ('quarantine_dropped', 0), ('quarantine_bytes', 0);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""  # noqa: S608

log = logging.getLogger(__name__)


class SpoolError(BearingwatchError):
    """The spool cannot be read or written."""


def is_damage(error: Exception) -> bool:
    """Say whether an error blames the file's contents, so that trying again will not help."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_lack_of_room(error: BaseException | None) -> bool:
    """Say whether an error may come from a full disk or quota."""
    names = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_CANTOPEN")
    return getattr(error, "sqlite_errorname", "") in names


def is_full_disk(error: BaseException, path: Path) -> bool:
    """Say whether a file could not be made for lack of room, as against lack of rights."""
    if getattr(error, "sqlite_errorname", "") == "SQLITE_CANTOPEN":
        disk = os.statvfs(path.parent)
        return not disk.f_bavail or bool(disk.f_files and not disk.f_favail)
    return is_lack_of_room(error) or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT)


def open_file(path: Path | None) -> sqlite3.Connection:
    """Open or create the file, and keep other processes out of it. None keeps it in memory."""
    database = sqlite3.connect(path or ":memory:", timeout=0.5)
    database.text_factory = _lenient_text
    try:
        _prepare(database, path)
    except BaseException:
        database.close()
        raise
    return database


def rebuild_file(path: Path) -> None:
    """Replace a closed, damaged file by one with its readable frames. The old one is kept aside."""
    draft, aside = (path.with_name(f"{path.name}.{suffix}") for suffix in ("new", "damaged"))
    draft.unlink(missing_ok=True)
    try:
        with closing(open_file(draft)) as new, closing(sqlite3.connect(path)) as old, new:
            old.text_factory = _lenient_text
            saved = new.executemany(
                "INSERT OR IGNORE INTO frames VALUES (?, ?, ?, ?, ?, ?, ?)", _readable_frames(old)
            ).rowcount
            with suppress(sqlite3.DatabaseError):
                new.executemany(WRITE_LOGBOOK, old.execute(READ_LOGBOOK))
        path.replace(aside)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    log.error("the spool was damaged: %d frames were saved, and the file is now %s", saved, aside)


def _lenient_text(text: bytes) -> str:
    return text.decode(errors="replace")  # one damaged name must not make a query fail for ever


def _readable_frames(database: sqlite3.Connection) -> Iterator[tuple[object, ...]]:
    positions: set[int] = set()
    # A scan ends at its first bad page, so ask both the table and an index what there is.
    for source in ("NOT INDEXED", "INDEXED BY thinning"):
        with suppress(sqlite3.DatabaseError):
            database.execute("PRAGMA writable_schema = ON")  # or a cut-off file is refused whole
            for (position,) in database.execute(f"SELECT position FROM frames {source}"):  # noqa: S608
                positions.add(position)
    for position in sorted(positions):
        with suppress(sqlite3.DatabaseError):
            yield from database.execute("SELECT * FROM frames WHERE position = ?", (position,))


def _prepare(database: sqlite3.Connection, path: Path | None) -> None:
    # Overwriting deleted frames with zeros, as some builds do, would only wear the card.
    database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version == 0:
        database.executescript(_SCHEMA)
    elif version > VERSION:
        raise SpoolError(
            f"the spool {path} has format version {version}, but this release reads up to "
            f"{VERSION}: upgrade bearingwatch"
        )
    database.executescript("BEGIN EXCLUSIVE; COMMIT;")
