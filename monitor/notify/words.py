"""What all messages say alike: places, times, lists and links."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from monitor.status import NS, BearingStatus, Key

_LONGEST_NAME = 60
_LONGEST_LIST = 15


class Links(NamedTuple):
    """Addresses in the console."""

    fleet: str
    bearing: Callable[[Key], str]


def short(name: str) -> str:
    """Return a name, cut where it would crowd out the message."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def place_words(status: BearingStatus) -> str:
    """Return where a bearing is, such as `North, Pump 1, drive end`."""
    entry = status.entry
    sensor = "" if entry.machine and entry.position else entry.sensor
    parts = entry.site, entry.machine, entry.position, sensor
    return ", ".join(short(part) for part in dict.fromkeys(parts) if part)


def place_lines(status: BearingStatus) -> list[str]:
    """Return a line for each thing that the register says of a bearing."""
    entry = status.entry
    parts = {
        "Site": entry.site,
        "Machine": entry.machine,
        "Position": entry.position,
        "Bearing": "" if "=" in entry.bearing else entry.bearing,  # a type, not orders or sizes
        "Sensor": entry.sensor,
    }
    return [f"{label}: {short(name)}" for label, name in parts.items() if name]


def time_words(time_ns: int) -> str:
    """Return a time in the monitor's own zone, which it names."""
    return f"{datetime.fromtimestamp(time_ns // NS, UTC).astimezone():%Y-%m-%d %H:%M:%S %Z}"


def list_lines(items: Sequence[str]) -> list[str]:
    """Return the first few as a list, and count the rest."""
    lines = [f"• {item}" for item in items[:_LONGEST_LIST]]
    rest = len(items) - len(lines)
    return [*lines, f"And {rest:,} more, in the console."] if rest else lines


def counted(count: int, noun: str) -> str:
    """Return such as `1 alarm` or `2,000 alarms`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
