"""Queues the news of trouble with a sensor, the database or the disk, and of its end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from monitor.notify.message import Message
from monitor.notify.outbox import Ledger, Outbox
from monitor.notify.pacing import Allowance, Stopwatch
from monitor.notify.trouble_words import sensors_message
from monitor.notify.words import Links
from monitor.status import NS, BearingStatus, State

_TROUBLE_S = 60.0
_RECOVERY_S = 300.0
_RELAPSE_S = 86_400
_GATHER_S = 30.0  # sensors that fail or return together do so within about this time


@dataclass(frozen=True, kw_only=True, slots=True)
class _Told:
    """The outbox stores these fields by name."""

    is_troubled: bool = False
    relapses: int = 0
    recovered_ns: int = 0

    @property
    def wait_s(self) -> float:
        """How long the opposite must last. What has failed again must stay well for longer."""
        return _RECOVERY_S * 4.0 ** min(self.relapses, 4) if self.is_troubled else _TROUBLE_S

    def reversed(self, now_ns: int) -> "_Told":
        if self.is_troubled:
            return replace(self, is_troubled=False, recovered_ns=now_ns)
        is_relapse = now_ns - self.recovered_ns < _RELAPSE_S * NS
        return _Told(is_troubled=True, relapses=self.relapses + 1 if is_relapse else 0)


class SensorWatch:
    """Tells of silence and bad signals, and of their end. What comes together is one message."""

    def __init__(self, outbox: Outbox, links: Links) -> None:
        self._ledger, self._links = Ledger(outbox, "sensor", _Told()), links
        self._stopwatch, self._allowance = Stopwatch(), Allowance()

    def look(self, statuses: Sequence[BearingStatus], *, now_s: float, now_ns: int) -> None:
        """Take in the live bearings. `now_s` stands still while the database is away."""
        watched = [each for each in statuses if each.registered and each.may_page]
        changed = {
            each.key.sensor: each
            for each in watched
            if each.sensor_trouble != self._ledger[each.key.sensor].is_troubled
            and each.last_row_ns is not None
        }
        # A sensor whose old rows are still coming in is catching up, and is not silent.
        lasted_s = self._stopwatch.lasted_s(
            {name: s.state is State.SILENT and s.last_row_ns for name, s in changed.items()}, now_s
        )
        left_s = {name: self._ledger[name].wait_s - lasted_s[name] for name in changed}
        for is_troubled in (True, False):
            group = {
                name: status
                for name, status in changed.items()
                if status.sensor_trouble == is_troubled and left_s[name] <= _GATHER_S
            }
            if any(left_s[name] <= 0 for name in group) and self._allowance.take_summary(now_s):
                message = sensors_message(list(group.values()), watched, self._links, now_ns)
                told = {name: self._ledger[name].reversed(now_ns) for name in group}
                self._ledger.tell([message], told)


class MonitorWatch:
    """Tells of one trouble of the monitor's own, and of its end. `words` makes both messages."""

    def __init__(
        self, outbox: Outbox, links: Links, topic: str, words: Callable[[str, Links, int], Message]
    ) -> None:
        self._ledger, self._links, self._words = Ledger(outbox, topic, _Told()), links, words
        self._stopwatch = Stopwatch()

    def look(self, trouble: str, *, now_s: float, now_ns: int) -> None:
        """Take in what is wrong; blank if nothing is."""
        told = self._ledger[""]
        lasted_s = self._stopwatch.lasted_s({"": bool(trouble)}, now_s)[""]
        if bool(trouble) != told.is_troubled and lasted_s >= told.wait_s:
            message = self._words(trouble, self._links, now_ns - round(lasted_s * NS))
            self._ledger.tell([message], {"": told.reversed(now_ns)})
