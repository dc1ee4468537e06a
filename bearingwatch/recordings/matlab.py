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

MIN_SAMPLES = 64  # shorter arrays are settings, not signals
MAX_CHANNELS = 64


def read(path: Path) -> Contents:
    """Read every signal, each with the rate and speed stated nearest to it."""
    with path.open("rb") as file:
        try:
            variables = loadmat(file, simplify_cells=True)
        except NotImplementedError as error:
            raise BearingwatchError(
                f"{path} is a MATLAB 7.3 file. Save it again with: save(name, '-v7')"
            ) from error
        except Exception as error:  # SciPy raises many kinds on a damaged file
            raise BearingwatchError(
                f"{path} is damaged, cut off or not a MATLAB file ({error})"
            ) from error
    struct = {name: value for name, value in variables.items() if not name.startswith("__")}
    return contents_of(list(_columns(struct, "", {})), lambda index: f"sample {index}")


def _columns(struct: dict[str, Any], prefix: str, outer: dict[str, Any]) -> Iterator[Column]:
    for field, value in struct.items():
        yield from _columns_of(value, prefix + field, field, outer | _stated(struct, field))


def _columns_of(value: object, name: str, label: str, stated: dict[str, Any]) -> Iterator[Column]:
    if isinstance(value, dict):
        yield from _columns(value, f"{name}.", stated)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for index, item in enumerate(value):
            title = item.get("Name", item.get("name")) if isinstance(item, dict) else None
            inner = f"{name}.{title}" if isinstance(title, str) else f"{name}[{index}]"
            yield from _columns_of(item, inner, label, stated)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim in (1, 2):
        rows = np.atleast_2d(value)
        rows = rows.T if rows.shape[0] > rows.shape[1] else rows
        if len(rows) <= MAX_CHANNELS and rows.shape[1] >= MIN_SAMPLES:
            for index, row in enumerate(rows):
                inner = name if len(rows) == 1 else f"{name}[{index}]"
                yield Column(name=inner, label=label, values=np.asarray(row, float), **stated)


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
