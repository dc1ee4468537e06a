"""One page of the fleet, filtered."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from monitor.console.wording import UNSEEN, is_unseen, state_words, tone_of
from monitor.status import BearingStatus, fault_words

PAGE_ROWS = 50


@dataclass(frozen=True, kw_only=True, slots=True)
class Listing:
    """`counts` are of the whole fleet, by tone, so that no filter hides an alarm."""

    total: int
    counts: Counter[str]
    matches: int
    rows: Sequence[BearingStatus]
    page: int
    pages: int


def listing_of(statuses: Sequence[BearingStatus], *, find: str, show: str, page: int) -> Listing:
    """Keep the bearings of the tone `show`, if any, that have every word of `find`."""
    tones = [_tones(each) for each in statuses]
    wanted = find.casefold().split()
    matches = [
        status
        for status, own in zip(statuses, tones, strict=True)
        if (not show or show in own) and (not wanted or _has_words(status, wanted))
    ]
    pages = max(math.ceil(len(matches) / PAGE_ROWS), 1)
    page = min(max(page, 1), pages)
    return Listing(
        total=len(statuses),
        counts=Counter(tone for own in tones for tone in own),
        matches=len(matches),
        rows=matches[(page - 1) * PAGE_ROWS : page * PAGE_ROWS],
        page=page,
        pages=pages,
    )


def _tones(status: BearingStatus) -> set[str]:
    return {tone_of(status), UNSEEN} if is_unseen(status) else {tone_of(status)}


def _has_words(status: BearingStatus, wanted: Sequence[str]) -> bool:
    entry = status.entry
    facts = (*status.key, entry.site, entry.machine, entry.position, entry.agent, entry.bearing)
    text = " ".join((*facts, fault_words(status.fault), state_words(status))).casefold()
    return all(word in text for word in wanted)
