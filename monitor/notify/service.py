"""Looks at the fleet each second, and delivers what there is to say."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from bearingwatch.background import repeating
from bearingwatch.schema import LIVE
from monitor.context import Context
from monitor.notify.courier import delivering
from monitor.notify.destinations import NO_DESTINATION, read_destinations
from monitor.notify.levels import LevelWatch
from monitor.notify.news import Told
from monitor.notify.outbox import Ledger, Outbox
from monitor.notify.trouble import MonitorWatch, SensorWatch
from monitor.notify.trouble_words import database_message, disk_message
from monitor.notify.words import Links
from monitor.status import Level

_LOOK_EVERY_S = 1.0

log = logging.getLogger(__name__)


class Lookout:
    """Turns the fleet's statuses into messages in the outbox.

    Attributes:
        told: What people have been told of each bearing's level. With no destination, Grafana
            pages from it.
    """

    def __init__(self, context: Context, outbox: Outbox) -> None:
        settings = context.settings.monitor
        links = Links(fleet=f"{settings.console_address}/", bearing=context.link_to)
        self._fleet = context.fleet
        self.outbox = outbox
        # Kept apart, so that a first destination is told of the levels that stand.
        self.told = Ledger(outbox, "level" if outbox.destinations else "grafana", Told())
        self._levels = LevelWatch(self.told, links, Level[settings.notify_level.upper()])
        self._sensors = SensorWatch(outbox, links)
        self._database = MonitorWatch(outbox, links, "database", database_message)
        self._disk = MonitorWatch(outbox, links, "disk", disk_message)
        self._last_s: float | None = None
        self._blind_s = 0.0

    def look(self, *, now_s: float, now_ns: int) -> None:
        """Look once. `now_s` is a steady clock, and `now_ns` the wall's."""
        trouble = self._fleet.trouble
        if trouble and self._last_s is not None:
            self._blind_s += now_s - self._last_s
        self._last_s = now_s
        live = [each for each in self._fleet.statuses() if each.key.source == LIVE]
        self._levels.look(live, now_s=now_s, now_ns=now_ns)
        if not self.outbox.destinations:
            return
        self._database.look(trouble, now_s=now_s, now_ns=now_ns)
        self._disk.look(self._fleet.disk_trouble, now_s=now_s, now_ns=now_ns)
        if not trouble:  # without the rows, every sensor looks silent
            self._sensors.look(live, now_s=now_s - self._blind_s, now_ns=now_ns)


@contextmanager
def running(context: Context) -> Iterator[Lookout]:
    """Look and deliver while the block lasts. A bad URL is refused on entering."""
    settings = context.settings.monitor
    if destinations := read_destinations(settings):
        log.info("messages go to %s", ", ".join(each.name for each in destinations))
    else:
        log.warning(NO_DESTINATION)
    with closing(Outbox(settings.state_dir, [each.fingerprint for each in destinations])) as outbox:
        lookout = Lookout(context, outbox)

        def look() -> None:
            lookout.look(now_s=time.monotonic(), now_ns=time.time_ns())

        with (
            delivering(outbox, destinations),
            repeating(look, name="notifications", every_s=_LOOK_EVERY_S),
        ):
            yield lookout
