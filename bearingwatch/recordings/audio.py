"""WAV and FLAC, streamed. Whole-number samples are read as fractions of full scale."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from bearingwatch.digiducer import calibration_in
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.kinematics import MAX_RPM, Kinematics
from bearingwatch.recordings.chunks import FRAME_SPEEDS, small_chunks
from bearingwatch.recordings.contents import Channel, Contents, Samples
from bearingwatch.recordings.stated import stated_in
from bearingwatch.recordings.unpacking import check_ratio
from bearingwatch.units import Unit

# libsndfile shortens a cut-off WAV to what is there, and says so only in its log.
_CUT_OFF = re.compile(
    r"^data\s*: \d+ \(should be \d+\)|does not match value from 'ds64'", re.MULTILINE
)
_MOST_HEADER_BYTES = 4096


def read(path: Path) -> Contents:
    """Read the header; samples are read as they are asked for."""
    with _opened(path) as sound:
        check_ratio(path, 2 * sound.frames * sound.channels)
        if not sound.frames and path.stat().st_size > _MOST_HEADER_BYTES:
            raise BearingwatchError(
                f"{path} is cut off: its header was never finished, and states no samples"
            )
        channels = [
            Channel(name=str(index), sample_count=sound.frames, rate_hz=sound.samplerate)
            for index in range(sound.channels)
        ]
        if stated := stated_in(sound.comment, path):
            channels = [
                replace(each, rate_hz=stated.rate_hz, unit=stated.unit, rpm=stated.kinematics.rpm)
                for each in channels
            ]
        chunks = small_chunks(path)
        full_scale_g = _full_scale_g(chunks.get(b"CAL1", b""), sound.channels)
        if full_scale_g:
            channels = [
                replace(each, name=name, unit=Unit.G)
                for each, name in zip(channels, "AB", strict=True)
            ]
        frame_count = -(-sound.frames // stated.frame_length) if stated else 0
        warning = f"it is cut off: only its first {sound.frames / sound.samplerate:.2f} s are there"
        return Contents(
            channels=channels,
            read_blocks=partial(_read_blocks, path, full_scale_g),
            warnings=(warning,) if _CUT_OFF.search(sound.extra_info) else (),
            frame_seconds=stated.frame_length / stated.rate_hz if stated else None,
            frame_rpms=_speeds(chunks.get(FRAME_SPEEDS, b""), frame_count, path),
            own_channel=0 if full_scale_g else None,  # A has the wider range
            kinematics=stated.kinematics if stated else Kinematics(),
        )


def _full_scale_g(chunk: bytes, channels: int) -> tuple[float, ...]:
    """Read a Digiducer's chunk. With one channel left, nothing says which of the gains it has."""
    found = calibration_in(chunk.decode("ascii", errors="replace"))
    return found.full_scale if found and found.is_accelerometer and channels == 2 else ()


def _speeds(chunk: bytes, frame_count: int, path: Path) -> tuple[float, ...]:
    speeds = np.frombuffer(chunk, "<f8", min(len(chunk) // 8, frame_count))
    if chunk and not (len(speeds) == frame_count and ((speeds >= 0) & (speeds <= MAX_RPM)).all()):
        raise BearingwatchError(f"{path}: the speeds of its frames are damaged")
    return tuple(speeds.tolist())


def _read_blocks(
    path: Path, full_scale: Sequence[float], indices: Sequence[int], length: int
) -> Iterator[Samples]:
    with _opened(path) as sound:
        count = 0
        # Not SoundFile.blocks, which fills a block that comes short with stale samples.
        while len(block := sound.read(length, dtype="float32", always_2d=True)):
            count += len(block)
            if full_scale:
                block *= np.array(full_scale, np.float32)
            yield block.T[list(indices)]
        if count < sound.frames:
            raise BearingwatchError(f"{path} is cut off after {count / sound.samplerate:.2f} s")


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    try:
        with reading(path), path.open("rb") as file, soundfile.SoundFile(file) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise BearingwatchError(
            f"{path} is damaged, cut off or not WAV or FLAC ({error.error_string.rstrip('.')})"
        ) from error
