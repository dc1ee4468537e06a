"""MATLAB files up to version 7, with their nested structs and cells."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import Column, contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.matlab_arrays import LongArrays, without_long_arrays
from bearingwatch.recordings.series import Series

MIN_SAMPLES = 64  # shorter arrays are settings, not signals
MAX_CHANNELS = 64


def read(path: Path) -> Contents:
    """Read every signal, each with the rate and speed stated nearest to it."""
    with path.open("rb") as file:
        try:
            rest, long = without_long_arrays(file)
            variables = loadmat(rest, simplify_cells=True)
        except BearingwatchError:
            raise
        except NotImplementedError as error:
            raise BearingwatchError(
                f"{path} is a MATLAB 7.3 file. Save it again with: save(name, '-v7')"
            ) from error
        except Exception as error:  # SciPy raises many kinds on a damaged file
            raise BearingwatchError(
                f"{path} is damaged, cut off or not a MATLAB file ({error})"
            ) from error
    struct = {name: value for name, value in variables.items() if not name.startswith("__")}
    return contents_of(list(_columns(struct, "", {}, long)), lambda index: f"sample {index}")


def _columns(
    struct: dict[str, Any], prefix: str, outer: dict[str, Any], long: LongArrays
) -> Iterator[Column]:
    for field, value in struct.items():
        yield from _columns_of(value, prefix + field, field, outer | _stated(struct, field), long)


def _columns_of(
    value: object, name: str, label: str, stated: dict[str, Any], long: LongArrays
) -> Iterator[Column]:
    if isinstance(value, dict):
        yield from _columns(value, f"{name}.", stated, long)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for index, item in enumerate(value):
            title = item.get("Name", item.get("name")) if isinstance(item, dict) else None
            inner = f"{name}.{title}" if isinstance(title, str) else f"{name}[{index}]"
            yield from _columns_of(item, inner, label, stated, long)
    else:
        rows = _signals(value, long)
        for index, row in enumerate(rows):
            inner = name if len(rows) == 1 else f"{name}[{index}]"
            yield Column(name=inner, label=label, values=row, **stated)


def _signals(value: object, long: LongArrays) -> list[Series]:
    """Return a vector, or the series along a matrix's longer side."""
    if isinstance(value, str) and value in long:
        shape, values = long[value]
    elif isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        shape, values = value.shape, Series.of(value.ravel(order="F"))
    else:
        return []
    height, width, *deeper = [size for size in shape if size != 1] + [1, 1]
    count, length = sorted((height, width))
    if set(deeper) - {1} or count > MAX_CHANNELS or length < MIN_SAMPLES:
        return []
    if height > width:
        return [values.every(1, first=index * length, length=length) for index in range(count)]
    return [values.every(count, first=index, length=length) for index in range(count)]


def _stated(struct: dict[str, Any], field: str) -> dict[str, Any]:
    """Return what the single values of a struct say about one of its fields."""
    stated: dict[str, Any] = {}
    for name, value in struct.items():
        if isinstance(value, str) and name.lower() in ("unit", "units"):
            stated["unit_label"] = value
        if not isinstance(value, int | float) or not value > 0:
            continue
        if labels.names_rate(name):
            stated["rate_hz"] = float(value)
        elif name == "rate" and {"sr", "gs"} <= struct.keys():  # MFPT's shaft rate, in Hz
            stated["rpm"] = 60.0 * value
        elif labels.names_speed(name):
            record = name[: -len("rpm")]  # CWRU's X099RPM is the speed of X099_DE_time alone
            if not record[-1:].isdigit() or field.startswith(record):
                stated["rpm"] = float(value)
    return stated
