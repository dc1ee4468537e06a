"""What a replay plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry
from bearingwatch.recordings import Recording
from bearingwatch.sources import entries_of


@dataclass(frozen=True, kw_only=True, slots=True)
class Clip:
    """One recording, or one row of a manifest. It holds no samples and no open file."""

    path: Path
    open: Callable[[], Recording]
    frame_count: int
    frame_s: float
    kinematics: Kinematics
    channel: str = ""
    bearing_id: str = ""
    recorded_ns: int | None = None

    @property
    def seconds(self) -> float:
        """How long its whole frames last."""
        return self.frame_count * self.frame_s


def find_clips(given: Sequence[ManifestEntry]) -> list[Clip]:
    """Open everything once, so that a bad file is refused before anything is sent."""
    return [
        _clip(entry, with_channel=each.channel is None)
        for each in given
        for entry in entries_of(each)
    ]


def _clip(entry: ManifestEntry, *, with_channel: bool) -> Clip:
    """Only a channel that a manifest names tells sensors apart."""
    recording, when = entry.open(), entry.recorded_at
    kinematics = replace(entry.kinematics, rpm=recording.rpm).filled_from(recording.kinematics)
    length = recording.frame_length(recording.frame_seconds or kinematics.frame_seconds)
    return Clip(
        path=entry.path,
        open=entry.open,
        frame_count=recording.sample_count // length,
        frame_s=length / recording.rate_hz,
        kinematics=kinematics,
        channel=str(entry.channel) if with_channel and entry.channel is not None else "",
        bearing_id=entry.bearing_id,
        recorded_ns=None if when is None else round(when.timestamp() * 1e6) * 1000,
    )
