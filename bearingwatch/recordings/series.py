"""Series of numbers that are read a block at a time, so that none need fit in memory."""

import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bearingwatch.errors import BearingwatchError

BLOCK = 2**15
MIN_SAMPLES = 64  # shorter arrays are settings, not signals
_MOST_BYTES_IN_MEMORY = 2**20

Numbers = NDArray[np.float64]


class Scratch:
    """Bytes that move to a nameless temporary file once they are many."""

    def __init__(self, most_in_memory: int = _MOST_BYTES_IN_MEMORY) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(most_in_memory)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def append(self, content: bytes) -> None:
        """Add to the end."""
        with self._lock:
            try:
                self._file.seek(self.size)
                self.size += self._file.write(content)
                self._file.flush()
            except OSError as error:
                raise BearingwatchError(
                    f"a temporary file cannot be written ({error.strerror}). "
                    "Set TMPDIR to a folder with more room"
                ) from error

    def read(self, start: int, stop: int) -> bytes:
        """Return the bytes from `start` up to `stop`."""
        with self._lock:
            self._file.seek(start)
            return self._file.read(stop - start)

    def series(self, kind: DTypeLike = "=f8", *, first_byte: int = 0) -> "Series":
        """Read what it holds now as numbers of a NumPy type."""
        width = np.dtype(kind).itemsize

        def read(start: int, stop: int) -> NDArray[Any]:
            content = self.read(first_byte + start * width, first_byte + stop * width)
            return np.frombuffer(content, kind)

        return Series((self.size - first_byte) // width, read)


@dataclass(frozen=True, slots=True)
class Series:
    """So many numbers, and a way to fetch those from a start up to a stop.

    Attributes:
        is_time: Whether the format says that they are times. They then come in seconds.
    """

    length: int
    fetch: Callable[[int, int], NDArray[Any]]
    is_time: bool = False

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Series":
        """Wrap numbers that are in memory."""
        return cls(len(values), lambda start, stop: values[start:stop])

    def part(self, start: int, stop: int) -> Numbers:
        """Return a stretch, cut short at the series' end."""
        values = self.fetch(start, min(stop, self.length))
        if values.dtype.kind in "mM":
            values = (values - np.zeros((), values.dtype)) / np.timedelta64(1, "s")
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(values, np.float64)

    def blocks(self, overlap: int = 0) -> Iterator[tuple[int, Numbers]]:
        """Yield each block with its start. It runs `overlap` numbers into the next."""
        for start in range(0, self.length, BLOCK):
            yield start, self.part(start, start + BLOCK + overlap)

    def every(self, step: int, *, first: int, length: int) -> "Series":
        """Return `length` numbers that lie `step` apart, such as a row of a matrix."""

        def fetch(start: int, stop: int) -> NDArray[Any]:
            return self.fetch(first + start * step, min(first + stop * step, self.length))[::step]

        return Series(length, fetch, self.is_time)
