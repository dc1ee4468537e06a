"""One round of keeping evidence: write what is worth it, and choose whom to listen to next."""

import logging
import math
import time
from collections.abc import Collection, Iterator, Sequence

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.writer import unbroken_runs, wav_of
from bearingwatch.schema import LIVE
from monitor.events import Event
from monitor.evidence.archive import NOW, Archive, kept_as
from monitor.evidence.budget import EVERY_SENSOR, Budget
from monitor.evidence.cases import by_bearing
from monitor.evidence.listener import Listener
from monitor.evidence.recent import Recent
from monitor.evidence.selection import FRAMES_AFTER, FRAMES_BEFORE, Selection, is_suspect
from monitor.fleet import Fleet
from monitor.status import BearingStatus, Key, State

_PAUSE_S = 3.0  # after a frame's own length, no next frame is waited for
_FORGET_S = 60.0
_RETRY_S = 60.0
_FIRST_CHORES = 3

log = logging.getLogger(__name__)


class Keeper:
    """Used by one thread."""

    def __init__(
        self, fleet: Fleet, archive: Archive, recent: Recent, listener: Listener, budget: Budget
    ) -> None:
        self._fleet, self._archive, self._recent = fleet, archive, recent
        self._listener, self._budget = listener, budget
        self._selections: dict[Key, Selection] = {}
        self._replay_rows: dict[Key, tuple[int | None, float]] = {}
        self._retry_s: dict[str, float] = {}
        self._complaint = ""
        self._chosen: set[str] = set()
        self._round_s = time.monotonic()

    def round(self, viewed: Collection[Key], *, is_last: bool = False) -> None:
        """Do what is due. Until the register is known, nothing is listened to."""
        if not self._fleet.is_ready:
            return
        events = by_bearing(self._fleet.events())
        for key, quiet_s in self._recent.quiet_s().items():
            if status := self._fleet.status(key):
                self._keep(status, events.get(key, ()), math.inf if is_last else quiet_s)
                self._recent.trim(key, status.last_row_ns or 0, keep=FRAMES_BEFORE + FRAMES_AFTER)
            is_listened_to = not self._chosen.isdisjoint((key.sensor, EVERY_SENSOR))
            if quiet_s > _FORGET_S and not (status and is_listened_to):
                self._recent.trim(key, math.inf, keep=0)

        now_s, statuses = time.monotonic(), self._fleet.statuses()
        entries = {each.key.sensor: each.entry for each in statuses}
        active = [each for each in statuses if self._is_sending(each, now_s)]
        sending = {each.key.sensor for each in active}
        self._budget.spend(self._listener.take_heard(), sending, now_s - self._round_s)
        self._round_s = now_s
        wanted = [key.sensor for key in viewed if key.sensor in entries]
        wanted += self._wanted(active, events)
        self._chosen = self._budget.choose(wanted, sending, len(entries) - len(sending))
        self._listener.listen_to(self._chosen, entries)

    def _wanted(
        self, statuses: Sequence[BearingStatus], events: dict[Key, list[Event]]
    ) -> Iterator[str]:
        """Yield the sensors that there is a reason to hear, the most urgent first."""
        suspects, chores = [], []
        alarms, baselines, snapshots = map(self._may_write, ("alarm", "baseline", "snapshot"))
        for status in statuses:
            selection, sensor = self._selection(status.key), status.key.sensor
            if alarms and selection.lacks_alarm(status):
                yield sensor
            elif alarms and is_suspect(status):
                suspects.append((-status.suspicion, sensor))
            if baselines and selection.lacks_baseline(status, events.get(status.key, ())):
                chores.append((0, self._budget.turns(sensor), sensor))
            elif snapshots and selection.lacks_snapshot(status):
                chores.append((1, self._budget.turns(sensor), sensor))
        # A plant can have many lasting suspects, and must still get its baselines.
        in_order = [sensor for *_, sensor in sorted(chores)]
        yield from in_order[:_FIRST_CHORES]
        yield from (sensor for _, sensor in sorted(suspects))
        yield from in_order[_FIRST_CHORES:]

    def _keep(self, status: BearingStatus, events: Sequence[Event], quiet_s: float) -> None:
        selection, frames = self._selection(status.key), self._recent.of(status.key)
        wait = bool(frames) and quiet_s < frames[-1].seconds + _PAUSE_S
        for kind, picked, raised_ns in selection.picks(status, events, frames, wait=wait):
            for run in unbroken_runs(picked) if self._may_write(kind) else ():
                kept = kept_as(kind, run, raised_ns)
                try:
                    self._archive.add(status.key, kept, wav_of(run, status.entry.kinematics))
                except BearingwatchError as error:
                    if not self._complaint:
                        log.warning("evidence is not kept: %s", error)
                    self._complaint = kind
                    self._retry_s[kind] = time.monotonic() + _RETRY_S
                    break
                selection.note(kept)
                self._complaint = "" if self._complaint == kind else self._complaint

    def _may_write(self, kind: str) -> bool:
        return time.monotonic() >= self._retry_s.get(kind, 0)

    def _selection(self, key: Key) -> Selection:
        if (selection := self._selections.get(key)) is None:
            selection = self._selections[key] = Selection()
            for kept in self._archive.of(key):
                if kept.kind != NOW:
                    selection.note(kept)
        return selection

    def _is_sending(self, status: BearingStatus, now_s: float) -> bool:
        """A replay with its recorded times counts as silent even while its rows come."""
        if status.key.source == LIVE or status.state is not State.SILENT:
            return status.state is not State.SILENT
        row_ns, since_s = self._replay_rows.get(status.key, (None, now_s))
        since_s = since_s if row_ns == status.last_row_ns else now_s
        self._replay_rows[status.key] = status.last_row_ns, since_s
        return now_s - since_s < _FORGET_S
