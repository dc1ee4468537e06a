"""What became of the frames, in memory that does not grow with their number."""

import math
from collections import Counter
from dataclasses import dataclass, field

_SHORTEST_S = 1e-4
_BUCKET_RATIO = 1.01


@dataclass(kw_only=True, slots=True)
class Tally:
    """Counts of distinct frames: a resend or a second ack counts for nothing.

    Attributes:
        sent: Taken on for delivery, with those that an earlier run left in the spool.
        dropped: Thinned out of a full spool, or lost because the spool could not be written.
    """

    sent: int = 0
    stored: int = 0
    rejected: int = 0
    dropped: int = 0
    last_rejection: str = ""
    _latencies: Counter[int] = field(default_factory=Counter)

    def count_stored(self, latency_s: float) -> None:
        """Count a stored frame, with the time from its last sample to its ack."""
        self.stored += 1
        steps = math.log(max(latency_s, _SHORTEST_S) / _SHORTEST_S, _BUCKET_RATIO)
        self._latencies[math.ceil(steps)] += 1

    @property
    def latency_p99_s(self) -> float | None:
        """The 99th percentile, rounded up by at most 1%; None before the first stored frame."""
        remaining = math.ceil(0.99 * self.stored)
        for bucket, count in sorted(self._latencies.items()):
            remaining -= count
            if remaining <= 0:
                return round(_SHORTEST_S * _BUCKET_RATIO**bucket, 6)
        return None

    def summary(self) -> dict[str, float | None]:
        """Return what `--json` prints."""
        return {
            "frames_sent": self.sent,
            "frames_stored": self.stored,
            "frames_rejected": self.rejected,
            "latency_p99_s": self.latency_p99_s,
        }
