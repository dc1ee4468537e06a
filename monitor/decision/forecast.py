"""The running time left until the alarm level, where the trend is real."""

import math
from dataclasses import dataclass, field
from statistics import fmean

from scipy.stats import theilslopes

from monitor.status import Forecast

_MOST_POINTS, _FEWEST_POINTS = 48, 12
_SHORTEST_SPAN_H = 1.0
_LEAST_CHANGE_DB = 2.0
_FARTHEST_SPANS = 5
# Wear is not steady, so the fit's own interval is widened by this factor either way.
_UNSTEADINESS = 3.0


@dataclass(slots=True)
class Trend:
    """The distance to the alarm level since a warning: means, over ever longer running times."""

    points: list[tuple[float, float]] = field(default_factory=list)
    forecast: Forecast | None = None
    running_s: float = 0.0
    spacing_s: float = 60.0
    due_s: float = 60.0
    total_db: float = 0.0
    count: int = 0

    def add(self, to_alarm_db: float | None, running_s: float) -> None:
        """Take in a frame. One with no sign of the fault only lets time pass."""
        self.running_s += running_s
        if to_alarm_db is not None:
            self.total_db += to_alarm_db
            self.count += 1
        if self.running_s < self.due_s:
            return
        if self.count:
            self.points.append((self.running_s / 3600, self.total_db / self.count))
        self.forecast = forecast_of(self.points) if self.count else None
        if len(self.points) >= _MOST_POINTS:
            pairs = zip(self.points[::2], self.points[1::2], strict=True)
            self.points = [(fmean((a[0], b[0])), fmean((a[1], b[1]))) for a, b in pairs]
            self.spacing_s = self.running_s / len(self.points)
        self.due_s, self.total_db, self.count = self.running_s + self.spacing_s, 0.0, 0


def forecast_of(points: list[tuple[float, float]]) -> Forecast | None:
    """Extend a robust straight line (Theil and Sen) through hours and decibels down to 0 dB."""
    if len(points) < _FEWEST_POINTS or (span_h := points[-1][0] - points[0][0]) < _SHORTEST_SPAN_H:
        return None
    if points[-1][1] <= 0:
        return None
    # The later half must fall too: a step that has levelled off is no trend.
    fits = []
    for part in (points, points[len(points) // 2 :]):
        hours, levels_db = zip(*part, strict=True)
        fits.append(theilslopes(levels_db, hours, alpha=0.9, method="joint"))
    whole, later = fits
    if max(whole.high_slope, later.high_slope) >= 0 or -whole.slope * span_h < _LEAST_CHANGE_DB:
        return None
    left_db = later.intercept + later.slope * points[-1][0]
    # Early wear grows more like a straight line in amplitude than in decibels, which takes longer.
    linear_left_db = (10 ** (left_db / 20) - 1) * 20 / math.log(10)
    left_h = linear_left_db / -later.slope
    if not 0 < left_h <= _FARTHEST_SPANS * span_h:
        return None
    return Forecast(
        hours=float(left_h),
        earliest_hours=float(left_db / -min(whole.low_slope, later.low_slope) / _UNSTEADINESS),
        latest_hours=float(linear_left_db / -max(whole.high_slope, later.slope) * _UNSTEADINESS),
    )
