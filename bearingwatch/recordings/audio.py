"""WAV and FLAC, streamed. Whole-number samples are read as fractions of full scale."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings.contents import Channel, Contents, Samples
from bearingwatch.recordings.stated import stated_in

# libsndfile shortens a cut-off WAV to what is there, and says so only in its log.
_CUT_OFF = re.compile(r"^data\s*: \d+ \(should be \d+\)", re.MULTILINE)


def read(path: Path) -> Contents:
    """Read the header; samples are read as they are asked for."""
    with _opened(path) as sound:
        channels = [
            Channel(name=str(index), sample_count=sound.frames, rate_hz=sound.samplerate)
            for index in range(sound.channels)
        ]
        if stated := stated_in(sound.comment, path):
            channels = [
                replace(each, rate_hz=stated.rate_hz, unit=stated.unit, rpm=stated.kinematics.rpm)
                for each in channels
            ]
        warning = f"it is cut off: only its first {sound.frames / sound.samplerate:.2f} s are there"
        return Contents(
            channels=channels,
            read_blocks=partial(_read_blocks, path),
            warnings=(warning,) if _CUT_OFF.search(sound.extra_info) else (),
            frame_seconds=stated.frame_length / stated.rate_hz if stated else None,
            kinematics=stated.kinematics if stated else Kinematics(),
        )


def _read_blocks(path: Path, indices: Sequence[int], length: int) -> Iterator[Samples]:
    with _opened(path) as sound:
        count = 0
        # Not SoundFile.blocks, which fills a block that comes short with stale samples.
        while len(block := sound.read(length, dtype="float32", always_2d=True)):
            count += len(block)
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
