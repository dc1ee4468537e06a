"""Lays a chart out in shares of its own area, for `templates/chart.html` to draw as SVG.

So a chart fits any screen with its text at full size, and costs a millisecond or two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates, ticker
from numpy.typing import ArrayLike, NDArray

_COLUMNS = 700
_PHONE_CHARACTERS = 32
_GRID = 2000  # the side of the view box that paths are drawn in


@dataclass(frozen=True, slots=True)
class Axis:
    """A range of values, with its labelled ticks."""

    title: str
    low: float
    high: float
    labels: Sequence[tuple[float, str]]
    is_log: bool = False

    def share(self, values: ArrayLike) -> NDArray[np.float64]:
        """Return 0 for `low` and 1 for `high`."""
        values = np.asarray(values, np.float64)
        if self.is_log:
            ratios = np.maximum(values / self.low, 1e-3)
            return np.asarray(np.log(ratios) / np.log(self.high / self.low))
        return np.asarray((values - self.low) / (self.high - self.low))

    def percent(self, value: float) -> float:
        """Return where one value lies."""
        return round(100 * float(self.share(value)), 2)

    def holds(self, value: float) -> bool:
        """Say whether a value is in sight."""
        return self.low <= value <= self.high


def linear_axis(title: str, low: float, high: float, ticks: int = 5) -> Axis:
    """Put ticks at round numbers."""
    high = high if high > low else low + 1
    values = ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10]).tick_values(low, high)
    return Axis(title, low, high, [(value, _short(value)) for value in values])


def log_axis(title: str, low: float, high: float) -> Axis:
    """Put ticks at powers of ten, and between them on a short axis."""
    steps = (1, 2, 5) if high / low < 50 else (1, 3) if high / low < 500 else (1,)
    values = ticker.LogLocator(subs=steps, numticks=9).tick_values(low, high)
    return Axis(title, low, high, [(value, _short(value)) for value in values], is_log=True)


def time_axis(first_s: float, last_s: float) -> Axis:
    """Show seconds since the epoch in this computer's time zone."""
    last = datetime.fromtimestamp(last_s).astimezone()
    first = datetime.fromtimestamp(first_s, last.tzinfo)
    locator: Any = dates.AutoDateLocator(last.tzinfo, minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
    for unit, steps in ((dates.SECONDLY, [5, 10, 15, 30]), (dates.DAILY, [1, 2, 4, 7, 14])):
        locator.intervald[unit] = steps
    span_days = (last_s - first_s) / 86_400
    layouts = ((5 / 1440, "%H:%M:%S"), (2, "%H:%M"), (200, "%d %b"), (np.inf, "%b %Y"))
    layout = next(layout for longest_days, layout in layouts if span_days < longest_days)
    times = dates.num2date(locator.tick_values(first, last), last.tzinfo)  # type: ignore[no-untyped-call]
    labels = [(each.timestamp(), f"{each:{layout}}") for each in times if first <= each <= last]
    if sum(len(text) for _, text in labels) > _PHONE_CHARACTERS:
        labels = labels[::2]
    return Axis(f"to {last:%d %b %Y, %Z}", first_s, last_s, labels)


def _short(value: float) -> str:
    return f"{value / 1000:g}k" if abs(value) >= 1000 else f"{value + 0:.4g}"


class Line(NamedTuple):
    """A series. NaN leaves a gap. `style` is a CSS class; a `label` puts it in the legend."""

    x: NDArray[Any]
    y: NDArray[Any]
    style: str
    label: str = ""


class Mark(NamedTuple):
    """A straight line across the chart, at one value."""

    at: float
    style: str
    label: str = ""


class Band(NamedTuple):
    """A shaded range of the y axis."""

    low: float
    high: float
    style: str
    label: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Chart:
    """What is drawn.

    Attributes:
        marks: Upright, at values of x. `levels` lie flat, at values of y.
        image: A data URL that fills the area.
    """

    title: str
    x: Axis
    y: Axis
    lines: Sequence[Line] = ()
    marks: Sequence[Mark] = ()
    levels: Sequence[Mark] = ()
    bands: Sequence[Band] = ()
    image: str = ""
    note: str = ""

    def path(self, line: Line) -> str:
        """Return SVG path data. However many points there are, no peak is lost."""
        x, y = self.x.share(line.x), self.y.share(line.y)
        x, y = x[(x >= 0) & (x <= 1)], y[(x >= 0) & (x <= 1)]
        if len(x) > 2 * _COLUMNS:
            starts = np.unique((x * _COLUMNS).astype(int), return_index=True)[1]
            extremes = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
            x, y = x[starts].repeat(2), np.column_stack(extremes).ravel()
        known = np.isfinite(y)
        begins = ~np.append(False, known)[:-1]
        points = np.rint(_GRID * np.column_stack([x, 1 - y.clip(0, 1)])[known]).astype(int)
        # A stretch of no length keeps a lone point visible, as a dot.
        return "".join(
            f"M{across} {down}h0" if begin else f"L{across} {down}"
            for (across, down), begin in zip(points.tolist(), begins[known].tolist(), strict=True)
        )
