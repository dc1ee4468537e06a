"""How often a sensor sends: every second, every few hours, or in bursts."""

from dataclasses import dataclass

from monitor.status import NS

_SHORT_GAP_S = 20.0
_SILENT_S, _FIRST_SILENT_S = 60.0, 3600.0


@dataclass(slots=True)
class Cadence:
    """A gap is usual once a like one has come just before it. Any other is an outage."""

    last_ns: int | None = None
    frames: int = 0
    frame_s: float = 1.0
    usual_gap_s: float = 0.0
    long_gap_s: float = 0.0
    long_gap_ns: int = 0

    def step(self, time_ns: int, seconds: float) -> float:
        """Take in a frame, and return the running time that it stands for."""
        gap_s = seconds if self.last_ns is None else (time_ns - self.last_ns) / NS
        is_recent = (time_ns - self.long_gap_ns) / NS < 2.5 * max(self.long_gap_s, gap_s)
        if gap_s > _SHORT_GAP_S:
            if is_recent and gap_s < 2 * self.long_gap_s:
                # It shrinks by degrees: one early frame, as after a restart, is no new pace.
                self.usual_gap_s = max(gap_s, self.usual_gap_s / 2)
            self.long_gap_s, self.long_gap_ns = gap_s, time_ns
        elif not is_recent:
            self.usual_gap_s = 0.0
        self.last_ns, self.frame_s = time_ns, seconds
        self.frames += 1
        return gap_s if gap_s <= max(_SHORT_GAP_S, 2 * self.usual_gap_s) else seconds

    @property
    def silent_after_s(self) -> float:
        """How long after the start of its last frame the sensor counts as silent."""
        usual_s = 3 * max(self.usual_gap_s, self.frame_s)
        return max(usual_s, _SILENT_S if self.frames >= 3 else _FIRST_SILENT_S)
