"""The monitor: the fleet's decision in this thread, and the parts that act on it beside it."""

import logging
import time
from contextlib import ExitStack, closing

from bearingwatch.settings import Settings
from bearingwatch.stopping import StopRequest
from bearingwatch.store import Store
from monitor.console import serving_console
from monitor.context import Context
from monitor.evidence import keeping_evidence
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.metrics import serving_metrics
from monitor.notify import notifying
from monitor.series import writing_series

_UPDATE_S, _SLOWEST_UPDATE_S = 1.0, 5.0
_RESTS_PER_WORK = 8  # a large fleet is updated less often, in larger and cheaper steps

log = logging.getLogger(__name__)


def run_monitor(settings: Settings, stop: StopRequest) -> None:
    """Work until told to stop."""
    with ExitStack() as stack:
        store = stack.enter_context(Store(settings.influx))
        journal = stack.enter_context(closing(Journal(settings.monitor.state_dir)))
        fleet = Fleet(settings, store, journal)
        context = Context(settings, fleet)
        lookout = stack.enter_context(notifying(context))
        stack.enter_context(writing_series(context, lookout))
        evidence = stack.enter_context(keeping_evidence(context))
        stack.enter_context(serving_console(context, evidence))
        stack.enter_context(serving_metrics(context))
        log.info("monitoring; the console is at %s", settings.monitor.console_address)
        while not stop.is_set():
            began_s = time.thread_time()
            fleet.update()
            rest_s = _RESTS_PER_WORK * (time.thread_time() - began_s) if fleet.is_settled else 0
            stop.wait(min(max(rest_s, _UPDATE_S), _SLOWEST_UPDATE_S))
        fleet.save()
