"""What people do about a bearing."""

from dataclasses import dataclass
from enum import StrEnum

from monitor.status import Key


class Action(StrEnum):
    """The values are stored, so they stay."""

    ACKNOWLEDGED = "acknowledged"
    SHELVED = "shelved"
    UNSHELVED = "unshelved"
    REPLACED = "replaced"
    """Clears the level and learns a new baseline."""
    REBASELINED = "rebaselined"
    """The same for a bearing that stays, as after moving its sensor."""
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    """The alarm was false: the present signs are learned as normal, and only a rise counts."""


REVIEWS = (Action.CONFIRMED, Action.REJECTED)
RESETS = (Action.REPLACED, Action.REBASELINED, Action.REJECTED)


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    """One line of the append-only log.

    Attributes:
        time_ns: On the wall clock.
        row_ns: Its place among the rows. It differs for a replay, whose rows have their own time.
        fault: The fault that was confirmed or rejected, or that stood at the time.
        until_ns: The end of a shelving.
    """

    key: Key
    action: Action
    time_ns: int
    row_ns: int
    fault: str = ""
    note: str = ""
    until_ns: int | None = None
