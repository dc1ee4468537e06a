"""The messages about warnings and alarms."""

from collections import Counter
from collections.abc import Sequence

from monitor.advice import advice_for
from monitor.notify.message import Message, Tone
from monitor.notify.news import Kind, News
from monitor.notify.words import Links, counted, list_lines, place_lines, place_words, time_words
from monitor.status import Forecast, Level, duration_words, fault_words

_HEADINGS = {
    Kind.RAISED: "{level}",
    Kind.ESCALATED: "{level}, up from warning",
    Kind.NAMED: "{level}, fault now named",
    Kind.EASED: "Eased to a warning",
    Kind.UNSHELVED: "{level} still stands after shelving",
    Kind.CLEARED: "Cleared",
    Kind.PASSED: "{level}, since cleared",
}
_AFTER_PASSING = (
    "Look at the trend around that time, and listen to the bearing on the next round: "
    "damage does not heal, though its signs can fade."
)


def level_message(news: News, links: Links) -> Message:
    """Return the message about one bearing."""
    status, change = news.status, news.change
    when = time_words(change.time_ns)
    if news.kind is Kind.CLEARED:
        story = [f"The {change.level.name.lower()} ended at {when}: {change.reason}."]
    elif news.kind is Kind.PASSED:
        story = [f"Raised: {when}", f"Evidence: {change.reason}", f"What to do: {_AFTER_PASSING}"]
    else:
        story = [f"Since: {when}", f"Evidence: {status.reason}"]
        if status.forecast:
            story.append(_forecast_line(status.forecast))
        story.append(f"What to do: {advice_for(change.fault, change.level)}")
    if _is_marked_late(news):
        story.insert(0, "Late: this was found in rows that reached the monitor after the event.")
    return Message(
        tone=_tone(news),
        title=_headline(news),
        lines=(*place_lines(status), f"Fault: {fault_words(change.fault)}", *story),
        link=links.bearing(status.key),
    )


def summary_message(all_news: Sequence[News], links: Links) -> Message:
    """Return one message for many bearings, worst first."""
    if len(all_news) == 1:
        return level_message(all_news[0], links)
    ranked = sorted(all_news, key=lambda news: (-_urgency(news), news.status.key))
    counts = Counter(map(_urgency, ranked))
    totals = [
        counted(count, level.name.lower()) if level else f"{count:,} cleared"
        for level, count in counts.items()
    ]
    lines = list_lines([_headline(news) for news in ranked])
    if max(counts):
        lines.append(
            "What to do: Work down the list in the console, which has each bearing's evidence and "
            "advice. If they began together, look for a common cause first."
        )
    return Message(
        tone=_tone(ranked[0]),
        title=f"Bearings: {', '.join(totals)}",
        lines=tuple(lines),
        link=links.fleet,
    )


def _headline(news: News) -> str:
    heading = _HEADINGS[news.kind].format(level=news.change.level.name.capitalize())
    late = " (late)" if _is_marked_late(news) else ""
    return f"{heading}{late}: {fault_words(news.change.fault)} at {place_words(news.status)}"


def _is_marked_late(news: News) -> bool:
    return news.is_late and news.kind is not Kind.CLEARED


def _urgency(news: News) -> Level:
    return Level.OK if news.kind is Kind.CLEARED else news.change.level


def _tone(news: News) -> Tone:
    tones: tuple[Tone, ...] = "success", "warning", "failure"
    return tones[_urgency(news)]


def _forecast_line(forecast: Forecast) -> str:
    likely, earliest, latest = (
        duration_words(3600 * hours)
        for hours in (forecast.hours, forecast.earliest_hours, forecast.latest_hours)
    )
    return f"Forecast: the alarm level in about {likely} of running ({earliest} to {latest})"
