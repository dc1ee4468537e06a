"""The recordings behind the console: baselines, snapshots and the frames around each alarm."""

from monitor.evidence.exhibit import Exhibit
from monitor.evidence.service import Evidence, keeping_evidence

__all__ = ["Evidence", "Exhibit", "keeping_evidence"]
