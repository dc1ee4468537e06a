"""What the monitor tells Prometheus and the probes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager

from prometheus_client import CollectorRegistry
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bearingwatch.probes import serving_probes
from bearingwatch.schema import LIVE
from monitor.context import Context
from monitor.fleet import Fleet
from monitor.status import Level, State


class _FleetCollector(Collector):
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    def collect(self) -> Iterator[GaugeMetricFamily]:
        if not self._fleet.is_ready:
            return  # zeros would say that nothing is in alarm
        counts = Counter(
            (each.level, each.state) for each in self._fleet.statuses() if each.key.source == LIVE
        )
        bearings = GaugeMetricFamily(
            "bearingwatch_bearings", "Bearings, without replays.", labels=["level", "state"]
        )
        for level in Level:
            for state in State:
                bearings.add_metric([level.name.lower(), state.value], counts[level, state])
        yield bearings


def serving_metrics(context: Context) -> AbstractContextManager[None]:
    """Serve while the block lasts, if `monitor.metrics_port` is set."""
    fleet, registry = context.fleet, CollectorRegistry()
    registry.register(_FleetCollector(fleet))
    return serving_probes(
        context.settings.monitor,
        registry,
        is_live=lambda: not fleet.stall,
        is_ready=lambda: fleet.is_ready and not fleet.trouble,
    )
