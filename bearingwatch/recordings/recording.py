"""A recording: the chosen channels of a file, with their rate and unit settled."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings.choice import ChannelChoice, choose
from bearingwatch.recordings.contents import RATE_TOLERANCE, Channel, Samples
from bearingwatch.recordings.formats import read_contents
from bearingwatch.recordings.labels import parse_unit
from bearingwatch.units import Unit

MAX_RATE_HZ = 10_000_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, slots=True)
class Recording:
    """Signals ready to be cut into frames. It holds no open file.

    Attributes:
        channels: The names of the chosen channels.
        rpm: The speed that the file states; None where it states none.
        scale: Turns the file's values into `unit`. `frames` applies it.
        warnings: What is wrong with the file although it can be scored.
        kinematics: The bearing and speed that one of our own recordings states.
        frame_seconds: How long its frames lasted when they were sent; None where it does not say.
        frame_rpms: The measured speed of each of those frames, where the file holds it.
        is_calibrated: Whether its sensor's own calibration has been applied.
    """

    path: Path
    channels: tuple[str, ...]
    rate_hz: float
    unit: Unit
    rpm: float | None
    sample_count: int
    read_blocks: Callable[[int], Iterator[Samples]]
    scale: float = 1.0
    warnings: tuple[str, ...] = ()
    frame_seconds: float | None = None
    frame_rpms: tuple[float, ...] = ()
    is_calibrated: bool = False
    kinematics: Kinematics = field(default_factory=Kinematics)

    @property
    def seconds(self) -> float:
        """How long the recording lasts."""
        return self.sample_count / self.rate_hz

    def rpm_at(self, sample: int, otherwise: float | None) -> float | None:
        """Return the speed that was measured at a sample, where the file holds it."""
        if not self.frame_rpms or not self.frame_seconds:
            return otherwise
        return self.frame_rpms[sample // self.frame_length(self.frame_seconds)]

    def frame_length(self, seconds: float) -> int:
        """Return the number of samples in each of `frames(seconds)`."""
        if not 0 < seconds < math.inf:
            raise BearingwatchError(f"a frame lasts more than 0 seconds, not {seconds:g}")
        return max(1, round(min(seconds * self.rate_hz, self.sample_count)))

    def frames(self, seconds: float) -> Iterator[Samples]:
        """Yield whole frames, shape (channels, count), from the start. Nothing is padded.

        What is left after the last whole frame is not yielded, but a recording shorter than one
        frame is yielded as it is.
        """
        length = self.frame_length(seconds)
        for number, block in enumerate(self.read_blocks(length)):
            if block.shape[-1] < length:
                return
            with np.errstate(over="ignore"):
                frame = np.multiply(block, self.scale, dtype=np.float32, order="C")
            if not (finite := np.isfinite(frame)).all():
                sample = number * length + int(finite.all(axis=0).argmin())
                raise BearingwatchError(
                    f"{self.path}: sample {sample}, at {sample / self.rate_hz:.3f} s, "
                    "is NaN or infinite"
                )
            yield frame


def open_recording(
    path: Path | str,
    *,
    rate_hz: float | None = None,
    channel: ChannelChoice = None,
    unit: Unit | str | None = None,
) -> Recording:
    """Open a WAV, FLAC, MATLAB, NumPy, Parquet, TDMS, UFF or delimited text file.

    Args:
        path: The file.
        rate_hz: The sample rate, for a file that does not hold it.
        channel: A name, a word of a name (`DE`), an index from 0, or several of them, also as
            one text with commas. Needed where the file has more than one.
        unit: The unit of the values, for a file that does not hold it.
    """
    path = Path(path)
    contents = read_contents(path)
    if channel is None and contents.frame_seconds:
        channel = range(len(contents.channels))
    try:
        indices = choose(contents, contents.own_channel if channel is None else channel)
        if contents.own_channel is not None and len(indices) > 1:
            raise BearingwatchError("its channels are one signal at two gains: choose one")  # noqa: TRY301
        chosen = [contents.channels[index] for index in indices]
        _check_usable(chosen, map(contents.find_holes, indices))
        recording = Recording(
            path=path,
            channels=tuple(each.name for each in chosen),
            rate_hz=_settle_rate(chosen[0].rate_hz, rate_hz),
            unit=_settle_unit(chosen[0].unit, parse_unit(unit or "")),
            rpm=chosen[0].rpm,
            sample_count=chosen[0].sample_count,
            read_blocks=partial(contents.read_blocks, indices),
            warnings=contents.warnings,
            frame_seconds=contents.frame_seconds,
            frame_rpms=contents.frame_rpms,
            is_calibrated=contents.own_channel is not None,
            kinematics=contents.kinematics,
        )
    except BearingwatchError as error:
        raise BearingwatchError(f"{path}: {error}") from error
    for warning in recording.warnings:
        logger.warning("%s: %s", path, warning)
    return recording


def _check_usable(chosen: Sequence[Channel], holes: Iterator[str]) -> None:
    for each in chosen:
        if each.quantity:
            raise BearingwatchError(
                f"{each.name!r} is {each.quantity}, and scoring needs acceleration over time"
            )
        if flaw := each.flaw or next(holes):
            raise BearingwatchError(flaw)
        if each.sample_count == 0:
            raise BearingwatchError("it holds no samples")
    if len({(each.sample_count, each.rate_hz, each.unit) for each in chosen}) > 1:
        raise BearingwatchError("the chosen channels differ in length, rate or unit")


def _settle_rate(in_file: float | None, given: float | None) -> float:
    rate_hz = in_file if given is None else given
    if rate_hz is None:
        raise BearingwatchError("it does not hold its sample rate. Give it in Hz with --rate")
    if not 1 <= rate_hz <= MAX_RATE_HZ:
        raise BearingwatchError(f"a sample rate is from 1 to {MAX_RATE_HZ} Hz, not {rate_hz:g}")
    if in_file and not math.isclose(in_file, rate_hz, rel_tol=RATE_TOLERANCE):
        raise BearingwatchError(
            f"it was recorded at {in_file:g} Hz, not the {rate_hz:g} Hz given. Leave the rate out"
        )
    return float(rate_hz)


def _settle_unit(in_file: Unit, given: Unit) -> Unit:
    if in_file is Unit.UNKNOWN:
        return given
    if given not in (Unit.UNKNOWN, in_file):
        raise BearingwatchError(f"it is in {in_file}, not the {given} given. Leave the unit out")
    return in_file
