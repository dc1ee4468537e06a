"""Real sensors: audio devices and pipes, cut into frames."""

from edge_agent.capture.live import capture
from edge_agent.capture.probing import Probed, probe

__all__ = ["Probed", "capture", "probe"]
