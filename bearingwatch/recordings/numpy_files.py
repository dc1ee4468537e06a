"""NumPy's .npy and .npz. Nothing is ever unpickled: arrays of objects are passed over."""

import math
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.series import Series
from bearingwatch.recordings.unpacking import Unpacked, parsing, pieces_of
from bearingwatch.recordings.variables import (
    COMPLEX,
    Matrix,
    NoSignal,
    contents_of_variables,
    misshapen,
)

MAX_ARRAYS = 10_000


def read(path: Path) -> Contents:
    """Read every array. An archive's single values may state the rate, speed and unit."""
    unpacked = Unpacked(path)
    with path.open("rb") as file, parsing(path, "a NumPy file"):
        if file.peek().startswith(npy.MAGIC_PREFIX):
            unpacked.expect(path.stat().st_size)
            array = _array(file, unpacked)
            return contents_of_variables(array if isinstance(array, dict) else {"array": array})
        variables = {}
        with zipfile.ZipFile(file) as archive:
            members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
            if len(members) > MAX_ARRAYS:
                raise BearingwatchError(f"{path} has over {MAX_ARRAYS} arrays")
            unpacked.expect(sum(each.file_size for each in members))
            for member in members:
                with archive.open(member) as stream:
                    variables[member.filename.removesuffix(".npy")] = _array(stream, unpacked)
        return contents_of_variables(variables)


def _array(file: IO[bytes], unpacked: Unpacked) -> object:
    is_old = npy.read_magic(file) == (1, 0)
    header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
    shape, is_fortran, kind = header(file)
    if kind.hasobject:
        return NoSignal("holds pickled objects, which are never loaded: save plain arrays")
    if kind.kind == "c":
        return COMPLEX
    count = math.prod(shape)
    if count > 1 and (why := misshapen(shape)):
        return why
    values = unpacked.keep_bytes(pieces_of(file.read, count * kind.itemsize), kind)
    if count == 1 and not kind.names:
        return values.fetch(0, 1).item()
    shape = shape if is_fortran else shape[::-1]
    if kind.names:
        return {
            name: Matrix(shape, _field(values, name))
            for name in kind.names
            if kind[name].kind in "fiumM"
        }
    return Matrix(shape, _timed(values, kind)) if kind.kind in "fiumM" else None


def _field(records: Series, name: str) -> Series:
    field = Series(records.length, lambda start, stop: records.fetch(start, stop)[name])
    return _timed(field, field.fetch(0, 0).dtype)


def _timed(values: Series, kind: np.dtype[Any]) -> Series:
    return replace(values, is_time=kind.kind in "mM")
