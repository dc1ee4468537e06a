"""Queues the news of warnings and alarms, when it has stood long enough to be believed."""

from collections.abc import Sequence

from monitor.notify.level_words import level_message, summary_message
from monitor.notify.news import Kind, News, Told, review
from monitor.notify.outbox import Ledger
from monitor.notify.pacing import Allowance, Stopwatch
from monitor.notify.words import Links
from monitor.status import BearingStatus, Level

_GATHER_S = 4.0  # for the machine's other bearings, one of which may be the source
_LATE_RAISE_S, _LATE_CLEAR_S = 15.0, 120.0  # the rest of a backlog may change the story


class LevelWatch:
    """Tells of raising, escalating and clearing, once each."""

    def __init__(self, ledger: Ledger[Told], links: Links, lowest: Level) -> None:
        self._ledger = ledger
        self._links, self._lowest = links, lowest
        self._stopwatch, self._allowance = Stopwatch(), Allowance()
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
        found, quietly = {}, {}
        for status in statuses:
            name = status.key.sensor
            gist = status.changes, status.heard_from, status.shelved_until_ns
            if self._without_news.get(name) == gist:
                continue
            self._without_news.pop(name, None)
            told = self._ledger[name]
            news, after = review(status, told, lowest=self._lowest, now_ns=now_ns)
            if news:
                found[name] = news, after
            elif after == told:
                self._without_news[name] = gist
            else:
                quietly[name] = after
        self._ledger.tell([], quietly)
        return found


def _wait_s(news: News) -> float:
    if news.kind in (Kind.CLEARED, Kind.EASED):
        return _LATE_CLEAR_S if news.is_late else 0
    return _LATE_RAISE_S if news.is_late else _GATHER_S
