"""Opens the monitor's SQLite files."""

import sqlite3
from pathlib import Path

from bearingwatch.errors import BearingwatchError


def open_state(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open or create a private file for this process alone. The caller keeps threads apart."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        database = sqlite3.connect(path, timeout=2, check_same_thread=False)
        database.executescript("PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL")
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > version:
            database.close()
            raise BearingwatchError(f"{path} was written by a newer bearingwatch. Upgrade")
        schema = "" if found else schema
        database.executescript(f"BEGIN; {schema}; PRAGMA user_version={version:d}; COMMIT")
    except (OSError, sqlite3.Error) as error:
        if "locked" in str(error):
            raise BearingwatchError(f"another monitor is using {path.parent}") from None
        raise BearingwatchError(f"cannot open {path}: {error}") from None
    return database
