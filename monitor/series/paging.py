"""Which of Grafana's rules is to fire for a bearing: at most one for a fault."""

from collections.abc import Mapping

from bearingwatch.assessment import INNER_RACE
from bearingwatch.settings import MonitorSettings
from monitor.series.names import Page
from monitor.status import ZONE, BearingStatus, Level

_PAGE_FOR = {INNER_RACE: Page.INNER_RACE, ZONE: Page.ISO_ZONE}


def pages_of(
    status: BearingStatus, outages: Mapping[str, int], settings: MonitorSettings
) -> dict[Page, int]:
    """Return the fields that are above 0. There are none where the monitor sends the messages."""
    pages: dict[Page, int] = {}
    if not (status.level or status.sensor_trouble) or not status.may_page:
        return pages
    if settings.notify.get_secret_value().strip():
        return pages
    if status.level >= Level[settings.notify_level.upper()] and not status.heard_from:
        pages[_PAGE_FOR.get(_fault_when_raised(status), Page.OTHER_FAULT)] = int(status.level)
    if sensors := outages.get(status.key.sensor):
        pages[Page.SENSOR] = sensors
    return pages


def _fault_when_raised(status: BearingStatus) -> str:
    """A new name at the same level is the same event, so it stays with the rule that told it."""
    fault = status.fault
    for change in reversed(status.changes):
        if change.level != status.level:
            break
        fault = change.fault
    return fault
