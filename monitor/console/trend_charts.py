"""A bearing's trends, against its baseline and its zones."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bearingwatch.assessment import NORMAL
from bearingwatch.iso_zones import ZONE_LIMITS_MM_S
from bearingwatch.schema import probability_field
from monitor.console.trend import Trend
from monitor.decision.reading import ORDER_OF, RMS, VELOCITY, level_field
from monitor.status import NS, BearingStatus, Level
from scorer.report.chart import Axis, Band, Chart, Line, Mark, linear_axis, log_axis, time_axis
from scorer.report.pages import words

_ZONE_TONES = ("ok", "", "warning", "alarm")
_SIGNS = {Level.OK: "● cleared", Level.WARNING: "▲ warning", Level.ALARM: "■ alarm"}
_HEADROOM = 1.25
_LOG_RANGE = 1e4


def trend_charts(trend: Trend, status: BearingStatus) -> list[Chart]:
    """Return a chart for each kind of level that the rows have, with the level's changes marked."""
    x = time_axis(trend.first_ns / NS, trend.last_ns / NS)
    unit = "unknown" if level_field(RMS, "unknown") in status.latest else "g"
    charts = [
        *_probabilities(trend, x),
        *_impacts(trend, x, status, unit),
        *_level(trend, x, status, VELOCITY),
        *_level(trend, x, status, level_field(RMS, unit)),
    ]
    changes = [each for each in status.changes if x.holds(each.time_ns / NS)]
    marks = [
        Mark(each.time_ns / NS, each.level.name.lower(), _SIGNS[each.level][0]) for each in changes
    ]
    key = " ".join(_SIGNS[level] for level in sorted({each.level for each in changes}))
    return [replace(chart, marks=marks, note="" if n else key) for n, chart in enumerate(charts)]


def _unit_words(field: str) -> str:
    return {"s": "mm/s RMS", "g": "g RMS"}.get(field.rpartition("_")[2], "uncalibrated")


def _probabilities(trend: Trend, x: Axis) -> Iterator[Chart]:
    prefix = probability_field("")
    classes = [field.removeprefix(prefix) for field in trend.levels if field.startswith(prefix)]
    lines = [
        Line(trend.times_s, 100 * trend.levels[prefix + name], f"trend {name}", words(name))
        for name in dict.fromkeys([*ORDER_OF, *classes])
        if name in classes and name != NORMAL
    ]
    if lines:
        yield Chart(title="Fault probability", x=x, y=linear_axis("%", 0, 100, 2), lines=lines)


def _impacts(trend: Trend, x: Axis, status: BearingStatus, unit: str) -> Iterator[Chart]:
    fields = {
        fault: field for fault in ORDER_OF if (field := level_field(fault, unit)) in trend.levels
    }
    lines = [
        Line(trend.times_s, trend.levels[field], f"trend {fault}", words(fault))
        for fault, field in fields.items()
    ]
    levels = [
        Mark(status.baseline[field], fault, "Baseline")
        for fault, field in fields.items()
        if field in status.baseline and (fault == status.fault or status.fault not in fields)
    ]
    levels[1:] = [each._replace(label="") for each in levels[1:]]
    values = np.concatenate([*(line.y for line in lines), [each.at for each in levels]])
    if (values := values[values > 0]).size:
        high = 2 * float(values.max())
        low = max(min(float(values.min()) / 1.5, high / 12), high / _LOG_RANGE)
        y = log_axis(_unit_words(level_field(RMS, unit)), low, high)
        yield Chart(title="Impacts at each fault's rate", x=x, y=y, lines=lines, levels=levels)


def _level(trend: Trend, x: Axis, status: BearingStatus, field: str) -> Iterator[Chart]:
    if (values := trend.levels.get(field)) is None:
        return
    limits = ZONE_LIMITS_MM_S.get(status.entry.iso_class, ()) if field == VELOCITY else ()
    baseline = status.baseline.get(field)
    high = _HEADROOM * max(float(np.nanmax(values)), baseline or 0, *limits[-1:])
    zones = zip("ABCD", _ZONE_TONES, pairwise((0, *limits, math.inf)), strict=True)
    y = linear_axis(_unit_words(field), 0, high)
    if limits and high < 3 * limits[-1]:
        y = replace(y, labels=[(limit, f"{limit:g}") for limit in (0, *limits)])
    yield Chart(
        title="Velocity" if field == VELOCITY else "Acceleration",
        x=x,
        y=y,
        lines=[Line(trend.times_s, values, "trend")],
        levels=[Mark(baseline, "", "Baseline")] if baseline else [],
        bands=[Band(*span, tone, f"Zone {name}") for name, tone, span in zones] if limits else [],
    )
