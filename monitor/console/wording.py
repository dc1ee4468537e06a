"""Statuses, places and times as the pages give them."""

from datetime import datetime

from bearingwatch.schema import LIVE
from monitor.events import Action
from monitor.status import NS, BearingStatus, State

UNSEEN = "unknown"
ACTION_WORDS = {
    Action.ACKNOWLEDGED: "Acknowledged",
    Action.SHELVED: "Shelved",
    Action.UNSHELVED: "Taken off the shelf",
    Action.REPLACED: "Marked as replaced",
    Action.REBASELINED: "New baseline begun",
    Action.CONFIRMED: "Confirmed",
    Action.REJECTED: "Rejected as false",
}


def is_unseen(status: BearingStatus) -> bool:
    """Say whether a new fault would go unnoticed. A replay that has ended is no trouble."""
    return status.state is State.BAD_SIGNAL or (
        status.state is State.SILENT and status.key.source == LIVE
    )


def tone_of(status: BearingStatus) -> str:
    """Return the level's name. A bearing that cannot be judged is never shown as sound."""
    return UNSEEN if not status.level and is_unseen(status) else status.level.name.lower()


def state_words(status: BearingStatus) -> str:
    """Return what the sensor is doing."""
    if status.state is State.SILENT and not is_unseen(status):
        return "ended"
    return status.state.value.replace("_", " ")


def place_words(status: BearingStatus) -> str:
    """Return the machine and position, or else the sensor's name."""
    entry = status.entry
    if not entry.machine:
        return status.key.sensor
    return f"{entry.machine}, {entry.position}" if entry.position else entry.machine


def time_words(time_ns: int) -> str:
    """Return a time in this computer's zone."""
    return f"{datetime.fromtimestamp(time_ns / NS).astimezone():%d %b %Y, %H:%M:%S %Z}"
