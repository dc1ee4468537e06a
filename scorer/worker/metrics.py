"""What a scorer tells Prometheus and the probes."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

from prometheus_client import CollectorRegistry, Counter, Histogram

from bearingwatch.ack import AckStatus
from bearingwatch.mqtt import Link
from bearingwatch.probes import serving_probes
from bearingwatch.schema import Row
from bearingwatch.settings import Settings
from bearingwatch.store import Fate, Outcome

_TIMEOUTS_PER_STALL = 6  # a turn makes a few writes, and a database that hangs is no stall
_SCORING_BUCKETS_S = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0)


class ScorerMetrics:
    """Live while the loop turns; ready while the broker is there and the last write was taken."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._registry = CollectorRegistry()
        acks = Counter(
            "bearingwatch_scorer_acks", "Frames answered.", ["status"], registry=self._registry
        )
        self._acks = {status: acks.labels(status.value) for status in AckStatus}
        self._scoring = Histogram(
            "bearingwatch_scorer_scoring_seconds",
            "Time taken to score a frame.",
            buckets=_SCORING_BUCKETS_S,
            registry=self._registry,
        )
        self._turned_s = time.monotonic()
        self._is_storing = True

    def serving(self, link: Link) -> AbstractContextManager[None]:
        """Serve while the block lasts, if `scorer.metrics_port` is set."""
        stall_s = _TIMEOUTS_PER_STALL * self._settings.influx.timeout_s
        return serving_probes(
            self._settings.scorer,
            self._registry,
            is_live=lambda: time.monotonic() - self._turned_s < stall_s,
            is_ready=lambda: link.connected and self._is_storing,
        )

    def turned(self, rows: Sequence[Row], outcomes: Sequence[Outcome]) -> None:
        """Note a turn of the loop, idle ones too."""
        self._turned_s = time.monotonic()
        if outcomes:
            self._is_storing = all(each.fate is not Fate.HELD for each in outcomes)
        for row in rows:
            self._scoring.observe(float(row.fields["scoring_ms"]) / 1000)

    def answered(self, status: AckStatus) -> None:
        """Count an ack."""
        self._acks[status].inc()
