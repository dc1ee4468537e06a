"""What people's reviews say of each recording, and so what it is worth keeping."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bearingwatch.schema import LIVE
from monitor.events import RESETS, REVIEWS, Action, Event
from monitor.evidence.archive import NOW, Kept
from monitor.status import Change, Key

_SNAPSHOT, _REPLAYED, _ALARM, _LONGEST = range(4)


class Spell(NamedTuple):
    """From a level being raised to its clearing, in the rows' time, both included."""

    from_ns: int
    to_ns: float


def spells_of(changes: Sequence[Change]) -> list[Spell]:
    """Return the spells of warning or alarm, oldest first."""
    spells, raised_ns = [], None
    for change in changes:
        if change.level and raised_ns is None:
            raised_ns = change.time_ns
        elif not change.level and raised_ns is not None:
            spells.append(Spell(raised_ns, change.time_ns))
            raised_ns = None
    return spells if raised_ns is None else [*spells, Spell(raised_ns, math.inf)]


def by_bearing(events: Sequence[Event]) -> dict[Key, list[Event]]:
    """Group events, keeping their order."""
    groups: dict[Key, list[Event]] = {}
    for event in events:
        groups.setdefault(event.key, []).append(event)
    return groups


def reset_ns(events: Sequence[Event]) -> int:
    """Return the time after which frames belong to the present baseline."""
    return max((event.row_ns for event in events if event.action in RESETS), default=-1)


def replacements(events: Sequence[Event], time_ns: int) -> int:
    """Count how often the bearing had been replaced by then."""
    return sum(event.action is Action.REPLACED and event.row_ns < time_ns for event in events)


def reviews_of(
    files: Sequence[Kept], changes: Sequence[Change], events: Sequence[Event]
) -> dict[Kept, Event]:
    """Return the last review of the spell that each file was recorded in, where it has one.

    The baseline that a reviewed spell was measured against goes with it.
    """
    reviews = [event for event in events if event.action in REVIEWS]
    if not reviews:
        return {}
    found: dict[Kept, Event] = {}
    for from_ns, to_ns in _forgotten_spells(files, changes, events) + spells_of(changes):
        if inside := [event for event in reviews if from_ns <= event.row_ns <= to_ns]:
            case = [each for each in files if each.raised_ns and from_ns <= each.start_ns <= to_ns]
            since_ns = reset_ns([event for event in events if event.row_ns < from_ns])
            baselines = [
                each
                for each in files
                if case and each.kind == "baseline" and since_ns < each.start_ns < from_ns
            ]
            found |= dict.fromkeys((*baselines, *case), inside[-1])
    return found


def worth_of(
    key: Key, files: Sequence[Kept], changes: Sequence[Change], events: Sequence[Event]
) -> list[int]:
    """Rank a bearing's files for the archive."""
    reviewed, since_ns = reviews_of(files, changes, events), reset_ns(events)

    def worth(kept: Kept) -> int:
        if kept in reviewed:
            return _LONGEST
        if kept.kind == "snapshot":
            return _SNAPSHOT
        # A frame on show ranks as an alarm, so that old alarms cannot blank the console.
        if key.source != LIVE and kept.kind != NOW:
            return _REPLAYED
        return _LONGEST if kept.kind == "baseline" and kept.start_ns > since_ns else _ALARM

    return [worth(each) for each in files]


def _forgotten_spells(
    files: Sequence[Kept], changes: Sequence[Change], events: Sequence[Event]
) -> list[Spell]:
    """A status holds only its latest changes, but a file's name holds the start of its spell."""
    known_ns = changes[0].time_ns if changes else math.inf
    starts = sorted({each.raised_ns for each in files if 0 < each.raised_ns < known_ns})
    resets = [event.row_ns for event in events if event.action in RESETS]
    return [
        Spell(int(from_ns), min([next_ns - 1, *(each for each in resets if each >= from_ns)]))
        for from_ns, next_ns in pairwise([*starts, known_ns])
    ]
