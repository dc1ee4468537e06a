"""The variables of a MATLAB 7.3 file, which is HDF5 with each array's axes reversed."""

import math
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.series import BLOCK
from bearingwatch.recordings.unpacking import Unpacked
from bearingwatch.recordings.variables import COMPLEX, Matrix, NoSignal, misshapen

MAX_VARIABLES = 10_000
MAX_CELLS = 1000
_MAX_TEXT = 1000
_NUMERIC = ("", "double", "single", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)))


def variables_in(path: Path) -> dict[str, Any]:
    """Return structs as dictionaries, cells as lists, and arrays as matrices."""
    with h5py.File(path, "r", locking=False) as file:
        _check_size(path, file)
        walker = _Walker(path, file)
        return {name: walker.value(node) for name, node in _members(file).items()}


def _check_size(path: Path, file: h5py.File) -> None:
    """Add up the arrays before the first is unpacked."""
    total, seen = Unpacked(path), count()

    def visit(_name: str, node: h5py.HLObject) -> bool | None:
        total.expect(node.nbytes if isinstance(node, h5py.Dataset) else 0)
        return next(seen) > MAX_VARIABLES or None  # None goes on

    file.visititems(visit)


def _members(group: h5py.Group) -> dict[str, Any]:
    # Any other link may lead to another file, and MATLAB writes none.
    return {
        name: group[name]
        for name in group
        if not name.startswith("#") and isinstance(group.get(name, getlink=True), h5py.HardLink)
    }


def _class_of(node: h5py.HLObject) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode() if isinstance(name, bytes) else str(name)


def _is_references(node: h5py.HLObject) -> bool:
    return isinstance(node, h5py.Dataset) and h5py.check_ref_dtype(node.dtype) is not None


class _Walker:
    def __init__(self, path: Path, file: h5py.File) -> None:
        self._path, self._file, self._unpacked, self._seen = path, file, Unpacked(path), 0

    def value(self, node: h5py.HLObject) -> object:
        """Return what a group or a dataset stands for."""
        self._seen += 1
        if self._seen > MAX_VARIABLES:
            raise BearingwatchError(
                f"{self._path} has over {MAX_VARIABLES} variables, fields and cells: "
                "save the signal in a file of its own"
            )
        kind = _class_of(node)
        if "MATLAB_empty" in node.attrs or "MATLAB_sparse" in node.attrs or kind == "logical":
            return None
        if kind not in (*_NUMERIC, "struct", "cell", "char"):
            return NoSignal(f"is an object ({kind}): save its columns as arrays")
        if isinstance(node, h5py.Group):
            return self._struct(node)
        if node.external or node.is_virtual:
            return NoSignal("is stored in another file")
        if node.chunks:  # each is unpacked whole, however little of it is used
            self._unpacked.expect(math.prod(node.chunks) * node.dtype.itemsize)
        return self._cells(node) if _is_references(node) else self._array(node, kind)

    def _struct(self, group: h5py.Group) -> object:
        members = _members(group)
        fields = {name: self.value(node) for name, node in members.items()}
        # In an array of structs, each field is a list with no class of its own.
        if not all(_is_references(node) and not _class_of(node) for node in members.values()):
            return fields
        lists: list[Any] = [each if isinstance(each, list) else [each] for each in fields.values()]
        return [dict(zip(fields, item, strict=True)) for item in zip(*lists, strict=True)]

    def _cells(self, node: h5py.Dataset) -> object:
        if node.size > MAX_CELLS:
            return NoSignal(f"has over {MAX_CELLS} cells")
        cells = [self.value(self._file[each]) for each in node[()].ravel()]
        return cells[0] if len(cells) == 1 else cells

    def _array(self, node: h5py.Dataset, kind: str) -> object:
        if kind == "char":
            return "".join(map(chr, node[()].ravel())) if node.size <= _MAX_TEXT else None
        if node.dtype.kind not in "fiu":
            return COMPLEX if node.dtype.names == ("real", "imag") else None
        if node.size == 1:
            return node[()].item()
        if why := misshapen(node.shape[::-1]):
            return why
        self._unpacked.expect(node.nbytes)
        if node.id.get_space_status() != h5py.h5d.SPACE_STATUS_ALLOCATED and not _is_whole(node):
            return NoSignal("was never written to its end")  # HDF5 would fill it with zeros
        length = max(node.shape)
        pieces = (slab.tobytes() for slab in _slabs(node))
        return Matrix((node.size // length, length), self._unpacked.keep_bytes(pieces, node.dtype))


def _is_whole(node: h5py.Dataset) -> bool:
    """Count the chunks: older HDF5 libraries call every compressed array partly allocated."""
    if not node.chunks:
        return False
    needed = math.prod(-(-size // each) for size, each in zip(node.shape, node.chunks, strict=True))
    return bool(node.id.get_num_chunks() == needed)


def _slabs(node: h5py.Dataset) -> Iterator[NDArray[Any]]:
    """Yield stretches of whole chunks, with time on the first axis."""
    axis = int(np.argmax(node.shape))
    chunk = node.chunks[axis] if node.chunks else 1
    step = chunk * -(-BLOCK // chunk)
    for start in range(0, node.shape[axis], step):
        yield np.moveaxis(node[(slice(None),) * axis + (slice(start, start + step),)], axis, 0)
