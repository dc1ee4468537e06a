"""MATLAB files, with their nested structs and cells."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatlabOpaque, mat_struct, matfile_version

from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.matlab_arrays import LongArrays, without_long_arrays
from bearingwatch.recordings.unpacking import Unpacked, parsing
from bearingwatch.recordings.variables import NoSignal, contents_of_variables

_HDF5 = 2


def read(path: Path) -> Contents:
    """Read every signal, each with the rate and speed stated nearest to it."""
    with path.open("rb") as file, parsing(path, "a MATLAB file"):
        if matfile_version(file)[0] == _HDF5:
            from bearingwatch.recordings.matlab_hdf5 import variables_in

            return contents_of_variables(variables_in(path))
        file.seek(0)
        rest, long = without_long_arrays(file, Unpacked(path))
        loaded = loadmat(rest, simplify_cells=True)
        variables = {name: each for name, each in loaded.items() if not name.startswith("__")}
        return contents_of_variables(_plain(variables, long))


def _plain(value: object, long: LongArrays) -> Any:  # noqa: ANN401
    """Return structs as dictionaries and cells as lists, with the long arrays back in place."""
    if isinstance(value, MatlabOpaque):
        return NoSignal("is an object, such as a timetable: save its columns as arrays")
    if isinstance(value, mat_struct):
        value = {name: each for name, each in vars(value).items() if name != "_fieldnames"}
    if isinstance(value, dict):
        return {name: _plain(each, long) for name, each in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _plain(value.tolist(), long)
    if isinstance(value, list):
        return [_plain(each, long) for each in value]
    return long.get(value, value) if isinstance(value, str) else value
