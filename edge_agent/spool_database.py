"""Keeps the spool's database usable through damage and a full disk."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from edge_agent.spool_file import (
    READ_LOGBOOK,
    WRITE_LOGBOOK,
    SpoolError,
    is_damage,
    is_full_disk,
    is_lack_of_room,
    open_file,
    rebuild_file,
)

_Result = TypeVar("_Result")

log = logging.getLogger(__name__)


class SpoolDatabase:
    """The connection under a `Spool`.

    A file that proves damaged is rebuilt from its readable frames. The call that met the damage
    still fails, and can be made again. While a full disk allows no file, an empty database in
    memory stands in. It takes no frames, so that none passes for safe.

    Attributes:
        lost: Frames that were counted here and then could not be read.
        can_rebuild: False once a rebuild has failed.
    """

    def __init__(self, path: Path | None) -> None:
        self.lost = self._count = 0
        self.can_rebuild = True
        self._path = path
        self._lacks_file = False
        self._database = open_file(None)
        try:
            if path:
                self._take_up(path)
        except BaseException as error:
            if not (path and is_full_disk(error, path)):
                self.close()
                raise
            self.do_without_file(error)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        """Let go of the file."""
        self._database.close()

    def do_without_file(self, why: BaseException) -> None:
        """Leave the file as it is, until a frame needs it and the disk has room."""
        self.close()
        self._database, self._count, self._lacks_file = open_file(None), 0, True
        log.warning(
            "the spool %s cannot be made or mended (%s): frames are sent from memory, and an "
            "outage can lose them. Free some disk space",
            self._path,
            why,
        )

    def _need_file(self) -> None:
        if not (self._lacks_file and (path := self._path)):
            return
        logbook = self._database.execute(READ_LOGBOOK).fetchall()
        try:
            # A rebuild that runs out of room late would hold up live frames each time.
            if path.exists() and shutil.disk_usage(path).free <= path.stat().st_size:
                raise SpoolError(f"the disk has no room for the spool {path}")
            self._take_up(path)
        except (OSError, sqlite3.Error) as error:
            raise SpoolError(f"cannot open the spool {path}: {error}") from error
        self._lacks_file, self.can_rebuild = False, True
        log.warning("the spool %s is in use again", path)
        self._even_if_full(lambda: self._database.executemany(WRITE_LOGBOOK, logbook))

    def _take_up(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            self._open(path)
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            rebuild_file(path)
            self._open(path)

    def _open(self, path: Path) -> None:
        database = open_file(path)
        try:
            (self._count,) = database.execute("SELECT count(*) FROM frames").fetchone()
        except sqlite3.Error:
            database.close()
            raise
        self.close()
        self._database = database

    def _rebuild(self, path: Path) -> None:
        count = self._count
        self.close()
        try:
            try:
                rebuild_file(path)
            finally:
                self._open(path)
        except (OSError, sqlite3.Error) as error:
            self.can_rebuild = False  # on a full disk, each attempt would hold up live frames
            raise SpoolError(f"cannot rebuild the damaged spool {path}: {error}") from error
        self.lost += max(count - self._count, 0)

    def _even_if_full(self, change: Callable[[], _Result]) -> _Result:
        """Make a change that needs no room but for its journal, or a full spool could not drain."""
        try:
            with self._transaction():
                return change()
        except SpoolError as error:
            if not is_lack_of_room(error.__cause__):
                raise
        self._keep_journal_in("MEMORY")
        try:
            with self._transaction():
                return change()
        finally:
            self._keep_journal_in("DELETE")

    def _keep_journal_in(self, mode: str) -> None:
        # SQLite goes on using the journal that it has open until it lets go of its lock.
        with self._transaction():
            self._database.executescript(
                "PRAGMA locking_mode = NORMAL; SELECT count(*) FROM counters; "  # noqa: S608
                f"PRAGMA journal_mode = {mode}; PRAGMA locking_mode = EXCLUSIVE; "
                "BEGIN EXCLUSIVE; COMMIT;"
            )

    def _value(self, query: str, *parameters: object) -> int:
        return int(self._database.execute(query, parameters).fetchone()[0])

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        count = self._count
        try:
            with self._database:
                yield
        except sqlite3.Error as error:
            self._count = count
            if self._path and self.can_rebuild and is_damage(error):
                self._rebuild(self._path)
            raise SpoolError(f"cannot use the spool {self._path}: {error}") from error
