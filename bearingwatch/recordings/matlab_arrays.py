"""Takes the long arrays out of a MATLAB file, since SciPy reads whatever is left in one piece.

The layout is that of MathWorks' "MAT-File Format", level 5: nested elements, each with a tag.
"""

import io
import math
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import MEGABYTE
from bearingwatch.recordings.unpacking import Unpacked, pieces_of
from bearingwatch.recordings.variables import COMPLEX, Matrix, NoSignal, misshapen

LONG_BYTES = 2**16
MAX_REST_MEGABYTES = 50
_PIECE = 2**18
_LEAST_COST = 256  # of an element, once it is a Python object
_HEADER_BYTES = 128
_ORDERS = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}
_INT32, _UINT32, _MATRIX, _COMPRESSED, _UTF8 = 5, 6, 14, 15, 16
_TYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
_CONTAINERS, _CHARACTERS, _NUMERIC, _OPAQUE = (1, 2, 3), 4, range(6, 16), 17
_LOGICAL, _COMPLEX = 0x200, 0x800

Read = Callable[[int], bytes]
LongArrays = dict[str, Matrix | NoSignal]
"""By the text left in its place."""


def without_long_arrays(file: BinaryIO, unpacked: Unpacked) -> tuple[BinaryIO, LongArrays]:
    """Return a file with a text in place of each long array, and those arrays."""
    header = file.read(_HEADER_BYTES)
    if 0 in header[:4] or (order := _ORDERS.get(header[-4:])) is None:  # level 4
        file.seek(0)
        return file, {}
    for tag, _ in _variables(file, order):
        unpacked.expect(struct.unpack(f"{order}II", tag)[1])
    walker, parts = _Walker(order, unpacked), [header]
    for tag, stream in _variables(file, order):
        parts.append(walker.element(tag, stream.read)[0])
        if stream is not file and len(stream.read(8)) == 8:  # reads the checksum, which comes last
            raise ValueError("a variable is longer than it states")
    return io.BytesIO(b"".join(parts)), walker.arrays


def _variables(file: BinaryIO, order: str) -> Iterator[tuple[bytes, BinaryIO]]:
    """Yield each variable's tag, and the stream in which it goes on."""
    file.seek(_HEADER_BYTES)
    while tag := file.read(8):
        kind, size = struct.unpack(f"{order}II", tag)
        if kind not in (_MATRIX, _COMPRESSED):
            raise ValueError("a variable is of no known kind")
        end = file.tell() + size
        if kind == _COMPRESSED:
            inflated = io.BufferedReader(_Inflated(file, size))
            yield inflated.read(8), inflated
        else:
            yield tag, file
        file.seek(end)


class _Inflated(io.RawIOBase):
    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._left, self._zlib = file, size, zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not self._zlib.eof:
            if not (packed := self._zlib.unconsumed_tail):
                packed = _exactly(self._file.read, min(self._left, _PIECE))
                self._left -= len(packed)
            if (content := self._zlib.decompress(packed, len(buffer))) or not packed:
                buffer[: len(content)] = content
                return len(content)
        return 0


class _Walker:
    def __init__(self, order: str, unpacked: Unpacked) -> None:
        self._order, self._unpacked, self._kept = order, unpacked, 0
        self.arrays: LongArrays = {}

    def element(self, tag: bytes, read: Read) -> tuple[bytes, int]:
        """Return the element that `tag` begins, shortened, and the bytes that it took up."""
        kind, size = struct.unpack(f"{self._order}II", tag)
        if kind >> 16:  # a small element lies within its tag
            return self._keep(tag, read, 0), 8
        if kind == _MATRIX and size > LONG_BYTES:
            return self._packed(_MATRIX, self._matrix(size, read)), 8 + size
        size += 0 if kind == _MATRIX else -size % 8
        return self._keep(tag, read, size), 8 + size

    def _keep(self, tag: bytes, read: Read, size: int) -> bytes:
        self._kept += max(size, _LEAST_COST)
        if self._kept > MAX_REST_MEGABYTES * MEGABYTE:
            raise BearingwatchError(
                f"{self._unpacked.path} is too large: it has over {MAX_REST_MEGABYTES} MB of small "
                "variables and cells. Save the signal in a file of its own"
            )
        return tag + _exactly(read, size)

    def _matrix(self, size: int, read: Read) -> bytes:
        flags, dimensions, name = (self.element(read(8), read)[0] for _ in range(3))
        parts = [flags, dimensions, name]
        left = size - sum(map(len, parts))
        (bits,) = struct.unpack_from(f"{self._order}I", flags, 8)
        if bits & 0xFF in _CONTAINERS:
            while left > 0:
                part, taken = self.element(read(8), read)
                parts.append(part)
                left -= taken
            return b"".join(parts)
        text = f"<long array {len(self.arrays)}>"
        if bits & 0xFF in _NUMERIC and not bits & (_COMPLEX | _LOGICAL):
            (count,) = struct.unpack_from(f"{self._order}I", dimensions, 4)
            shape = struct.unpack_from(f"{self._order}{count // 4}i", dimensions, 8)
            self.arrays[text] = self._set_aside(shape, left, read)
        elif bits & 0xFF == _OPAQUE:  # it has no dimensions, so its name came second
            return b"".join(parts) + self._keep(b"", read, left)
        else:
            _skip(read, left)
            self.arrays[text] = COMPLEX if bits & _COMPLEX else NoSignal("is no array of numbers")
        return self._text(name, text.encode())

    def _set_aside(self, shape: tuple[int, ...], left: int, read: Read) -> Matrix | NoSignal:
        if why := misshapen(shape):
            _skip(read, left)
            return why
        code, size = struct.unpack(f"{self._order}II", read(8))
        kind = np.dtype(self._order + _TYPES[code])
        if not math.prod(shape) * kind.itemsize == size <= left - 8:
            raise ValueError("an array does not have the size that it states")
        return Matrix(shape, self._unpacked.keep_bytes(pieces_of(read, left - 8), kind))

    def _text(self, name: bytes, text: bytes) -> bytes:
        flags = self._packed(_UINT32, struct.pack(f"{self._order}II", _CHARACTERS, 0))
        dimensions = self._packed(_INT32, struct.pack(f"{self._order}ii", 1, len(text)))
        return flags + dimensions + name + self._packed(_UTF8, text)

    def _packed(self, kind: int, content: bytes) -> bytes:
        tag = struct.pack(f"{self._order}II", kind, len(content))
        return tag + content + bytes(-len(content) % 8)


def _skip(read: Read, size: int) -> None:
    for _ in pieces_of(read, size):
        pass


def _exactly(read: Read, size: int) -> bytes:
    return b"".join(pieces_of(read, size))
