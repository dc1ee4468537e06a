"""What is new about a bearing's level, given what people were told. No clock and no I/O.

Late rows rewrite a bearing's changes, so nothing is matched by its exact time: the present level
is compared with the told one, and a past episode is known if it overlaps one that was dealt with.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from monitor.status import NS, UNSPECIFIC, ZONE, BearingStatus, Change, Level

_LATE_S = 120
_KEPT_SPANS = 40


@dataclass(frozen=True, kw_only=True, slots=True)
class Told:
    """The outbox stores these fields by name. Times are the rows'.

    Attributes:
        level: What people believe.
        faults: Those named since it was raised, the latest last.
        open_ns: When the present episode began, if it has been told or kept quiet.
        spans: The first and last time of each earlier one.
        heard_from: The first source that the bearing heard in the present episode.
    """

    level: Level = Level.OK
    faults: tuple[str, ...] = ()
    open_ns: int | None = None
    spans: tuple[tuple[int, int], ...] = ()
    shelved: bool = False
    heard_from: str = ""


class Kind(Enum):
    """Why a message is due."""

    RAISED = auto()
    ESCALATED = auto()
    NAMED = auto()
    EASED = auto()
    """Only zone C is left, so the return of what was told would be news."""
    UNSHELVED = auto()
    CLEARED = auto()
    PASSED = auto()
    """It was raised and has cleared again, all before the monitor saw it."""


@dataclass(frozen=True, slots=True)
class News:
    """`change` is the one to tell of. For `CLEARED`, it holds the level that no longer stands."""

    kind: Kind
    status: BearingStatus
    change: Change
    is_late: bool


class _Episode(NamedTuple):
    first_ns: int
    last_ns: int
    worst: Change


def review(
    status: BearingStatus, told: Told, *, lowest: Level, now_ns: int
) -> tuple[News | None, Told]:
    """Return the news, if any, and what to remember once it has been sent."""
    past, began_ns = _episodes(status.changes)
    if status.level:
        news, after = _of_standing(status, told, began_ns, lowest, now_ns)
    else:
        news, after = _of_clearing(status, told, past, now_ns)
    after = replace(after, shelved=not status.may_page)
    unknown = [each for each in past if each.worst.level >= lowest and not _is_known(each, after)]
    if news or not unknown:
        return news, after
    spans = (*after.spans, *((each.first_ns, each.last_ns) for each in unknown))
    worst = max((each.worst for each in reversed(unknown)), key=lambda change: change.level)
    news = News(Kind.PASSED, status, worst, is_late=True) if status.may_page else None
    return news, replace(after, spans=spans[-_KEPT_SPANS:])


def _of_standing(
    status: BearingStatus, told: Told, began_ns: int, lowest: Level, now_ns: int
) -> tuple[News | None, Told]:
    open_ns = began_ns if told.open_ns is None else told.open_ns
    if status.heard_from or not status.may_page:
        return None, replace(told, open_ns=open_ns, heard_from=told.heard_from or status.heard_from)
    if _has_eased(status, told):
        change = status.changes[-1]
        after = replace(told, level=status.level, faults=(ZONE,), heard_from="")
        return News(Kind.EASED, status, change, _is_late(change, now_ns)), after
    if status.level < told.level and any(
        later.level < earlier.level and later.time_ns > open_ns
        for earlier, later in pairwise(status.changes)
    ):
        told = replace(told, level=status.level)  # it fell unseen, so an alarm is news again
    if status.level < lowest:
        return None, told
    if told.shelved:
        kind = Kind.UNSHELVED
    elif status.level > told.level:
        kind = Kind.ESCALATED if told.level else Kind.RAISED
    elif status.fault not in (*UNSPECIFIC, *told.faults):
        kind = Kind.NAMED
    else:
        return None, replace(told, heard_from="")
    change = status.changes[-1]
    is_late = _is_late(change, now_ns) and not told.shelved and not told.heard_from
    faults = (*(each for each in told.faults if each != status.fault), status.fault)
    level = max(status.level, told.level)
    after = replace(told, level=level, faults=faults, open_ns=open_ns, heard_from="")
    return News(kind, status, change, is_late), after


def _has_eased(status: BearingStatus, told: Told) -> bool:
    """Late rows that take a fault out of the history do not ease it: they may put it back."""
    if (status.level, status.fault) != (Level.WARNING, ZONE):
        return False
    was_worse = told.level > status.level or any(each not in UNSPECIFIC for each in told.faults)
    return was_worse and any(each.level for each in status.changes[-2:-1])


def _of_clearing(
    status: BearingStatus, told: Told, past: Sequence[_Episode], now_ns: int
) -> tuple[News | None, Told]:
    if told.open_ns is None or (told.level and not status.may_page):
        return None, told
    own = [each for each in past if each.last_ns >= told.open_ns]
    last_ns = own[-1].last_ns if own else status.last_row_ns or told.open_ns
    after = Told(spans=(*told.spans, (told.open_ns, last_ns))[-_KEPT_SPANS:])
    if not told.level:
        return None, after
    was_quiet = told.shelved or told.heard_from
    if not was_quiet and (worse := [each for each in own if each.worst.level > told.level]):
        return News(Kind.PASSED, status, worse[-1].worst, is_late=True), after
    reason = status.changes[-1].reason if own else "rows that came late no longer bear it out"
    change = Change(time_ns=last_ns, level=told.level, fault=told.faults[-1], reason=reason)
    return News(Kind.CLEARED, status, change, not own or _is_late(change, now_ns)), after


def _episodes(changes: Sequence[Change]) -> tuple[list[_Episode], int]:
    """Return those that have ended, and when the standing one began (0 if there is none)."""
    past, raised = [], list[Change]()
    for change in changes:
        if change.level:
            raised.append(change)
        elif raised:
            worst = max(reversed(raised), key=lambda each: each.level)
            past.append(_Episode(raised[0].time_ns, change.time_ns, worst))
            raised = []
    return past, raised[0].time_ns if raised else 0


def _is_known(episode: _Episode, told: Told) -> bool:
    if told.open_ns is not None and episode.last_ns >= told.open_ns:
        return True
    return any(first <= episode.last_ns and episode.first_ns <= last for first, last in told.spans)


def _is_late(change: Change, now_ns: int) -> bool:
    return now_ns - change.time_ns > _LATE_S * NS
