"""Looks at the fleet each second, and delivers what there is to say."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from bearingwatch.schema import LIVE
from monitor.background import repeating
from monitor.context import Context
from monitor.notify.courier import delivering
from monitor.notify.destinations import NO_DESTINATION, read_destinations
from monitor.notify.levels import LevelWatch
from monitor.notify.outbox import Outbox
from monitor.notify.trouble import DatabaseWatch, SensorWatch
from monitor.notify.words import Links
from monitor.status import Level

_LOOK_EVERY_S = 1.0

log = logging.getLogger(__name__)


class Lookout:
    """Turns the fleet's statuses into messages in the outbox."""

    def __init__(self, context: Context, outbox: Outbox) -> None:
        settings = context.settings.monitor
        links = Links(fleet=f"{settings.console_address}/", bearing=context.link_to)
        self._fleet = context.fleet
        self._levels = LevelWatch(outbox, links, Level[settings.notify_level.upper()])
        self._sensors = SensorWatch(outbox, links)
        self._database = DatabaseWatch(outbox, links)
        self._last_s: float | None = None
        self._blind_s = 0.0

    def look(self, *, now_s: float, now_ns: int) -> None:
        """Look once. `now_s` is a steady clock, and `now_ns` the wall's."""
        trouble = self._fleet.database_trouble
        if trouble and self._last_s is not None:
            self._blind_s += now_s - self._last_s
        self._last_s = now_s
        live = [each for each in self._fleet.statuses() if each.key.source == LIVE]
        self._database.look(trouble, now_s=now_s, now_ns=now_ns)
        self._levels.look(live, now_s=now_s, now_ns=now_ns)
        if not trouble:  # without the rows, every sensor looks silent
            self._sensors.look(live, now_s=now_s - self._blind_s, now_ns=now_ns)


@contextmanager
def running(context: Context) -> Iterator[Callable[[], int]]:
    """Look and deliver while the block lasts. A bad URL is refused on entering."""
    settings = context.settings.monitor
    if not (destinations := read_destinations(settings)):
        log.warning(NO_DESTINATION)
        yield lambda: 0
        return
    log.info("messages go to %s", ", ".join(each.name for each in destinations))
    with closing(Outbox(settings.state_dir, [each.fingerprint for each in destinations])) as outbox:
        lookout = Lookout(context, outbox)

        def look() -> None:
            lookout.look(now_s=time.monotonic(), now_ns=time.time_ns())

        with (
            delivering(outbox, destinations),
            repeating(look, name="notifications", every_s=_LOOK_EVERY_S),
        ):
            yield outbox.undelivered
