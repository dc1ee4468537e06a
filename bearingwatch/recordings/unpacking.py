"""What the readers of binary formats share: a bound on what a file unpacks to, and its damage."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import MEGABYTE
from bearingwatch.recordings.series import Scratch, Series

MAX_UNPACKED_MEGABYTES = 4000
MAX_RATIO = 200  # measured signals shrink less than tenfold
ANY_RATIO_MEGABYTES = 100
_PIECE = 2**18


class Unpacked:
    """A file's arrays, one after the other in a scratch file."""

    def __init__(self, path: Path) -> None:
        self.path, self._scratch, self._expected = path, Scratch(), 0

    def expect(self, size: int) -> None:
        """Count bytes that the file says it holds, before any of them is unpacked."""
        self._expected += size
        check_ratio(self.path, self._expected)
        if self._expected > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise BearingwatchError(
                f"{self.path} is too large: the limit is {MAX_UNPACKED_MEGABYTES} MB, unpacked"
            )

    def keep_bytes(self, pieces: Iterable[bytes], kind: np.dtype[Any]) -> Series:
        """Store an array that comes as bytes, cut anywhere."""
        start = self._scratch.size
        for piece in pieces:
            self._scratch.append(piece)
        return self._scratch.series(kind, first_byte=start)

    def keep(self, blocks: Iterable[NDArray[Any]]) -> Series:
        """Store an array that comes in blocks of numbers or times."""
        pieces = (Series.of(each).part(0, len(each)).tobytes() for each in blocks)
        return self.keep_bytes(pieces, np.dtype(np.float64))


def pieces_of(read: Callable[[int], bytes], size: int) -> Iterator[bytes]:
    """Yield exactly `size` bytes of a stream."""
    while size > 0:
        if not (piece := read(min(size, _PIECE))):
            raise ValueError("it ends within an array")
        size -= len(piece)
        yield piece


def check_ratio(path: Path, unpacked_size: int) -> None:
    """Refuse a compression bomb."""
    if unpacked_size > max(ANY_RATIO_MEGABYTES * MEGABYTE, MAX_RATIO * path.stat().st_size):
        raise BearingwatchError(
            f"{path} is too large: it would unpack to {unpacked_size // MEGABYTE} MB or more, "
            f"over {MAX_RATIO} times its size, as no measured signal does"
        )


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn a library's failure into a refusal. On a damaged file they raise all kinds."""
    try:
        yield
    except (BearingwatchError, ModuleNotFoundError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        raise BearingwatchError(f"{path} is damaged, cut off or not {kind} ({cause})") from error
