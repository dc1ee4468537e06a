"""The evidence as the console sees it, and the thread that gathers it."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import cast

from bearingwatch.background import repeating
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.recordings import open_recording
from bearingwatch.recordings.writer import wav_of
from monitor.context import Context
from monitor.evidence.archive import NOW, Archive, Kept, kept_as
from monitor.evidence.budget import Budget
from monitor.evidence.cases import by_bearing, replacements, reset_ns, reviews_of, worth_of
from monitor.evidence.exhibit import Exhibit, Kind
from monitor.evidence.export import Case, zip_of
from monitor.evidence.keeper import Keeper
from monitor.evidence.listener import Listener
from monitor.evidence.recent import Recent
from monitor.fleet import Fleet
from monitor.status import Change, Key

MEMORY_BYTES = 2**27
_ROUND_S = 1.0
_VIEWED_S = 30.0
_SHOWN_S = 120.0

log = logging.getLogger(__name__)


class Evidence:
    """What has been kept of each bearing. Any thread may ask."""

    def __init__(self, fleet: Fleet, archive: Archive, recent: Recent) -> None:
        self._fleet, self._archive, self._recent = fleet, archive, recent
        self._lock = threading.Lock()
        self._viewed_s: dict[Key, float] = {}
        self._shown_s: dict[tuple[Key, int], float] = {}

    def latest(self, key: Key) -> Exhibit | None:
        """Return the newest, and listen for fresh frames for the next half minute.

        A fresh frame is a snapshot that `exhibits` leaves out. Its file stays for two minutes.
        """
        if status := self._fleet.status(key):
            frames = self._recent.of(key)[-1:]
            with self._lock:
                self._viewed_s[key] = time.monotonic()
                self._shown_s |= {(key, each.start_ns): time.monotonic() for each in frames}
            if frames:
                with suppress(BearingwatchError):  # the keeper reports a full disk
                    content = wav_of(frames, status.entry.kinematics)
                    self._archive.add(key, kept_as(NOW, frames), content)
        files = sorted(self._archive.of(key), key=lambda each: (each.last_ns, each.start_ns))
        return next(self._opened(key, files[::-1]), None)

    def baseline(self, key: Key) -> Exhibit | None:
        """Return the present bearing's; None until it has run soundly since its last reset."""
        since_ns = reset_ns(self._fleet.events(key))
        files = [
            each
            for each in self._archive.of(key)
            if each.kind == "baseline" and each.start_ns > since_ns
        ]
        return next(self._opened(key, files), None)

    def exhibits(self, key: Key) -> list[Exhibit]:
        """Return all that are kept, oldest first."""
        return list(self._opened(key, [each for each in self._archive.of(key) if each.kind != NOW]))

    def confirmed_cases(self) -> Iterator[bytes]:
        """Stream a zip of the confirmed and rejected alarms, with `manifest.csv` for `train`."""
        return zip_of(self._cases())

    def viewed(self) -> list[Key]:
        """Return the bearings that someone is looking at, and delete the frames long shown."""
        now_s = time.monotonic()
        with self._lock:
            self._viewed_s = {k: s for k, s in self._viewed_s.items() if now_s - s < _VIEWED_S}
            stale = [name for name, shown_s in self._shown_s.items() if now_s - shown_s > _SHOWN_S]
            for key, start_ns in stale:
                del self._shown_s[key, start_ns]
                for kept in self._archive.of(key):
                    if (kept.kind, kept.start_ns) == (NOW, start_ns):
                        self._archive.remove(key, kept)
            return list(self._viewed_s)

    def _cases(self) -> Iterator[Case]:
        for key, events in sorted(by_bearing(self._fleet.events()).items()):
            reviews = reviews_of(self._archive.of(key), _changes(self._fleet, key), events)
            for kept, review in sorted(reviews.items()):
                for exhibit in self._opened(key, [kept]):
                    yield Case(exhibit, review, replacements(events, kept.start_ns))

    def _opened(self, key: Key, files: Sequence[Kept]) -> Iterator[Exhibit]:
        for kept in files:
            try:
                recording = open_recording(self._archive.path(key, kept))
            except BearingwatchError as error:  # dropped for room, or deleted by hand
                log.debug("%s", error)
                continue
            yield Exhibit(
                key=key,
                kind="snapshot" if kept.kind == NOW else cast("Kind", kept.kind),
                start_ns=kept.start_ns,
                seconds=recording.seconds,
                path=recording.path,
                rate_hz=recording.rate_hz,
                unit=recording.unit,
                rpm=recording.rpm,
            )


@contextmanager
def keeping_evidence(context: Context) -> Iterator[Evidence]:
    """Listen to frames and keep some, while the block lasts."""
    fleet, settings = context.fleet, context.settings.monitor
    folder = settings.state_dir / "evidence" / "v1"
    archive = Archive(folder, settings.evidence_max_bytes, partial(_ranked, fleet))
    archive.load()
    recent = Recent(MEMORY_BYTES)
    listener, evidence = Listener(recent), Evidence(fleet, archive, recent)
    keeper = Keeper(fleet, archive, recent, listener, Budget(settings.evidence_bytes_per_s))
    with connect(
        context.settings.broker, on_connect=listener.connected, on_message=listener.receive
    ) as link:

        def chore() -> None:
            keeper.round(evidence.viewed())
            link.raise_if_refused()

        with repeating(chore, name="evidence", every_s=_ROUND_S):
            yield evidence
        keeper.round((), is_last=True)


def _ranked(fleet: Fleet, files: Mapping[Key, Sequence[Kept]]) -> Iterator[tuple[int, Kept, Key]]:
    events = by_bearing(fleet.events())
    for key, own in files.items():
        ranks = worth_of(key, own, _changes(fleet, key), events.get(key, ()))
        yield from ((rank, kept, key) for rank, kept in zip(ranks, own, strict=True))


def _changes(fleet: Fleet, key: Key) -> tuple[Change, ...]:
    status = fleet.status(key)
    return status.changes if status else ()
