"""Reads the outcome from the database, the monitor's journal and the kernel."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.schema import HISTORY, RECENT
from bearingwatch.store import Store
from benchmarks.faults.audit import StoredRow
from monitor.arrivals import newest_arrivals
from monitor.journal import Journal


def stored_rows(store: Store) -> list[StoredRow]:
    """Return every `frame` row, whatever its tags, time or retention policy."""
    announced = {
        (sensor, time_ns)
        for row in store.query("SELECT frames FROM arrival")
        for sensor, _, time_ns in json.loads(row["frames"])
    }
    return [
        StoredRow(
            name=(row["sensor"], int(row["boot_id"]), row["sequence"]),
            time_ns=row["time"],
            is_announced=(row["sensor"], row["time"]) in announced,
        )
        for policy in (RECENT, HISTORY)
        for row in store.query(f'SELECT boot_id, sequence FROM "{policy}".frame GROUP BY *')  # noqa: S608
    ]


def shown_gaps(store: Store) -> dict[str, int]:
    """Return each agent's count of gaps, as the monitor last wrote it."""
    found = store.query("SELECT last(gaps) FROM agent GROUP BY agent")
    return {row["agent"]: row["last"] for row in found}


def is_monitor_settled(store: Store, state_dir: Path) -> bool:
    """Say whether it has heard of all rows and has none to rework, from a copy of its journal."""
    with tempfile.TemporaryDirectory() as copy, suppress(sqlite3.Error, BearingwatchError):
        for path in state_dir.glob("journal.sqlite*"):
            shutil.copy(path, copy)
        with closing(Journal(Path(copy))) as journal:
            return journal.progress() == (newest_arrivals(store), {})
    return False


def judged_rows(state_dir: Path) -> dict[str, int]:
    """Return how many rows a stopped monitor has taken in for each sensor."""
    with closing(Journal(state_dir)) as journal:
        return {key.sensor: each.cadence.frames for key, each in journal.newest_bearings().items()}


def resident_mb(pid: int) -> float:
    """Return a process's resident memory; 0 if it has ended."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1000
    return 0.0
