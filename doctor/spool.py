"""Looks at an agent's spool, and changes nothing in it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bearingwatch.files import MEGABYTE
from doctor.finding import Finding, fail, ok, warn
from edge_agent.spool_file import VERSION, is_damage


class Contents(NamedTuple):
    """What a spool holds. `is_in_use` means that a running agent keeps us out."""

    findings: list[Finding]
    is_in_use: bool = False


def check_room(path: Path, max_bytes: int) -> Iterator[Finding]:
    """Look whether the spool can be written, and grow to its limit."""
    folder = next(each for each in path.absolute().parents if os.path.lexists(each))
    writable = folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)
    if not writable or (path.exists() and not os.access(path, os.W_OK)):
        yield fail("spool", f"cannot write {path}: mend its rights, or set agent.spool_dir")
        return
    room = shutil.disk_usage(folder).free + (path.stat().st_size if path.exists() else 0)
    if room < max_bytes:
        yield warn(
            "spool",
            f"the disk has room for {room // MEGABYTE} of its {max_bytes // MEGABYTE} MB: "
            "free some, or lower agent.spool_max_bytes",
        )


def read_spool(path: Path) -> Contents:
    """Count the frames that wait, and those that were rejected."""
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises in a closed folder)
        return Contents([ok("spool", f"{path} is not made yet")])
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=0.2)) as database:
            return Contents(list(_count(path, database)))
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            return Contents([ok("spool", f"a running agent uses {path}")], is_in_use=True)
        if is_damage(error):
            return Contents([warn("spool", f"{path} is damaged: start the agent, which mends it")])
        return Contents([warn("spool", f"cannot read {path} ({error}): start the agent")])


def _count(path: Path, database: sqlite3.Connection) -> Iterator[Finding]:
    if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
        yield fail("spool", f"a later release wrote {path}: upgrade bearingwatch")
        return
    (waiting,) = database.execute("SELECT count(*) FROM frames").fetchone()
    yield ok("spool", f"{path}, frames waiting: {waiting}")
    rejected, reason, _ = database.execute(
        "SELECT count(*), reason, max(position) FROM quarantine"
    ).fetchone()
    if rejected:
        yield warn("spool", f"frames rejected: {rejected}. Mend the last one's cause: {reason}")
