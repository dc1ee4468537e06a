"""The alerts that Grafana is to have. What is news is the notifier's decision."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bearingwatch.assessment import INNER_RACE
from bearingwatch.schema import LIVE, Row
from monitor.notify.message import inert
from monitor.notify.news import Told
from monitor.notify.outbox import Ledger
from monitor.notify.words import place_words
from monitor.series.names import PAGE, Page
from monitor.status import ZONE, BearingStatus, Level, fault_words

_PAGE_FOR = {INNER_RACE: Page.INNER_RACE, ZONE: Page.ISO_ZONE}


class Alert(NamedTuple):
    """A row's tags, which become an alert's labels. So other tags are another page."""

    rule: Page
    sensor: str = ""
    place: str = ""
    fault: str = ""

    def row(self, value: int, time_ns: int) -> Row:
        """Return its row. At 0, the alert ends."""
        tags = {name: str(text) for name, text in self._asdict().items() if text}
        return Row(measurement=PAGE, tags=tags, time_ns=time_ns, fields={"value": value})


NO_ALERTS = {Alert(rule): 0 for rule in Page}
"""Always written: a rule that finds no row takes the monitor for stopped, and ends no alert."""


def alerts_of(
    statuses: Sequence[BearingStatus],
    ledger: Ledger[Told],
    outages: Mapping[str, int],
    lowest: Level,
) -> dict[Alert, int]:
    """Return each with its level, or with the number of sensors that it stands for."""
    alerts = {}
    for status in statuses:
        sensor = status.key.sensor
        told, sensors = ledger[sensor], outages.get(sensor)
        if status.key.source != LIVE or not (told.level or sensors):
            continue
        place = inert(place_words(status))
        if told.level >= lowest and not told.shelved:
            fault = told.faults[-1]
            rule = _PAGE_FOR.get(fault, Page.OTHER_FAULT)
            alerts[Alert(rule, sensor, place, inert(fault_words(fault)))] = int(told.level)
        if sensors:
            alerts[Alert(Page.SENSOR, sensor, place)] = sensors
    return alerts
