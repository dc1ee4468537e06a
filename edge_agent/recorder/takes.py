"""Frames to WAV files as they come. Each file is whole after every frame, so a kill loses one."""

import errno
import itertools
import os
import struct
from dataclasses import replace
from pathlib import Path
from statistics import median_low

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.frame import Frame
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings.chunks import FRAME_SPEEDS, chunk
from bearingwatch.recordings.stated import Stated
from bearingwatch.recordings.writer import follows

MAX_FRAMES = 3600
MAX_BYTES = 2**31 - 2**25  # some readers take a WAV's sizes as signed
_IEEE_FLOAT = 3
_COMMENT_SLACK = 32  # the middle speed's digits change, and the header's length must not


class Take:
    """One new file, for one unbroken run of frames."""

    def __init__(self, path: Path, first: Frame, kinematics: Kinematics) -> None:
        self.path = path
        self.frame_count = 0
        self._last = first
        self._kinematics = kinematics
        self._speeds: list[float] = []
        self._sample_bytes = 0
        self._comment_length = len(self._comment()) + _COMMENT_SLACK
        self._file = path.open("xb", buffering=0)

    def takes(self, frame: Frame) -> bool:
        """Say whether a frame carries on where the last one ended, and has room."""
        return (
            follows(self._last, frame)
            and (frame.rpm is None) == (self._last.rpm is None)
            and self.frame_count < MAX_FRAMES
            and self._sample_bytes < MAX_BYTES
        )

    def add(self, frame: Frame) -> None:
        """Write the samples, and only then the header that counts them."""
        samples = frame.signal().T.astype("<f4").tobytes()
        self._last = frame
        self._speeds += [] if frame.rpm is None else [frame.rpm]
        header = self._header(self._sample_bytes + len(samples))
        self._write(samples, len(header) + self._sample_bytes)
        self._write(header, 0)
        self._sample_bytes += len(samples)
        self.frame_count += 1

    def close(self) -> None:
        """Put the file safely on disk, or remove it if it never got a frame."""
        with self._file:
            if self.frame_count:
                os.fsync(self._file.fileno())
            else:
                self.path.unlink()

    def _write(self, content: bytes, offset: int) -> None:
        if os.pwrite(self._file.fileno(), content, offset) < len(content):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _comment(self) -> bytes:
        speed = {"rpm": median_low(self._speeds)} if self._speeds else {}
        stated = Stated(
            rate_hz=self._last.rate_hz,
            unit=self._last.unit,
            kinematics=replace(self._kinematics, **speed),  # type: ignore[arg-type]
            frame_length=self._last.samples.shape[1],
        )
        return stated.as_comment().encode()

    def _header(self, sample_bytes: int) -> bytes:
        channels, rate = len(self._last.samples), round(self._last.rate_hz)
        form = (_IEEE_FLOAT, channels, rate, 4 * channels * rate, 4 * channels, 32)
        comment = self._comment().ljust(self._comment_length) + b"\0"
        body = b"WAVE" + chunk(b"fmt ", struct.pack("<HHIIHH", *form))
        body += chunk(b"LIST", b"INFO" + chunk(b"ICMT", comment))
        if self._speeds:
            speeds = struct.pack(f"<{len(self._speeds)}d", *self._speeds)
            body += chunk(FRAME_SPEEDS, speeds.ljust(8 * MAX_FRAMES, b"\0"))
        body += b"data" + struct.pack("<I", sample_bytes)
        return b"RIFF" + struct.pack("<I", len(body) + sample_bytes) + body


class Takes:
    """Writes `pump.wav`, and after each break `pump-2.wav` and so on. It replaces no file."""

    def __init__(self, path: Path, kinematics: Kinematics) -> None:
        if path.suffix.lower() != ".wav":
            raise BearingwatchError(f"a recording is a WAV file: end {path} with .wav")
        if os.path.lexists(path):
            raise BearingwatchError(f"{path} exists already: choose another name")
        if not os.access(path.parent, os.W_OK):
            raise BearingwatchError(f"cannot write in the folder {path.parent}")
        self.paths: list[Path] = []
        self.seconds = 0.0
        self._kinematics = kinematics
        self._take: Take | None = None
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
        self._free = itertools.filterfalse(os.path.lexists, itertools.chain([path], numbered))

    def add(self, frame: Frame) -> None:
        """Save a frame."""
        if not (self._take and self._take.takes(frame)):
            self.close()
            with reading(path := next(self._free)):
                self._take = Take(path, frame, self._kinematics)
            self.paths.append(path)
        with reading(self._take.path):
            self._take.add(frame)
        self.seconds += frame.seconds

    def close(self) -> None:
        """Finish the open file."""
        take, self._take = self._take, None
        if take:
            with reading(take.path):
                take.close()
