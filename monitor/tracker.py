"""Keeps each bearing's decision up with its rows, and works it out again when rows come late."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bearingwatch.register import Register
from bearingwatch.settings import Settings
from bearingwatch.store import Store
from monitor import rows
from monitor.arrivals import newest_arrivals, read_arrivals
from monitor.decision.bearing import Bearing
from monitor.decision.reading import Reading
from monitor.events import RESETS, Event
from monitor.journal import Checkpoint, Journal
from monitor.status import NS, Key

_FRESH_S = 30
_CHECKPOINT_S, _SWEEP_S = 300.0, 30.0
_BUDGET_S = 1.0  # for catching up, and again for reworking, so that live rows never wait long
_SETTLE_S, _LONGEST_WAIT_S = 2.0, 30.0  # a backlog is reworked when it has drained, or now and then


@dataclass(slots=True)
class Track:
    """A bearing, and how far it has been brought.

    Attributes:
        unread_ns: A time at or before its first unread row; None if all are read.
        late_ns: The earliest row that came after later ones were judged.
    """

    bearing: Bearing = field(default_factory=Bearing)
    events: list[Event] = field(default_factory=list)
    recent_ns: deque[int] = field(default_factory=lambda: deque(maxlen=32))
    unread_ns: int | None = None
    late_ns: int | None = None
    first_late_s: float = 0.0
    last_late_s: float = 0.0
    checkpoint_s: float = 0.0


class Tracker:
    """Not thread-safe: `Fleet` guards it."""

    def __init__(self, settings: Settings, store: Store, journal: Journal) -> None:
        self._settings, self._store, self._journal = settings, store, journal
        self._register = Register()
        self._rework: tuple[Key, int, Iterator[None]] | None = None
        self._sweep_s = 0.0
        self._cursors, late = journal.progress()
        self.tracks = {
            key: Track(bearing, checkpoint_s=time.monotonic() + _CHECKPOINT_S)
            for key, bearing in journal.newest_bearings().items()
        }
        for key, time_ns in late.items():
            self._track(key).late_ns = time_ns
        for event in journal.events():
            track = self._track(event.key)
            track.events.append(event)
            track.unread_ns = 0

    def update(self, register: Register) -> None:
        """Read what has come, for a bounded time. A `StoreError` loses nothing."""
        self._register = register
        try:
            self._find_new_rows()
            self._read_on()
            self._work_again()
        finally:
            self.commit()  # a level that is shown must outlast a kill, however far this got

    def _find_new_rows(self) -> None:
        if not self.tracks and not self._cursors:
            # All rows are new, and the sweep finds them. Old arrivals would only pass for late.
            self._cursors, self._sweep_s = newest_arrivals(self._store), 0.0
        arrived, cursors = read_arrivals(self._store, self._cursors)
        for key, times_ns in arrived.items():
            self._note(self._track(key), times_ns)
        self._cursors = cursors
        if time.monotonic() >= self._sweep_s:
            # For rows read but not checkpointed before a restart, and any that no scorer wrote.
            for key, newest_ns in rows.newest_rows(self._store).items():
                track = self._track(key)
                position_ns = track.bearing.position_ns or 0
                if newest_ns > position_ns and (track.unread_ns is None or not track.recent_ns):
                    track.unread_ns = position_ns
            self._sweep_s = time.monotonic() + _SWEEP_S

    def record(self, event: Event) -> None:
        """Log what someone did, and take it in."""
        self.commit()
        self._journal.append(event)
        track = self._track(event.key)
        track.events.append(event)
        if track.unread_ns is None:
            self._advance(event.key, track, [], is_end=True)

    def commit(self, *, with_checkpoints: bool = False) -> None:
        """Make the progress last."""
        late = {}
        for key, track in self.tracks.items():
            if with_checkpoints and track.bearing.position_ns is not None:
                self._journal.save(key, [Checkpoint.of(track.bearing)])
            if track.late_ns is not None:
                late[key] = track.late_ns
        if self._rework:
            key, from_ns, _ = self._rework
            late[key] = min(from_ns, late.get(key, from_ns))
        self._journal.commit(self._cursors, late)

    @property
    def is_settled(self) -> bool:
        """Whether every row that is known of has been taken in."""
        waiting = (
            each.unread_ns is not None or each.late_ns is not None for each in self.tracks.values()
        )
        return not self._rework and not any(waiting)

    def _track(self, key: Key) -> Track:
        return self.tracks.get(key) or self.tracks.setdefault(key, Track())

    def _note(self, track: Track, times_ns: Sequence[int]) -> None:
        position_ns = track.bearing.position_ns
        for time_ns in times_ns:
            if position_ns is None or time_ns > position_ns:
                track.unread_ns = (
                    time_ns if track.unread_ns is None else min(track.unread_ns, time_ns)
                )
            elif time_ns not in track.recent_ns:
                _note_late(track, time_ns)

    def _read_on(self) -> None:
        fresh_ns = time.time_ns() - _FRESH_S * NS
        unread = {key: t.unread_ns for key, t in self.tracks.items() if t.unread_ns is not None}
        if fresh := [key for key, time_ns in unread.items() if time_ns >= fresh_ns]:
            found = rows.rows_since(self._store, min(unread[key] for key in fresh))
            for key in fresh:
                self._advance(key, self.tracks[key], found.get(key, []), is_end=True)
        deadline_s = time.monotonic() + _BUDGET_S
        behind = deque(key for key, time_ns in unread.items() if time_ns < fresh_ns)
        while behind and time.monotonic() < deadline_s:
            key = behind.popleft()
            track = self.tracks[key] = self.tracks.pop(key)  # last in line for the next update
            after_ns = track.bearing.position_ns
            page = rows.rows_after(self._store, key, after_ns, self._store.horizon_ns())
            self._advance(key, track, page, is_end=len(page) < rows.PAGE)
            if track.unread_ns is not None:
                behind.append(key)

    def _advance(self, key: Key, track: Track, page: Sequence[Reading], *, is_end: bool) -> None:
        bearing = track.bearing
        before = bearing.changes[-1:], bearing.events_applied
        position_ns = bearing.position_ns
        page = [each for each in page if position_ns is None or each.time_ns > position_ns]
        self._fold(key, bearing, page, is_end=is_end)
        track.recent_ns.extend(each.time_ns for each in page)
        if is_end:
            track.unread_ns = None
        changed = before != (bearing.changes[-1:], bearing.events_applied)
        is_due = changed or not is_end or time.monotonic() >= track.checkpoint_s
        if is_due and bearing.position_ns is not None:
            self._journal.save(key, [Checkpoint.of(bearing)])
            track.checkpoint_s = time.monotonic() + _CHECKPOINT_S

    def _fold(self, key: Key, bearing: Bearing, page: Sequence[Reading], *, is_end: bool) -> None:
        entry = self._register.get(key.sensor)
        iso_class, learning_s = entry.iso_class if entry else "", self._settings.monitor.learning_s
        all_resets = [event for event in self.tracks[key].events if event.action in RESETS]
        resets = deque(all_resets[bearing.events_applied :])
        for reading in page:
            while resets and resets[0].row_ns < reading.time_ns:
                bearing.reset(resets.popleft())
            bearing.step(reading, iso_class=iso_class, learning_s=learning_s)
        while is_end and resets:
            bearing.reset(resets.popleft())
        if page and page[-1].time_ns > self._store.horizon_ns():
            bearing.rows_expire = True

    def _work_again(self) -> None:
        now_s = time.monotonic()
        due = deque(
            key
            for key, track in sorted(self.tracks.items(), key=lambda item: item[1].first_late_s)
            if track.late_ns is not None
            and (
                now_s >= track.last_late_s + _SETTLE_S
                or now_s >= track.first_late_s + _LONGEST_WAIT_S
            )
        )
        while (self._rework or due) and time.monotonic() < now_s + _BUDGET_S:
            if not self._rework:
                track = self.tracks[key := due.popleft()]
                from_ns, track.late_ns = track.late_ns or 0, None
                self._rework = key, from_ns, self._reworking(key, from_ns)
            key, from_ns, steps = self._rework
            try:
                next(steps)
            except StopIteration:
                self._rework = None
            except BaseException:
                self._rework = None
                _note_late(self.tracks[key], from_ns)
                raise

    def _reworking(self, key: Key, from_ns: int) -> Iterator[None]:
        """Fold the rows again, a page at a step. The old decision stands until the new is whole."""
        track = self.tracks[key]
        saved = self._journal.checkpoints(key)
        start = next((each for each in reversed(saved) if each.position_ns < from_ns), None)
        horizon_ns = self._store.horizon_ns()
        if saved and track.bearing.rows_expire and (start or saved[0]).position_ns < horizon_ns:
            # Rows since then are gone, and the baseline with them, so begin where all are there.
            start = next((each for each in saved if each.position_ns >= horizon_ns), None)
            if start is None:
                return
        bearing, new = start.bearing() if start else Bearing(), []
        while True:
            page = rows.rows_after(self._store, key, bearing.position_ns, horizon_ns)
            self._fold(key, bearing, page, is_end=len(page) < rows.PAGE)
            new.append(Checkpoint.of(bearing))
            if len(page) < rows.PAGE:
                break
            yield
        if bearing.cadence.last_ns is not None:
            self._journal.save(key, new, replacing_from_ns=start.position_ns + 1 if start else 0)
            track.bearing = bearing
            track.recent_ns.extend(each.time_ns for each in page)


def _note_late(track: Track, time_ns: int) -> None:
    track.last_late_s = time.monotonic()
    if track.late_ns is None:
        track.first_late_s = track.last_late_s
    track.late_ns = time_ns if track.late_ns is None else min(track.late_ns, time_ns)
