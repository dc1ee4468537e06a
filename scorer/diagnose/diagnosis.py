"""One recording in, one verdict out. NumPy is imported late, so that `--help` stays quick."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import MAX_FRAME_SECONDS, FaultOrders, Kinematics

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from bearingwatch.assessment import Assessment
    from bearingwatch.recordings import ChannelChoice, Recording
    from scorer.assessor import Assessor

MIN_FRAME_SECONDS = 0.05


@dataclass(frozen=True, kw_only=True, slots=True)
class Diagnosis:
    """The verdict on a recording, and on each of its frames."""

    recording: Recording
    kinematics: Kinematics
    frame_seconds: float
    model_id: str
    summary: Assessment
    frames: Sequence[Assessment]

    @property
    def verdict(self) -> str:
        """One of the model's classes, `unclear`, `stopped`, `bad_signal` or `unsupported`."""
        return self.summary.verdict

    @property
    def probabilities(self) -> dict[str, float]:
        """The mean for each class; empty where the recording could not be judged."""
        return self.summary.probabilities

    def as_dict(self) -> dict[str, Any]:
        """Return what `diagnose --json` prints."""
        return self._overview() | {key: list(each) for key, each in self._by_frame().items()}

    def json_pieces(self) -> Iterator[str]:
        """Yield `as_dict` as JSON, without holding every frame at once."""
        yield json.dumps(self._overview()).removesuffix("}")
        for key, values in self._by_frame().items():
            yield f', "{key}": ['
            for number, value in enumerate(values):
                yield (", " if number else "") + json.dumps(value)
            yield "]"
        yield "}"

    def _by_frame(self) -> dict[str, Iterator[object]]:
        return {
            "frames": (frame.probabilities for frame in self.frames),
            "frame_verdicts": (frame.verdict for frame in self.frames),
        }

    def _overview(self) -> dict[str, Any]:
        return {
            "file": str(self.recording.path),
            "verdict": self.verdict,
            "reason": self.summary.reason,
            "probabilities": self.probabilities,
            "members": self.summary.members,
            "indicators": self.summary.indicators,
            "rpm": self.summary.rpm,
            "orders": asdict(self.kinematics.orders) if self.kinematics.orders else None,
            "channels": list(self.recording.channels),
            "rate_hz": self.recording.rate_hz,
            "unit": str(self.recording.unit),
            "seconds": self.recording.seconds,
            "frame_seconds": self.frame_seconds,
            "model": self.model_id,
            "warnings": list(self.recording.warnings),
        }


def diagnose(  # noqa: PLR0913
    path: Path | str,
    *,
    rpm: float | tuple[float, float] | None = None,
    bearing: str | FaultOrders | None = None,
    ignore_orders: Sequence[float] = (),
    rate_hz: float | None = None,
    channel: ChannelChoice = None,
    unit: str | None = None,
    model: Path | str | None = None,
    frame_seconds: float | None = None,
) -> Diagnosis:
    """Diagnose one file, as `bearingwatch diagnose` does.

    Args:
        path: A recording, in any format that `open_recording` reads.
        rpm: The shaft's speed, or its lowest and highest. None takes the file's, if any.
        bearing: A designation, geometry or orders; see `parse_bearing`.
        ignore_orders: Orders that are no bearing's, such as gear mesh.
        rate_hz: As for `open_recording`, and so are `channel` and `unit`.
        channel: Needed where the file has several.
        unit: `g` or `m/s2`.
        model: A model bundle; None takes the one shipped.
        frame_seconds: None takes one second, or longer for a slow shaft.
    """
    from bearingwatch.recordings import open_recording
    from scorer.assessor import Assessor

    kinematics = Kinematics(
        orders=parse_bearing(bearing) if isinstance(bearing, str) else bearing,
        rpm=None if isinstance(rpm, tuple) else rpm,
        rpm_range=rpm if isinstance(rpm, tuple) else None,
        ignore_orders=tuple(ignore_orders),
    )
    recording = open_recording(path, rate_hz=rate_hz, channel=channel, unit=unit)
    assessor = Assessor(Path(model) if model else None)
    return diagnose_recording(recording, kinematics, assessor, frame_seconds=frame_seconds)


def diagnose_recording(
    recording: Recording,
    kinematics: Kinematics,
    assessor: Assessor,
    *,
    frame_seconds: float | None = None,
    track: Callable[[Iterable[Any], int], Iterable[Any]] = lambda frames, _count: frames,
) -> Diagnosis:
    """Score each frame. The recording's own speed counts only where `kinematics` has none.

    The frames pass through `track`, with their number, so that it can show progress.
    """
    from scorer.diagnose.frame_log import FrameLog
    from scorer.diagnose.summary import summarise

    if frame_seconds is not None and not MIN_FRAME_SECONDS <= frame_seconds <= MAX_FRAME_SECONDS:
        raise BearingwatchError(
            f"a frame lasts from {MIN_FRAME_SECONDS} to {MAX_FRAME_SECONDS} s, "
            f"not {frame_seconds:g}"
        )
    if kinematics.rpm_range or kinematics.rpm is not None:
        recording = replace(recording, frame_rpms=())
    kinematics = kinematics.filled_from(replace(recording.kinematics, rpm=recording.rpm))
    seconds = frame_seconds or recording.frame_seconds or kinematics.frame_seconds
    count = recording.sample_count // recording.frame_length(seconds)
    frames = FrameLog(
        assessor.assess(
            each,
            rate_hz=recording.rate_hz,
            unit=recording.unit,
            kinematics=replace(
                kinematics, rpm=recording.rpm_at(number * each.shape[-1], kinematics.rpm)
            ),
        )
        for number, each in enumerate(track(recording.frames(seconds), count))
    )
    return Diagnosis(
        recording=recording,
        kinematics=kinematics,
        frame_seconds=recording.frame_length(seconds) / recording.rate_hz,
        model_id=assessor.model_id,
        summary=summarise(frames),
        frames=frames,
    )
