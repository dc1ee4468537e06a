"""Queues the news of warnings and alarms, when it has stood long enough to be believed."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.notify.level_words import level_message, summary_message
from monitor.notify.news import Kind, News, Told, review
from monitor.notify.outbox import Ledger, Outbox
from monitor.notify.pacing import Allowance, Stopwatch
from monitor.notify.words import Links
from monitor.status import NS, BearingStatus, Level, State

_GATHER_S = 4.0  # for the machine's other bearings, one of which may be the source
_LATE_RAISE_S, _LATE_CLEAR_S = 15.0, 120.0  # the rest of a backlog may change the story
# Running time, and at most this much a row, that a level needs to clear once its cause has gone.
_ECHO_S, _ECHO_S_A_ROW = 1800.0, 12.0


@dataclass(slots=True)
class _Echo:
    """A level that a bearing keeps for a while after the source that it heard is mended."""

    level: Level
    fault: str
    row_ns: int
    running_s: float = 0.0

    def may_be_all(self, status: BearingStatus) -> bool:
        row_ns = status.last_row_ns or 0
        if status.state in (State.RUNNING, State.LEARNING):
            self.running_s += min((row_ns - self.row_ns) / NS, _ECHO_S_A_ROW)
        self.row_ns = row_ns
        is_same = (status.level, status.fault) == (self.level, self.fault)
        return is_same and self.running_s < _ECHO_S


class LevelWatch:
    """Tells of raising, escalating and clearing, once each."""

    def __init__(self, outbox: Outbox, links: Links, lowest: Level) -> None:
        self._ledger = Ledger(outbox, "level", Told())
        self._links, self._lowest = links, lowest
        self._stopwatch, self._allowance = Stopwatch(), Allowance()
        self._echoes: dict[str, _Echo] = {}
        self._without_news: dict[str, object] = {}

    def look(self, statuses: Sequence[BearingStatus], *, now_s: float, now_ns: int) -> None:
        """Take in the live bearings. `now_s` is a steady clock, and `now_ns` the wall's."""
        found = self._find(statuses, now_ns)
        lasted_s = self._stopwatch.lasted_s(
            {name: (news.kind, news.change.level) for name, (news, _) in found.items()}, now_s
        )
        due = {name: pair for name, pair in found.items() if lasted_s[name] >= _wait_s(pair[0])}
        if not due:
            return
        all_news = [news for news, _ in due.values()]
        if self._allowance.take_singles(len(due), now_s):
            messages = [level_message(news, self._links) for news in all_news]
        elif self._allowance.take_summary(now_s):
            messages = [summary_message(all_news, self._links)]
        else:
            return
        self._ledger.tell(messages, {name: after for name, (_, after) in due.items()})

    def _find(self, statuses: Sequence[BearingStatus], now_ns: int) -> dict[str, tuple[News, Told]]:
        raised = {each.key.sensor for each in statuses if each.level}
        found, quietly, echoes = {}, {}, {}
        for status in statuses:
            name = status.key.sensor
            gist = status.changes, status.heard_from, status.shelved_until_ns
            if self._without_news.get(name) == gist:
                continue
            self._without_news.pop(name, None)
            told = self._ledger[name]
            news, after = review(status, told, lowest=self._lowest, now_ns=now_ns)
            if news is None:
                if after == told:
                    self._without_news[name] = gist
                else:
                    quietly[name] = after
                continue
            if status.level and told.heard_from and told.heard_from not in raised:
                first = _Echo(status.level, status.fault, status.last_row_ns or 0)
                echoes[name] = self._echoes.get(name, first)
                if echoes[name].may_be_all(status):
                    continue
            found[name] = news, after
        self._echoes = echoes
        self._ledger.tell([], quietly)
        return found


def _wait_s(news: News) -> float:
    if news.kind is Kind.CLEARED:
        return _LATE_CLEAR_S if news.is_late else 0
    return _LATE_RAISE_S if news.is_late else _GATHER_S
