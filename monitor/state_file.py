"""The monitor's SQLite files. While one cannot be written, a copy in memory stands in for it."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from bearingwatch.errors import BearingwatchError

_RETRY_S = 5.0

log = logging.getLogger(__name__)


class StateFile:
    """As much of a `sqlite3.Connection` as the monitor uses. The caller keeps threads apart.

    Attributes:
        trouble: Why the changes are only in memory; blank while they are on disk.
    """

    def __init__(self, path: Path, file: sqlite3.Connection) -> None:
        self._path = path
        self._file = self._current = file
        self._uncommitted: list[tuple[str, Sequence[object]]] = []
        self._retry_s = 0.0
        self.trouble = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self._uncommitted.clear()
            self._current.rollback()
        else:
            self.commit()

    def execute(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Run a statement."""
        self.catch_up()  # here, so that a file which is only read for a while is saved too
        try:
            cursor = self._current.execute(statement, values)
        except sqlite3.OperationalError as error:
            self._move_to_memory(error)
            cursor = self._current.execute(statement, values)
        if cursor.description is None:
            self._uncommitted.append((statement, values))
        return cursor

    def executemany(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement for each row."""
        for values in rows:
            self.execute(statement, values)

    def commit(self) -> None:
        """End the transaction."""
        try:
            self._current.commit()
        except sqlite3.OperationalError as error:
            self._move_to_memory(error)
            self._current.commit()
        self._uncommitted.clear()
        self.catch_up()

    def catch_up(self, *, at_once: bool = False) -> None:
        """Write the copy in memory to the file, if there is one and it is time to try."""
        is_due = at_once or time.monotonic() >= self._retry_s
        if not self.trouble or not is_due or self._current.in_transaction:
            return
        try:
            self._current.backup(self._file)  # one transaction, so the file is never half new
        except sqlite3.OperationalError:
            self._retry_s = time.monotonic() + _RETRY_S
            with suppress(sqlite3.OperationalError):  # gives back the room that the attempt took
                self._file.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            self._current, self.trouble = self._file, ""
            log.info("%s is written again", self._path)

    def close(self) -> None:
        """Let another monitor have the file. What is not committed is dropped."""
        self._current.rollback()
        self.catch_up(at_once=True)
        self._current.close()
        self._file.close()

    def _move_to_memory(self, error: sqlite3.OperationalError) -> None:
        is_the_disk = error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        if self.trouble or not is_the_disk:
            raise error
        self._file.rollback()
        memory = sqlite3.connect(":memory:", check_same_thread=False)
        self._file.backup(memory)
        for statement, values in self._uncommitted:
            memory.execute(statement, values)
        self._current, self._retry_s = memory, time.monotonic() + _RETRY_S
        self.trouble = f"cannot write {self._path} ({error})"
        log.warning("%s: make room on its disk. Until then, changes wait in memory", self.trouble)


def open_state(path: Path, schema: str, version: int) -> StateFile:
    """Open or create a private file for this process alone."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        database = sqlite3.connect(path, timeout=2, check_same_thread=False)
        database.executescript("PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL")
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > version:
            database.close()
            raise BearingwatchError(f"{path} was written by a newer bearingwatch. Upgrade")
        # A file that is up to date is only locked, so the monitor also starts on a full disk.
        changes = f"{'' if found else schema}; PRAGMA user_version={version:d}"
        database.executescript(f"BEGIN EXCLUSIVE; {changes if found < version else ''}; COMMIT")
    except (OSError, sqlite3.Error) as error:
        if "locked" in str(error):
            raise BearingwatchError(f"another monitor is using {path.parent}") from None
        raise BearingwatchError(f"cannot open {path}: {error}") from None
    return StateFile(path, database)
