"""Which of a bearing's frames are worth keeping, in the rows' own time. It does no I/O."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bearingwatch.assessment import NORMAL
from bearingwatch.frame import Frame
from bearingwatch.schema import probability_field
from monitor.events import Action, Event
from monitor.evidence.archive import Kept
from monitor.evidence.cases import reset_ns, spells_of
from monitor.status import NS, BearingStatus, Level, State

FRAMES_BEFORE, FRAMES_AFTER = 15, 10
SUSPECT = 0.1  # one sure frame is enough
_SNAPSHOT_NS, _RAISED_SNAPSHOT_NS = 86_400 * NS, 3600 * NS
_P_NORMAL = probability_field(NORMAL)
_NOT_RUNNING = (State.STOPPED, State.BAD_SIGNAL)


class Pick(NamedTuple):
    """Frames to keep. `raised_ns` is as in `Kept`."""

    kind: str
    frames: Sequence[Frame]
    raised_ns: int = 0


@dataclass(slots=True)
class Selection:
    """What one bearing has had kept. It outlives the files, or dropped ones would be retaken."""

    baseline_ns: int = -1
    newest_ns: int | None = None
    alarms: list[Kept] = field(default_factory=list)

    def note(self, kept: Kept) -> None:
        """Take in a file."""
        self.newest_ns = max(self.newest_ns or 0, kept.last_ns)
        if kept.kind == "baseline":
            self.baseline_ns = max(self.baseline_ns, kept.start_ns)
        elif kept.kind == "alarm":
            self.alarms = [*self.alarms[-4 * (FRAMES_BEFORE + FRAMES_AFTER) :], kept]

    def lacks_alarm(self, status: BearingStatus) -> bool:
        """Whether frames of the standing level are still to be kept."""
        if not status.level or not status.changes or status.state in _NOT_RUNNING:
            return False
        return self._count(status.changes[-1].time_ns, math.inf) < FRAMES_AFTER

    def lacks_baseline(self, status: BearingStatus, events: Sequence[Event]) -> bool:
        """Whether it needs one, and its last row would do."""
        if self.baseline_ns > (reset_ns(events) if events else -1):
            return False
        if status.level or status.suspicion >= SUSPECT or status.state in _NOT_RUNNING:
            return False
        if not status.latest:
            return False
        resets = [each for each in events if each.action in (Action.REJECTED, Action.REPLACED)]
        is_called_sound = bool(resets) and resets[-1].action is Action.REJECTED
        return is_called_sound or status.latest.get(_P_NORMAL, 1) >= 0.5

    def lacks_snapshot(self, status: BearingStatus) -> bool:
        """Whether one is due."""
        if status.last_row_ns is None or status.state in _NOT_RUNNING:
            return False
        every_ns = _RAISED_SNAPSHOT_NS if status.level else _SNAPSHOT_NS
        return self.newest_ns is None or status.last_row_ns - self.newest_ns >= every_ns

    def picks(
        self, status: BearingStatus, events: Sequence[Event], frames: Sequence[Frame], *, wait: bool
    ) -> Iterator[Pick]:
        """Yield what to keep; `note` each before the next. `wait` says that more will soon come."""
        judged = [each for each in frames if each.start_ns <= (status.last_row_ns or 0)]
        if not judged:
            return
        yield from self._around_changes(status, judged, wait=wait)
        # The status speaks for the last row's frame alone.
        last = judged[-1]
        if last.start_ns != status.last_row_ns or self.lacks_alarm(status):
            return
        is_new = last.start_ns > reset_ns(events)
        if is_new and self.lacks_baseline(status, events) and _is_running(last):
            yield Pick("baseline", [last])
        elif self.lacks_snapshot(status):
            yield Pick("snapshot", [last], _raised_ns(status, last))

    def _around_changes(
        self, status: BearingStatus, frames: Sequence[Frame], *, wait: bool
    ) -> Iterator[Pick]:
        times = [-1, *(change.time_ns for change in status.changes), math.inf]
        for index, change in enumerate(status.changes):
            since_ns, at_ns, until_ns = times[index : index + 3]
            if not change.level or until_ns <= frames[0].start_ns:
                continue
            if (lacking := FRAMES_AFTER - self._count(at_ns, until_ns)) <= 0:
                continue
            before = [each for each in frames if since_ns < each.start_ns < at_ns]
            if before := self._unkept(before[-FRAMES_BEFORE:]):
                yield Pick("alarm", before, _raised_ns(status, before[0]))
            after = self._unkept([each for each in frames if at_ns <= each.start_ns < until_ns])
            if status.state in _NOT_RUNNING:  # any later one may be of the machine at rest
                after = [each for each in after if each.start_ns == at_ns]
            if after and (len(after) >= lacking or until_ns < math.inf or not wait):
                yield Pick("alarm", after[:lacking], _raised_ns(status, after[0]))

    def _count(self, from_ns: float, until_ns: float) -> int:
        return sum(each.frames for each in self.alarms if from_ns <= each.start_ns < until_ns)

    def _unkept(self, frames: Sequence[Frame]) -> list[Frame]:
        return [
            frame
            for frame in frames
            if not any(each.start_ns <= frame.start_ns <= each.last_ns for each in self.alarms)
        ]


def is_suspect(status: BearingStatus) -> bool:
    """Whether the next level may be near, so that the frames before it should be at hand."""
    is_rising = status.suspicion >= SUSPECT and status.level < Level.ALARM
    return is_rising and status.state not in _NOT_RUNNING


def _raised_ns(status: BearingStatus, frame: Frame) -> int:
    spells = spells_of(status.changes)
    return next((each.from_ns for each in spells if each.from_ns <= frame.start_ns < each.to_ns), 0)


def _is_running(frame: Frame) -> bool:
    """A status shows a bad signal only once it lasts, and an old replay only as silent."""
    from scorer.dsp.quality import NotJudgedError, check_running, check_signal
    from scorer.dsp.spectrum import spectrum_of

    running = False
    for channel in frame.signal():
        spectrum = spectrum_of(channel, frame.rate_hz)
        try:
            check_signal(channel, spectrum)
        except NotJudgedError:
            return False
        try:
            check_running(spectrum, frame.unit)
        except NotJudgedError:
            continue
        running = True
    return running and frame.rpm != 0
