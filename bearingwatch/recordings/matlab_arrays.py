"""Takes the long arrays out of a MATLAB file, since SciPy reads whatever is left in one piece.

The layout is that of MathWorks' "MAT-File Format", level 5: nested elements, each with a tag.
"""

import io
import math
import struct
import zlib
from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from bearingwatch.recordings.series import Scratch, Series

LONG_BYTES = 2**20
_PIECE = 2**18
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
_CONTAINERS, _CHARACTERS, _NUMERIC, _COMPLEX = (1, 2, 3), 4, range(6, 16), 0x800

Read = Callable[[int], bytes]
LongArrays = dict[str, tuple[tuple[int, ...], Series]]
"""By the text left in its place: an array's shape, and its values column by column."""


def without_long_arrays(file: BinaryIO) -> tuple[BinaryIO, LongArrays]:
    """Return a file with a text in place of each long array, and those arrays."""
    header = file.read(_HEADER_BYTES)
    if 0 in header[:4] or (order := _ORDERS.get(header[-4:])) is None:  # level 4, or 7.3
        file.seek(0)
        return file, {}
    walker, parts = _Walker(order), [header]
    while tag := file.read(8):
        kind, size = struct.unpack(f"{order}II", tag)
        end = file.tell() + size
        if kind == _COMPRESSED:
            inflated = io.BufferedReader(_Inflated(file, size))
            parts.append(walker.element(inflated.read(8), inflated.read)[0])
            while inflated.read(_PIECE):  # the checksum comes last
                pass
        else:
            parts.append(walker.element(tag, file.read)[0])
        file.seek(end)
    return io.BytesIO(b"".join(parts)), walker.arrays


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
    def __init__(self, order: str) -> None:
        self._order = order
        self.arrays: LongArrays = {}

    def element(self, tag: bytes, read: Read) -> tuple[bytes, int]:
        """Return the element that `tag` begins, shortened, and the bytes that it took up."""
        kind, size = struct.unpack(f"{self._order}II", tag)
        if kind >> 16:  # a small element lies within its tag
            return tag, 8
        if kind == _MATRIX and size > LONG_BYTES:
            return self._packed(_MATRIX, self._matrix(size, read)), 8 + size
        size += 0 if kind == _MATRIX else -size % 8
        return tag + _exactly(read, size), 8 + size

    def _matrix(self, size: int, read: Read) -> bytes:
        flags, dimensions, name = (self.element(read(8), read)[0] for _ in range(3))
        parts = [flags, dimensions, name]
        left = size - sum(map(len, parts))
        (bits,) = struct.unpack_from(f"{self._order}I", flags, 8)
        if bits & 0xFF in _NUMERIC and not bits & _COMPLEX:
            (count,) = struct.unpack_from(f"{self._order}I", dimensions, 4)
            shape = struct.unpack_from(f"{self._order}{count // 4}i", dimensions, 8)
            return self._text(name, self._set_aside(shape, left, read))
        while left > 0 and bits & 0xFF in _CONTAINERS:
            part, taken = self.element(read(8), read)
            parts.append(part)
            left -= taken
        return b"".join(parts) + _exactly(read, left)

    def _set_aside(self, shape: tuple[int, ...], left: int, read: Read) -> bytes:
        kind, size = struct.unpack(f"{self._order}II", read(8))
        values = Scratch()
        for start in range(8, left, _PIECE):
            values.append(_exactly(read, min(_PIECE, left - start)))
        count = math.prod(shape)
        if not count * np.dtype(_TYPES[kind]).itemsize == size <= values.size:
            raise ValueError("an array does not have the size that it states")
        text = f"<long array {len(self.arrays)}>"
        self.arrays[text] = shape, values.series(self._order + _TYPES[kind])
        return text.encode()

    def _text(self, name: bytes, text: bytes) -> bytes:
        flags = self._packed(_UINT32, struct.pack(f"{self._order}II", _CHARACTERS, 0))
        dimensions = self._packed(_INT32, struct.pack(f"{self._order}ii", 1, len(text)))
        return flags + dimensions + name + self._packed(_UTF8, text)

    def _packed(self, kind: int, content: bytes) -> bytes:
        tag = struct.pack(f"{self._order}II", kind, len(content))
        return tag + content + bytes(-len(content) % 8)


def _exactly(read: Read, size: int) -> bytes:
    if size < 0 or len(content := read(size)) < size:
        raise ValueError("it ends within a variable")
    return content
