"""Frames to a recording: a float WAV that also states its exact rate, unit, speed and bearing."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median_low

import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings.stated import Stated

_SPEED_TOLERANCE = 0.005  # well inside the speed error that scoring searches
_CLOCK_TOLERANCE = 0.1  # of a frame


def unbroken_runs(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Split frames wherever samples are missing, or the setup or the speed changes."""
    run: list[Frame] = []
    for frame in frames:
        if run and not (follows(run[-1], frame) and _is_same_speed(run[0].rpm, frame.rpm)):
            yield run
            run = []
        run.append(frame)
    if run:
        yield run


def wav_of(frames: Sequence[Frame], kinematics: Kinematics) -> bytes:
    """Return one of `unbroken_runs` as a WAV file. The frames' own speed wins."""
    if len(list(unbroken_runs(frames))) != 1:
        raise BearingwatchError("a recording holds one unbroken run of frames")
    first = frames[0]
    channels, length = first.samples.shape
    speeds = [frame.rpm for frame in frames if frame.rpm is not None]
    stated = Stated(
        rate_hz=first.rate_hz,
        unit=first.unit,
        kinematics=replace(kinematics, rpm=median_low(speeds)) if speeds else kinematics,
        frame_length=length,
    )
    # In memory, because libsndfile does not say why a write to disk failed.
    content = io.BytesIO()
    with soundfile.SoundFile(
        content, "w", round(first.rate_hz), channels, "FLOAT", format="WAV"
    ) as sound:
        sound.comment = stated.as_comment()
        for frame in frames:
            sound.write(frame.signal().T)
    return content.getvalue()


def follows(before: Frame, frame: Frame) -> bool:
    """Say whether a frame carries on from another, with no sample missing."""

    def setup(each: Frame) -> tuple[object, ...]:
        return each.sensor, each.boot_id, each.rate_hz, each.unit, each.samples.shape

    gap_s = (frame.start_ns - before.start_ns) / 1e9 - before.seconds
    return (
        setup(before) == setup(frame)
        and frame.sequence == before.sequence + 1
        and abs(gap_s) <= _CLOCK_TOLERANCE * before.seconds
        and not (before.flags | frame.flags) & Flags.OVERRUN
    )


def _is_same_speed(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=_SPEED_TOLERANCE)
