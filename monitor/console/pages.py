"""Fills the console's templates."""

import time
from urllib.parse import urlencode

from bearingwatch.assessment import FAULTS
from bearingwatch.errors import BearingwatchError
from bearingwatch.store import Store
from monitor.advice import advice_for, advice_for_state
from monitor.console import wording
from monitor.console.frames import exhibit_plots
from monitor.console.listing import listing_of
from monitor.console.trend import SPANS_S, read_scoring, read_trend
from monitor.console.trend_charts import trend_charts
from monitor.events import REVIEWS, Event
from monitor.evidence import Evidence, Exhibit
from monitor.fleet import LONGEST_NOTE, Fleet
from monitor.status import NS, BearingStatus, Change, Key, duration_words, fault_words
from scorer.report.chart import Chart
from scorer.report.marks import families_of
from scorer.report.pages import family_to_mark, templates

_MOST_HISTORY = 50


class Pages:
    """Each method returns HTML. A part that cannot be drawn says why, in its own place."""

    def __init__(self, fleet: Fleet, evidence: Evidence, store: Store) -> None:
        self._fleet, self._evidence, self._store = fleet, evidence, store
        self._templates = templates("monitor.console")
        self._templates.globals |= {
            "fleet": fleet,
            "wording": wording,
            "urlencode": urlencode,
            "duration_words": duration_words,
            "fault_words": fault_words,
            "exhibit_name": _name_of,
        }

    def render(self, template: str, **values: object) -> str:
        """Fill any template."""
        return self._templates.get_template(template).render(values)

    def fleet(self, template: str, find: str, show: str, page: int) -> str:
        """Return the fleet's page, or its live part."""
        listing = listing_of(self._fleet.statuses(), find=find, show=show, page=page)
        has_cases = any(each.action in REVIEWS for each in self._fleet.events())
        return self.render(template, listing=listing, find=find, show=show, has_cases=has_cases)

    def unknown(self, sensor: str) -> str:
        """Return the page for a sensor that is not known, or not yet."""
        return self.render("unknown.html", sensor=sensor)

    def bearing(self, template: str, status: BearingStatus, span: str = "") -> str:
        """Return a bearing's page, or the live part that holds its status."""
        orders = status.entry.kinematics.orders
        history: list[Change | Event] = [*status.changes, *self._fleet.events(status.key)]
        probabilities = {name.removeprefix("p_"): value for name, value in status.latest.items()}
        return self.render(
            template,
            status=status,
            advice=advice_for(status.fault, status.level),
            sensor_advice=advice_for_state(status.state) if wording.is_unseen(status) else "",
            history=sorted(history, key=lambda each: each.time_ns)[::-1][:_MOST_HISTORY],
            families=families_of(orders),
            marked=family_to_mark(status.fault, probabilities, has_orders=bool(orders)),
            spans=SPANS_S,
            span=span if span in SPANS_S else "",
            faults=FAULTS,
            longest_note=LONGEST_NOTE,
        )

    def trend(self, status: BearingStatus, span: str) -> str:
        """Return the parts that are read from the database."""
        charts, scoring, trouble = [], None, self._fleet.database_trouble
        try:
            if not trouble:  # or else requests would queue up behind one time-out after another
                scoring = read_scoring(self._store, status)
                trend = read_trend(self._store, status, SPANS_S.get(span))
                charts = trend_charts(trend, status) if trend else []
        except BearingwatchError as error:
            trouble = str(error)
        return self.render("trend_part.html", charts=charts, scoring=scoring, trouble=trouble)

    def frame(self, status: BearingStatus, name: str) -> str:
        """Return an exhibit's plots beside the baseline's, and the exhibits to choose from."""
        shown, baseline = None, self._evidence.baseline(status.key)
        rows: list[list[Chart]] = []
        channel, trouble = None, ""
        try:
            shown = self.exhibit(status.key, name)
            exhibits = (shown, baseline) if baseline else (shown,)
            rows, channel = exhibit_plots(exhibits, status.entry.kinematics, status.fault)
        except BearingwatchError as error:
            trouble = str(error)
        return self.render(
            "frame_part.html",
            status=status,
            name=name,
            shown=shown,
            age_s=shown and time.time() - shown.start_ns / NS - shown.seconds,
            baseline=baseline,
            rows=rows,
            channel=channel,
            trouble=trouble,
            exhibits=self._evidence.exhibits(status.key)[::-1],
        )

    def exhibit(self, key: Key, name: str) -> Exhibit:
        """Return the exhibit of that name. A blank name means the latest frame."""
        if not name:
            if latest := self._evidence.latest(key):
                return latest
            raise BearingwatchError("no frame has been kept yet")
        for exhibit in self._evidence.exhibits(key):
            if _name_of(exhibit) == name:
                return exhibit
        raise BearingwatchError("that recording is no longer kept")


def _name_of(exhibit: Exhibit) -> str:
    return f"{exhibit.kind}-{exhibit.start_ns}"
