"""From what is remembered of a bearing, and the wall clock, to its status."""

from collections.abc import Sequence
from dataclasses import replace

from bearingwatch.register import RegisterEntry
from monitor.decision.bearing import Bearing
from monitor.decision.reading import VELOCITY, level_field
from monitor.decision.signs import zone_of
from monitor.events import RESETS, Action, Event
from monitor.status import NS, BearingStatus, Key, Level, State, duration_words


def describe(  # noqa: PLR0913
    key: Key,
    entry: RegisterEntry | None,
    bearing: Bearing,
    *,
    events: Sequence[Event],
    heard_from: str,
    is_behind: bool,
    now_ns: int,
) -> BearingStatus:
    """Return the status. A bearing `is_behind` while it has unread rows, and so is not silent."""
    cadence, state, state_reason = bearing.cadence, bearing.state, bearing.state_reason
    age_s = None if cadence.last_ns is None else max((now_ns - cadence.last_ns) / NS, 0)
    if age_s is None:
        state, state_reason = State.SILENT, "no frame has come yet"
    elif age_s > cadence.silent_after_s and not is_behind:
        state, state_reason = State.SILENT, f"no frame for {duration_words(age_s)}"

    band = None if bearing.band is None else bearing.bands[bearing.band]
    learned = band.levels_db if band and band.complete else {}
    watch = bearing.watches.get(bearing.fault)
    level, reason = bearing.level, bearing.evidence
    if heard_from:
        level, reason = Level.WARNING, f"it hears {heard_from}, which is the source: {reason}"
    status = BearingStatus(
        key=key,
        entry=entry or RegisterEntry(sensor=key.sensor),
        registered=entry is not None,
        level=level,
        fault=bearing.fault,
        reason=reason,
        state=state,
        state_reason=state_reason,
        changes=tuple(bearing.changes),
        heard_from=heard_from,
        suspicion=max((each.suspicion for each in bearing.watches.values()), default=0.0),
        last_row_ns=cadence.last_ns,
        age_s=age_s,
        latest=bearing.latest,
        baseline={
            level_field(name, bearing.unit): 10 ** (each.mean / 20)
            for name, each in learned.items()
        },
        baseline_ns=band.began_ns if band and learned else None,
        zone=zone_of(bearing.latest.get(VELOCITY), entry.iso_class if entry else ""),
        forecast=watch.trend.forecast
        if watch and level is Level.WARNING and not heard_from
        else None,
    )
    return _with_events(status, events, now_ns) if events else status


def _with_events(status: BearingStatus, events: Sequence[Event], now_ns: int) -> BearingStatus:
    """An acknowledgement lasts until the level rises, and a confirmation until it clears."""
    raised_ns = risen_ns = 0
    before = Level.OK
    for change in status.changes:
        if change.level > before:
            risen_ns, raised_ns = change.time_ns, raised_ns if before else change.time_ns
        before = change.level
    acknowledged, shelved_until_ns, review = False, None, ""
    for event in events:
        if event.action in (Action.SHELVED, Action.UNSHELVED, Action.REPLACED):
            shelved_until_ns = event.until_ns if (event.until_ns or 0) > now_ns else None
        if event.action in RESETS:
            acknowledged, review = False, ""
        elif status.level and event.action in (Action.ACKNOWLEDGED, Action.CONFIRMED):
            acknowledged |= event.row_ns >= risen_ns
            if event.action is Action.CONFIRMED and event.row_ns >= raised_ns:
                review = event.action.value
    return replace(
        status, acknowledged=acknowledged, shelved_until_ns=shelved_until_ns, review=review
    )
