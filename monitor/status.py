"""What the monitor says of a bearing. Health rows, messages and the console all read this."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple
from urllib.parse import quote, urlencode

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE, UNCLEAR
from bearingwatch.register import RegisterEntry
from bearingwatch.schema import LIVE

NS = 10**9

ZONE = "iso_zone"
RISE = "vibration_rise"
"""With `UNCLEAR`, the faults that name no part of the bearing."""
UNSPECIFIC = (UNCLEAR, RISE, ZONE)

_FAULT_WORDS = {
    INNER_RACE: "inner race fault",
    OUTER_RACE: "outer race fault",
    BALL: "ball fault",
    UNCLEAR: "fault of unclear type",
    RISE: "rise in vibration",
    ZONE: "high vibration",
}


class Level(IntEnum):
    """How urgent it is."""

    OK = 0
    WARNING = 1
    ALARM = 2


class State(StrEnum):
    """What the sensor is doing. No state changes the level."""

    LEARNING = "learning"
    RUNNING = "running"
    STOPPED = "stopped"
    SILENT = "silent"
    BAD_SIGNAL = "bad_signal"


class Key(NamedTuple):
    """A sensor's live rows and its replayed ones are judged apart."""

    sensor: str
    source: str = LIVE

    def query(self, **more: str) -> str:
        """Return the query string that names it in the console's addresses."""
        source = {} if self.source == LIVE else {"source": self.source}
        return urlencode({"sensor": self.sensor} | source | more, quote_via=quote)


@dataclass(frozen=True, kw_only=True, slots=True)
class Change:
    """The level or the fault changed, at this time of the rows."""

    time_ns: int
    level: Level
    fault: str
    reason: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Forecast:
    """Running hours from the last row to the alarm level."""

    hours: float
    earliest_hours: float
    latest_hours: float


@dataclass(frozen=True, kw_only=True, slots=True)
class BearingStatus:
    """One bearing, now.

    Attributes:
        entry: Its row of the register; a blank one where it is not `registered`.
        fault: A class of the model or one of `UNSPECIFIC`; blank at `Level.OK`.
        reason: The evidence for the level, in plain words.
        state_reason: Why it is silent, stopped or has a bad signal.
        changes: The latest few, oldest first. Late rows can rewrite them.
        heard_from: The sensor on the same machine that is the source, where this one only hears it.
        suspicion: From 0 to 1, how near the next level is; it is raised at 1.
        last_row_ns: None if no row ever came, and so is `age_s`.
        latest: The last judged row's numbers, by field name.
        baseline: Typical levels at the present speed, by field name; empty while it is learned.
        baseline_ns: When that baseline's learning began.
        zone: A to D of ISO 10816-3; blank without a class and a unit.
        review: `confirmed` where someone confirmed the present fault.
    """

    key: Key
    entry: RegisterEntry
    registered: bool = True
    level: Level = Level.OK
    fault: str = ""
    reason: str = ""
    state: State = State.RUNNING
    state_reason: str = ""
    changes: tuple[Change, ...] = ()
    heard_from: str = ""
    suspicion: float = 0.0
    last_row_ns: int | None = None
    age_s: float | None = None
    latest: dict[str, float] = field(default_factory=dict)
    baseline: dict[str, float] = field(default_factory=dict)
    baseline_ns: int | None = None
    zone: str = ""
    forecast: Forecast | None = None
    acknowledged: bool = False
    shelved_until_ns: int | None = None
    review: str = ""

    @property
    def may_page(self) -> bool:
        """False for a replay and for a shelved bearing."""
        return self.key.source == LIVE and self.shelved_until_ns is None

    @property
    def sensor_trouble(self) -> bool:
        """Whether a registered sensor that once worked no longer gives what can be judged."""
        troubled = self.state in (State.SILENT, State.BAD_SIGNAL)
        return troubled and self.registered and self.last_row_ns is not None

    @property
    def rank(self) -> int:
        """Higher is worse: the level, then being the source, being unseen, and sensor trouble."""
        raised = self.level > Level.OK
        own = raised and not self.heard_from
        unseen = own and not self.acknowledged and self.shelved_until_ns is None
        troubled = self.state in (State.SILENT, State.BAD_SIGNAL)
        return 8 * self.level + 4 * own + 2 * unseen + troubled


def fault_words(fault: str) -> str:
    """Return a fault as people say it."""
    return _FAULT_WORDS.get(fault, fault.replace("_", " "))


def duration_words(seconds: float) -> str:
    """Return a rough length of time, such as `3 h`."""
    for unit, size_s in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size_s:
            return f"{seconds / size_s:.0f} {unit}"
    return f"{seconds:.0f} s"
