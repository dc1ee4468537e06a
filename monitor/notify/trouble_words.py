"""The messages about sensors, the database and the disk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from monitor.advice import advice_for_state
from monitor.notify.message import Message
from monitor.notify.words import (
    Links,
    counted,
    list_lines,
    place_lines,
    place_words,
    short,
    time_words,
)
from monitor.status import BearingStatus, State

_HEADINGS = {State.SILENT: "Silent", State.BAD_SIGNAL: "Bad signal"}
_RECOVERED = "Working again"


def sensors_message(
    group: Sequence[BearingStatus], fleet: Sequence[BearingStatus], links: Links, now_ns: int
) -> Message:
    """Return one message for sensors that are all in trouble, or have all recovered."""
    first, headings = group[0], {_heading(each) for each in group}
    wholes, singles = _whole_groups(group, fleet)
    if len(group) == 1:
        subject, lines = f"the sensor at {place_words(first)}", place_lines(first)
        if first.sensor_trouble:
            lines.append(f"Evidence: {first.state_reason}")
    else:
        is_one_whole = len(wholes) == 1 and not singles
        subject = wholes[0][1] if is_one_whole else counted(len(group), "sensor")
        lines = list_lines(
            [f"{heading}: {words}" for heading, words in wholes] + [*map(_item, singles)]
        )
    lines.append(f"As of: {time_words(now_ns)}")
    if first.sensor_trouble:
        if raised := sum(bool(each.level) for each in group):
            lines.append(f"Still standing: the raised level of {counted(raised, 'bearing')}")
        states = sorted({each.state for each in group})
        lines += [f"What to do: {advice_for_state(state)}" for state in states]
    return Message(
        tone="warning" if first.sensor_trouble else "success",
        title=f"{_heading(first) if len(headings) == 1 else 'Sensor trouble'}: {subject}",
        lines=tuple(lines),
        link=links.bearing(first.key) if len(group) == 1 else links.fleet,
    )


@dataclass(frozen=True, kw_only=True, slots=True)
class _OwnTrouble:
    """The words for something that ails the monitor itself."""

    tone: Literal["warning", "failure"]
    title: str
    advice: str
    recovery: str

    def __call__(self, trouble: str, links: Links, since_ns: int) -> Message:
        """Return the message that it has begun, or with a blank `trouble` that it is over."""
        since = f"Since: {time_words(since_ns)}"
        if not trouble:
            title = f"{_RECOVERED}: {self.recovery}"
            return Message(tone="success", title=title, lines=(since,), link=links.fleet)
        lines = since, f"Evidence: {trouble[:300]}", f"What to do: {self.advice}"
        return Message(tone=self.tone, title=self.title, lines=lines, link=links.fleet)


database_message = _OwnTrouble(
    tone="failure",
    title="No bearing is watched: the monitor is not judging",
    advice="Check that InfluxDB is running, has disk space and takes the monitor's login. "
    "If it does, restart the monitor. Meanwhile a new fault would go unseen.",
    recovery="the monitor is judging",
)
disk_message = _OwnTrouble(
    tone="warning",
    title="Disk trouble: the monitor cannot save its state",
    advice="Make room on that disk before you restart the monitor. It goes on judging, "
    "but records no acknowledgement, and a restart would lose its unsent messages.",
    recovery="the monitor is saving its state",
)


def _heading(status: BearingStatus) -> str:
    return _HEADINGS.get(status.state, _RECOVERED)


def _item(status: BearingStatus) -> str:
    why = f" ({status.state_reason})" if status.sensor_trouble else ""
    return f"{_heading(status)}: {place_words(status)}{why}"


def _whole_groups(
    group: Sequence[BearingStatus], fleet: Sequence[BearingStatus]
) -> tuple[list[tuple[str, str]], list[BearingStatus]]:
    """Return a heading and words for each site or agent that is wholly affected, and the rest."""
    wholes, rest = [], sorted(group, key=lambda each: each.key)
    for column in ("site", "agent"):
        sizes = Counter(
            getattr(each.entry, column) for each in fleet if each.last_row_ns is not None
        )
        affected = Counter((getattr(each.entry, column), _heading(each)) for each in rest)
        names = set()
        for (name, heading), count in sorted(affected.items()):
            if name and count == sizes[name] > 1:
                wholes.append((heading, f"all {count:,} sensors of {column} {short(name)}"))
                names.add(name)
        rest = [each for each in rest if getattr(each.entry, column) not in names]
    return wholes, rest
