"""All that is remembered of one bearing, and how a row or an event changes it."""

from dataclasses import dataclass, field

from bearingwatch.assessment import BAD_SIGNAL, NORMAL, STOPPED, UNSUPPORTED
from monitor.decision.baseline import Band, band_for
from monitor.decision.cadence import Cadence
from monitor.decision.persistence import QUICK, Watch
from monitor.decision.reading import RMS, Reading
from monitor.decision.signs import signs_of
from monitor.events import Action, Event
from monitor.status import UNSPECIFIC, Change, Level, State

_KEPT_CHANGES = 20
_AT_REST_DB = 15.0
_RESTING_G_DB = -34.0  # 0.02 g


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
        self.bands, self.watches, self.strength_db, self.band = [], {}, {}, None
        self.events_applied += 1
        self.position_ns = max(event.row_ns, self.position_ns or 0)
        if self.state is State.RUNNING:
            self.state = State.LEARNING
        self._settle(event.row_ns, f"marked as {event.action}")

    def _enter(self, state: State, reason: str = "") -> None:
        if self.state is not State.BAD_SIGNAL or self.bad_share < 0.1:
            self.state, self.state_reason = state, reason

    def _is_far_quieter(self, reading: Reading) -> bool:
        """With a stated speed, a machine at rest that hears its neighbours passes for sound."""
        if reading.verdict != NORMAL or RMS not in reading.levels_db:
            return False
        band = band_for(self.bands, reading)
        if band.frames >= 10 and (rise_db := band.rise_db(reading, RMS)) is not None:
            return rise_db < -_AT_REST_DB
        # Damaged from the start, it has no baseline; a stop must still not clear it.
        usual_db = self.strength_db.get(RMS) if self.level and reading.unit == self.unit else None
        return usual_db is not None and reading.levels_db[RMS] < usual_db - 1.5 * _AT_REST_DB

    def _judge(self, reading: Reading, running_s: float, iso_class: str, learning_s: float) -> None:
        band = band_for(self.bands, reading)
        if _was_learned_at_rest(band, reading):
            self.bands.remove(band)
            band = band_for(self.bands, reading)
        signs = signs_of(reading, band, iso_class, self.accepted)
        for fault in signs.keys() - self.watches.keys():
            self.watches[fault] = Watch()
        for fault, watch in self.watches.items():
            watch.step(signs.get(fault), running_s)
        for name, level_db in reading.levels_db.items():
            before_db = self.strength_db.get(name, level_db)
            self.strength_db[name] = before_db + 0.2 * (level_db - before_db)
        self._settle(reading.time_ns, "its signs have stayed away")

        # High vibration or an unclear verdict may be how this machine always runs; damage is not.
        damaged = any(fault not in UNSPECIFIC for fault in (*signs, self.fault) if fault)
        if not band.complete and not damaged:
            band.learn(reading, running_s, learning_s)
        self.band = next(index for index, each in enumerate(self.bands) if each is band)
        self.latest, self.unit = reading.numbers, reading.unit
        self._enter(State.RUNNING if band.complete or damaged else State.LEARNING)

    def _settle(self, time_ns: int, why_cleared: str) -> None:
        """Name the bearing's level and fault, and note a change in either."""
        raised = {fault: watch for fault, watch in self.watches.items() if watch.level}
        if not raised and not self.level:
            return
        level = max((watch.level for watch in raised.values()), default=Level.OK)
        if raised:
            level = max(level, self.level)

        def weight(fault: str) -> tuple[bool, Level, float, str]:
            # The standing name keeps a lead, so that two like faults do not take turns.
            share = raised[fault].slow * (2 if fault == self.fault else 1)
            return fault not in UNSPECIFIC, raised[fault].level, share, fault

        fault = max(raised, key=weight, default="")
        if (level, fault) != (self.level, self.fault):
            self.level, self.fault = level, fault
            reason = self.evidence or why_cleared
            self.changes.append(Change(time_ns=time_ns, level=level, fault=fault, reason=reason))
            del self.changes[:-_KEPT_CHANGES]

    @property
    def evidence(self) -> str:
        """Why the level is raised: the named fault's evidence first."""
        faults = sorted(self.watches, key=lambda fault: (fault != self.fault, fault))
        shown = [fault for fault in faults if fault == self.fault or fault in UNSPECIFIC[1:]]
        return "; ".join(self.watches[each].evidence for each in shown if self.watches[each].level)


def _was_learned_at_rest(band: Band, reading: Reading) -> bool:
    if reading.verdict != NORMAL or (band.rise_db(reading, RMS) or 0) < _AT_REST_DB:
        return False
    was_faint = reading.unit != "unknown" and band.levels_db[RMS].mean < _RESTING_G_DB
    return was_faint or not band.complete
