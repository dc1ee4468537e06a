"""Keeps the minute and hour rows up with the frames, however late those come."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bearingwatch.store import Store
from monitor.arrivals import read_arrivals
from monitor.series.saving import save
from monitor.series.summaries import HOUR_NS, MINUTE_NS, Stretch, summarise
from monitor.state_file import open_state
from monitor.status import NS

_SCHEMA = """
CREATE TABLE cursors (scorer TEXT PRIMARY KEY, time_ns INTEGER);
CREATE TABLE stale (
    span_ns INTEGER, start_ns INTEGER, source TEXT, sensor TEXT,
    PRIMARY KEY (span_ns, start_ns, source, sensor)
) WITHOUT ROWID"""
_MARK = "INSERT OR IGNORE INTO stale VALUES (?, ?, ?, ?)"
_GRACE_NS = 10 * NS  # for the last frames of a minute to be stored
_BUDGET_S = 1.0
_PLANNED_ROWS = 20_000
_ROWS_A_QUERY, _SENSORS_A_QUERY = 500, 100


class Rollups:
    """The file holds how far the arrivals are read, and which rows are out of date."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._file = open_state(folder / "rollups.sqlite", _SCHEMA, version=1)

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def update(self) -> None:
        """Work for a bounded time, newest first. A failure loses nothing."""
        self._note_arrivals()
        deadline_s = time.monotonic() + _BUDGET_S
        for span_ns in (MINUTE_NS, HOUR_NS):
            while batches := list(self._due(span_ns)):
                for stretch, sensors in batches:
                    self._renew(stretch, sensors)
                    if time.monotonic() > deadline_s:
                        return

    def _note_arrivals(self) -> None:
        before = dict(self._file.execute("SELECT scorer, time_ns FROM cursors"))
        arrived, cursors = read_arrivals(self._store, before)
        if cursors == before:
            return
        minutes = (
            (MINUTE_NS, minute * MINUTE_NS, key.source, key.sensor)
            for key, times_ns in arrived.items()
            for minute in {time_ns // MINUTE_NS for time_ns in times_ns}
        )
        with self._file:
            self._file.executemany(_MARK, minutes)
            self._file.execute("DELETE FROM cursors")
            self._file.executemany("INSERT INTO cursors VALUES (?, ?)", cursors.items())

    def _due(self, span_ns: int) -> Iterator[tuple[Stretch, Sequence[str]]]:
        """Yield stale rows that have ended, with the sensors that share a stretch together."""
        stretches: dict[Stretch, list[str]] = {}
        for sensor, *stretch in self._file.execute(
            "SELECT sensor, span_ns, source, min(start_ns), max(start_ns) AS last_ns FROM ("
            "  SELECT * FROM stale WHERE span_ns = ? AND start_ns <= ?"
            "  ORDER BY start_ns DESC LIMIT ?"
            ") GROUP BY source, sensor, start_ns / (60 * span_ns) ORDER BY last_ns DESC",
            (span_ns, time.time_ns() - span_ns - _GRACE_NS, _PLANNED_ROWS),
        ):
            stretches.setdefault(Stretch(*stretch), []).append(sensor)
        for shared, sensors in stretches.items():
            rows_each = (shared.last_ns - shared.first_ns) // span_ns + 1
            size = min(_ROWS_A_QUERY // rows_each, _SENSORS_A_QUERY)
            for first in range(0, len(sensors), size):
                yield shared, sensors[first : first + size]

    def _renew(self, stretch: Stretch, sensors: Sequence[str]) -> None:
        save(self._store, summarise(self._store, stretch, sensors), for_ever=True)
        span_ns, source, first_ns, last_ns = stretch
        starts_ns = range(first_ns, last_ns + 1, span_ns)
        with self._file:
            self._file.executemany(
                "DELETE FROM stale WHERE (span_ns, start_ns, source, sensor) = (?, ?, ?, ?)",
                ((span_ns, start, source, sensor) for sensor in sensors for start in starts_ns),
            )
            if span_ns == MINUTE_NS:
                hour_ns = first_ns - first_ns % HOUR_NS
                self._file.executemany(_MARK, ((HOUR_NS, hour_ns, source, s) for s in sensors))
