"""Dates as they are typed, and as a spreadsheet rewrites them in its own locale."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from bearingwatch.errors import BearingwatchError

_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST = "%Y %m %d", "%d %m %Y", "%m %d %Y"
_ORDERS_OF_SHAPE = {
    r"\d{4}[-/.]\d\d?[-/.]\d\d?": (_YEAR_FIRST,),
    r"\d\d?\.\d\d?\.\d{4}": (_DAY_FIRST,),
    r"\d\d?[-/]\d\d?[-/]\d{4}": (_DAY_FIRST, _MONTH_FIRST),
    r"\d\d?[- ][A-Za-z]{3}[- ]\d{4}": ("%d %b %Y",),
}


def proven_orders(column: Iterable[str]) -> set[str]:
    """Return the orders of day and month that some date proves, as 31/03/2024 does."""
    slashed = (text for text in column if re.match(r"\d\d?[-/]\d", text))
    return {order for each in map(_readings, slashed) if len(each) == 1 for order in each}


def parse_moment(text: str, *, proven: set[str]) -> datetime:
    """Read a date, with or without a time. It is in UTC unless it has an offset.

    Args:
        text: The cell.
        proven: `proven_orders` of its column, which decides what 01/02/2024 is.
    """
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    readings = _readings(text)
    moments = {readings[order] for order in readings.keys() & proven or readings}
    if len(moments) == 1:
        return moments.pop()
    cause = "can be read day first or month first" if moments else "is not a whole date"
    raise BearingwatchError(
        f"{text!r} {cause}: write the year first, as in 2024-03-31 14:05:00. "
        "In a spreadsheet, give the column the format yyyy-mm-dd hh:mm:ss"
    )


def _readings(text: str) -> dict[str, datetime]:
    readings = {}
    for shape, orders in _ORDERS_OF_SHAPE.items():
        if found := re.fullmatch(rf"({shape})(?:,? +(.+))?", text):
            date, time = re.sub("[-/.]", " ", found[1]), found[2] or "0:00"
            seconds = ":%S" if time.count(":") == 2 else ""
            clock = f"%I:%M{seconds} %p" if time[-1] in "mM" else f"%H:%M{seconds}"
            for order in orders:
                with suppress(ValueError):
                    readings[order] = datetime.strptime(f"{date} {time} Z", f"{order} {clock} %z")
    return readings
