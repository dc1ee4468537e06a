"""The statuses of all bearings, for any thread to read and to act on."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bearingwatch.errors import BearingwatchError
from bearingwatch.register import Register, read_register
from bearingwatch.register_watcher import RegisterWatcher
from bearingwatch.schema import LIVE, REPLAY
from bearingwatch.settings import Settings
from bearingwatch.store import Store, StoreError
from monitor.decision.bearing import Bearing
from monitor.decision.sources import heard_from
from monitor.describe import describe
from monitor.events import RESETS, Action, Event
from monitor.journal import Journal
from monitor.status import NS, BearingStatus, Key, State, duration_words
from monitor.tracker import Track, Tracker

LONGEST_SHELVING_S = 90 * 86_400
LONGEST_NOTE = 1000
_STALL_S = 60.0
_NEED_A_LEVEL = (Action.ACKNOWLEDGED, Action.CONFIRMED, Action.REJECTED)

log = logging.getLogger(__name__)


class Fleet:
    """Reading never waits: each update publishes a new snapshot.

    Attributes:
        is_ready: Whether the statuses rest on the rows. Until then, there are none.
        database_trouble: Why the last update could not read the rows; blank if it could.
    """

    def __init__(self, settings: Settings, store: Store, journal: Journal) -> None:
        if path := settings.register_path:
            read_register(path)  # a bad one is refused at the start, and later only reported
        self._watcher = RegisterWatcher(path) if path else None
        self._register = Register()
        self._journal = journal
        self._tracker = Tracker(settings, store, journal)
        self._lock = threading.Lock()
        self._statuses: dict[Key, BearingStatus] = {}
        self._updated_s = time.monotonic()
        self.is_ready = False
        self.database_trouble = ""

    def statuses(self) -> list[BearingStatus]:
        """Return every known bearing, worst first."""
        return list(self._statuses.values())

    def status(self, key: Key) -> BearingStatus | None:
        """Return one; None if it is not known."""
        return self._statuses.get(key)

    def events(self, key: Key | None = None) -> list[Event]:
        """Return what people did to one bearing, or to all, oldest first."""
        tracks = [each for name, each in self._tracker.tracks.copy().items() if key in (None, name)]
        return sorted((event for each in tracks for event in each.events), key=lambda e: e.time_ns)

    @property
    def stall(self) -> str:
        """Since when updates have stopped, as when their thread hangs; blank while they go on."""
        age_s = time.monotonic() - self._updated_s
        return f"no bearing has been judged for {duration_words(age_s)}" if age_s > _STALL_S else ""

    @property
    def trouble(self) -> str:
        """Why a new fault would go unseen on every bearing; blank if it would be seen."""
        return self.stall or self.database_trouble

    @property
    def disk_trouble(self) -> str:
        """Why the journal is not being saved; blank if it is. The judging goes on."""
        return self._journal.trouble

    @property
    def is_settled(self) -> bool:
        """Whether the statuses take in every row that is known of."""
        with self._lock:
            return self.is_ready and self._tracker.is_settled

    def update(self) -> None:
        """Read new rows and publish the statuses. While the database is away, the levels hold."""
        with self._lock:
            self._register = (self._watcher and self._watcher.current()) or Register()
            try:
                self._tracker.update(self._register)
            except StoreError as error:
                if not self.database_trouble:
                    log.warning("%s", error)
                self.database_trouble = str(error)
            else:
                self.database_trouble = ""
            if self.is_ready or not self.database_trouble:
                self._publish()
                self.is_ready = True
            self._updated_s = time.monotonic()

    def act(
        self, key: Key, action: Action, *, note: str = "", fault: str = "", seconds: float = 0
    ) -> Event:
        """Log what someone did. `fault` corrects a confirmed one; `seconds` is a shelving's."""
        with self._unless_stalled():
            if (status := self._statuses.get(key)) is None:
                raise BearingwatchError(f"no sensor is called {key.sensor!r}")
            if action in _NEED_A_LEVEL and not status.level:
                raise BearingwatchError(f"{key.sensor} has no warning or alarm")
            if action is Action.SHELVED and not 0 < seconds <= LONGEST_SHELVING_S:
                raise BearingwatchError("a bearing is shelved for up to 90 days")
            if len(note) > LONGEST_NOTE:
                raise BearingwatchError(f"a note has at most {LONGEST_NOTE} characters")
            now_ns, last_ns = time.time_ns(), status.last_row_ns or 0
            # A reset covers the rows that are still on their way; the rest cover what was seen.
            covers_unseen = key.source == LIVE and action in RESETS
            event = Event(
                key=key,
                action=action,
                time_ns=now_ns,
                row_ns=max(now_ns, last_ns) if covers_unseen else last_ns,
                fault=fault or status.fault,
                note=note,
                until_ns=now_ns + round(seconds * NS) if action is Action.SHELVED else None,
            )
            self._tracker.record(event)
            self._publish()
        return event

    def save(self) -> None:
        """Checkpoint every bearing, so that the next start has little to read."""
        with self._lock:
            self._tracker.commit(with_checkpoints=True)

    @contextmanager
    def _unless_stalled(self) -> Iterator[None]:
        """Take the lock. Behind an update that hangs, a person gets an answer and not a wait."""
        while not self._lock.acquire(timeout=1):
            if stall := self.stall:
                raise BearingwatchError(f"the monitor is stuck: {stall}")
        try:
            yield
        finally:
            self._lock.release()

    def _publish(self) -> None:
        tracks, never_heard = dict(self._tracker.tracks), Track()
        for entry in self._register:
            if Key(entry.sensor, REPLAY) not in tracks:
                tracks.setdefault(Key(entry.sensor), never_heard)
        sources, now_ns = self._sources(tracks), time.time_ns()
        statuses = [
            describe(
                key,
                self._register.get(key.sensor),
                track.bearing,
                events=track.events,
                heard_from=sources.get(key, ""),
                is_behind=track.unread_ns is not None and not self.database_trouble,
                now_ns=now_ns,
            )
            for key, track in tracks.items()
        ]
        self._statuses = {each.key: each for each in _worst_first(statuses)}

    def _sources(self, tracks: dict[Key, Track]) -> dict[Key, str]:
        machines: dict[tuple[str, str, str], dict[str, Bearing]] = {}
        for key, track in tracks.items():
            was_raised = bool(track.bearing.changes)
            if was_raised and (entry := self._register.get(key.sensor)) and entry.machine:
                place = key.source, entry.site, entry.machine
                machines.setdefault(place, {})[key.sensor] = track.bearing
        kinematics = {entry.sensor: entry.kinematics for entry in self._register}
        return {
            Key(sensor, source): origin
            for (source, *_), machine in machines.items()
            for sensor, origin in heard_from(machine, kinematics).items()
        }


def _worst_first(statuses: Sequence[BearingStatus]) -> list[BearingStatus]:
    """Sort them, and leave out what has left the plant: unregistered, sound, and long silent."""
    shown = (
        each
        for each in statuses
        if each.registered
        or each.level
        or each.state is not State.SILENT
        or (each.age_s or 0) < 86_400
    )
    return sorted(shown, key=lambda each: (-each.rank, each.key))
