"""All that is remembered of one bearing, and how a row or an event changes it."""

from dataclasses import dataclass, field
from itertools import takewhile

from bearingwatch.assessment import BAD_SIGNAL, STOPPED, UNSUPPORTED
from monitor.decision.baseline import Band, band_for, nearest_band
from monitor.decision.cadence import Cadence
from monitor.decision.persistence import QUICK, SLOW, Watch
from monitor.decision.reading import RMS, Reading
from monitor.decision.rest import is_at_rest, seems_learned_at_rest
from monitor.decision.signs import signs_of
from monitor.events import Action, Event
from monitor.status import UNSPECIFIC, ZONE, Change, Level, State

KEPT_CHANGES = 20


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding:
    """A raised level, as it is compared with those of the machine's other bearings."""

    level: Level
    fault: str
    raised_ns: int
    strength_db: dict[str, float]
    is_calibrated: bool


@dataclass(slots=True)
class Bearing:
    """A checkpoint stores these fields by name.

    Attributes:
        accepted: Faults that someone has called false, so that only a rise in them counts.
        strength_db: Recent levels by name, to compare with the machine's other bearings.
        band: The index of the band of the last judged frame.
        events_applied: How many of the bearing's resets it has taken in.
        position_ns: The time of the last row or reset that it has taken in.
        rows_expire: Whether any of its rows was recent enough to be stored with an expiry.
        loud_share: Of recent frames that suggest that the baseline was learned at rest.
        peak_db: A raised fault's highest strength. It never falls, so sources do not take turns.
        sign_ns: When a frame last showed `fault`.
        former: The finding that was cleared last, at the time of the last change.
    """

    cadence: Cadence = field(default_factory=Cadence)
    bands: list[Band] = field(default_factory=list)
    watches: dict[str, Watch] = field(default_factory=dict)
    accepted: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    level: Level = Level.OK
    fault: str = ""
    state: State = State.LEARNING
    state_reason: str = ""
    bad_share: float = 0.0
    strength_db: dict[str, float] = field(default_factory=dict)
    latest: dict[str, float] = field(default_factory=dict)
    unit: str = "unknown"
    band: int | None = None
    events_applied: int = 0
    position_ns: int | None = None
    rows_expire: bool = False
    loud_share: float = 0.0
    peak_db: dict[str, float] = field(default_factory=dict)
    sign_ns: int | None = None
    former: Finding | None = None

    def step(self, reading: Reading, *, iso_class: str, learning_s: float) -> None:
        """Take in the next row."""
        self.position_ns = reading.time_ns
        running_s = self.cadence.step(reading.time_ns, reading.seconds)
        is_bad = reading.verdict in (BAD_SIGNAL, UNSUPPORTED)
        self.bad_share = QUICK.after(self.bad_share, running_s, seen=is_bad)
        if is_bad:
            if self.bad_share >= QUICK.raises_at:
                self.state, self.state_reason = State.BAD_SIGNAL, reading.reason
        elif reading.verdict == STOPPED:
            self._enter(State.STOPPED, reading.reason)
        elif self._is_far_quieter(reading):
            self._enter(State.STOPPED, "the vibration is far below its level when running")
        else:
            self._judge(reading, running_s, iso_class, learning_s)

    def reset(self, event: Event) -> None:
        """Take in one of `RESETS`."""
        if event.action is Action.REJECTED:
            self.accepted = sorted(
                {*self.accepted, *(f for f, w in self.watches.items() if w.level)}
            )
        elif event.action is Action.REPLACED:
            self.accepted = []
        self.bands, self.watches, self.band = [], {}, None
        self.events_applied += 1
        self.position_ns = max(event.row_ns, self.position_ns or 0)
        if self.state is State.RUNNING:
            self.state = State.LEARNING
        self._settle(event.row_ns, f"marked as {event.action}")
        self.strength_db = {}

    def _enter(self, state: State, reason: str = "") -> None:
        if self.state is not State.BAD_SIGNAL or self.bad_share < 0.1:
            self.state, self.state_reason = state, reason

    def _is_far_quieter(self, reading: Reading) -> bool:
        raised_db = self.strength_db.get(RMS) if self.level and reading.unit == self.unit else None
        return is_at_rest(reading, nearest_band(self.bands, reading), raised_db)

    def _band_of(self, reading: Reading, running_s: float) -> Band:
        band = band_for(self.bands, reading)
        is_loud = seems_learned_at_rest(band, reading)
        self.loud_share = SLOW.after(self.loud_share, running_s, seen=is_loud)
        if is_loud and self.loud_share >= SLOW.raises_at:
            self.bands.remove(band)
            band, is_loud, self.loud_share = band_for(self.bands, reading), False, 0.0
        self.band = next(index for index, each in enumerate(self.bands) if each is band)
        # Until it lasts it may be a knock: judge it with no baseline, and learn nothing from it.
        return Band(band.setup, band.rpm, band.began_ns) if is_loud else band

    def _judge(self, reading: Reading, running_s: float, iso_class: str, learning_s: float) -> None:
        band = self._band_of(reading, running_s)
        signs = signs_of(reading, band, iso_class, self.accepted)
        for fault in signs.keys() - self.watches.keys():
            self.watches[fault] = Watch()
        for fault, watch in self.watches.items():
            watch.step(signs.get(fault), running_s, band.began_ns)
        for name, level_db in reading.levels_db.items():
            before_db = self.strength_db.get(name, level_db)
            self.strength_db[name] = before_db + 0.2 * (level_db - before_db)
        self._settle(reading.time_ns, "its signs have stayed away")
        if self.fault in signs:
            self.sign_ns = reading.time_ns
            if (strength_db := self.strength_db.get(self.fault)) is not None:
                peak_db = self.peak_db.get(self.fault, strength_db)
                self.peak_db[self.fault] = max(peak_db, strength_db)

        # High vibration or an unclear verdict may be how this machine always runs; damage is not.
        damaged = any(fault not in UNSPECIFIC for fault in (*signs, self.fault) if fault)
        if not band.complete and not damaged:
            band.learn(reading, running_s, learning_s)
        self.latest, self.unit = reading.numbers, reading.unit
        is_learned = self.bands[self.band or 0].complete
        self._enter(State.RUNNING if is_learned or damaged else State.LEARNING)

    def _settle(self, time_ns: int, why_cleared: str) -> None:
        """Name the bearing's level and fault, and note a change in either."""
        raised = {fault: watch for fault, watch in self.watches.items() if watch.level}
        if not raised and not self.level:
            return
        level = max((watch.level for watch in raised.values()), default=Level.OK)
        # Damage can change its name, but zone C may be this machine's way.
        if raised.keys() - {ZONE}:
            level = max(level, self.level)

        def weight(fault: str) -> tuple[bool, Level, float, str]:
            # The standing name keeps a lead, so that two like faults do not take turns.
            share = raised[fault].slow * (2 if fault == self.fault else 1)
            return fault not in UNSPECIFIC, raised[fault].level, share, fault

        fault = max(raised, key=weight, default="")
        if (level, fault) != (self.level, self.fault):
            self.former = None if level else self.finding
            self.peak_db = self.peak_db if level else {}
            self.level, self.fault = level, fault
            reason = self.evidence or why_cleared
            self.changes.append(Change(time_ns=time_ns, level=level, fault=fault, reason=reason))
            del self.changes[:-KEPT_CHANGES]

    @property
    def finding(self) -> Finding:
        """The present level, where it is raised."""
        since = [*takewhile(lambda change: change.level, reversed(self.changes))]
        return Finding(
            level=self.level,
            fault=self.fault,
            raised_ns=since[-1].time_ns if since else 0,
            strength_db=self.strength_db | self.peak_db,
            is_calibrated=self.unit != "unknown",
        )

    @property
    def evidence(self) -> str:
        """Why the level is raised: the named fault's evidence first."""
        faults = sorted(self.watches, key=lambda fault: (fault != self.fault, fault))
        shown = [fault for fault in faults if fault == self.fault or fault in UNSPECIFIC[1:]]
        return "; ".join(self.watches[each].evidence for each in shown if self.watches[each].level)
