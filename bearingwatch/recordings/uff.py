"""The Universal File Format's dataset 58, in ASCII and binary."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pyuff import UFF

from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.properties import stated_by, statements_in
from bearingwatch.recordings.roles import Column
from bearingwatch.recordings.timebase import rate_from_interval
from bearingwatch.recordings.unpacking import Unpacked, parsing

_FUNCTION, _UNITS = 58, 164
_TIME_FUNCTIONS = (0, 1)  # general, and time response
_UNKNOWN, _GENERAL, _ACCELERATION, _TIME, _RPM = 0, 1, 12, 17, 19
_QUANTITIES = {8: "a displacement", 9: "a force", 11: "a velocity", 13: "a force"}
_LENGTHS_A_METRE = {"m": 1, "cm": 100, "mm": 1000, "in": 39.3701, "ft": 3.28084}
_DIRECTIONS = ("", "X", "Y", "Z", "RX", "RY", "RZ")


def read(path: Path) -> Contents:
    """Read every function. Only time responses of acceleration can be scored."""
    unpacked, unit = Unpacked(path), ""
    columns: list[Column] = []
    with parsing(path, "a UFF file"):
        _check_end(path)
        file = UFF(str(path))
        for index, kind in enumerate(file.get_set_types()):
            if kind == _UNITS:
                unit = _unit_of_acceleration(file.read_sets(index)["length"])
            elif kind == _FUNCTION:
                columns += _columns(file.read_sets(index), f"{index}/", unit, unpacked)
    contents = contents_of(columns)
    return contents if columns else replace(contents, passed_over=("there is no dataset 58",))


def _check_end(path: Path) -> None:
    """The library drops an unfinished dataset in silence, and it may be the one wanted."""
    with path.open("rb") as file:
        file.seek(-min(path.stat().st_size, 1000), os.SEEK_END)
        tail = file.read().rstrip(b" \r\n\0\x1a")
    if not tail.endswith(b"    -1") or re.search(rb"    -1\s+-1$", tail):
        raise ValueError("it ends within a dataset")


def _unit_of_acceleration(lengths_a_metre: float) -> str:
    for name, count in _LENGTHS_A_METRE.items():
        if math.isclose(count, lengths_a_metre, rel_tol=1e-4):
            return f"{name}/s2"
    return ""


def _columns(
    function: dict[str, Any], group: str, file_unit: str, unpacked: Unpacked
) -> Iterator[Column]:
    def text(key: str) -> str:
        return "" if function[key].upper() == "NONE" else str(function[key])

    count, ordinate = function["num_pts"], function["ordinate_spec_data_type"]
    if len(function["data"]) < count:
        raise ValueError(f"a dataset has {len(function['data'])} of its {count} values")
    stated = stated_by(statements_in(text(f"id{line}") for line in range(1, 6)))
    if function["z_axis_spec_data_type"] == _RPM:
        stated |= stated_by([("rpm", function["z_axis_value"])])
    if unit := text("ordinate_axis_units_lab") or (file_unit if ordinate == _ACCELERATION else ""):
        stated["unit_label"] = unit
    if not (quantity := _quantity(function)):
        time_unit = labels.last_word(text("abscissa_axis_units_lab"))
        seconds = labels.SECONDS_IN.get(time_unit, 1.0)
        if not function["abscissa_spacing"]:
            times = replace(unpacked.keep([seconds * function["x"][:count]]), is_time=True)
            yield Column(name="time", label="", values=times, group=group)
        elif function["abscissa_inc"] > 0:
            stated["rate_hz"] = rate_from_interval(seconds * function["abscissa_inc"])
    label = "rpm" if ordinate == _RPM else text("ordinate_axis_lab")
    yield Column(
        name=f"{text('id1')} {_point(function, text('rsp_ent_name'))}".strip(),
        label=f"acceleration {label}" if ordinate == _ACCELERATION else label,
        values=unpacked.keep([np.real(function["data"][:count])]),
        group="" if ordinate == _RPM else group,
        quantity=quantity,
        **stated,
    )


def _point(function: dict[str, Any], entity: str) -> str:
    direction = function["rsp_dir"]
    axis = _DIRECTIONS[abs(direction)] if abs(direction) < len(_DIRECTIONS) else ""
    return f"{entity or 'node'} {function['rsp_node']} {'-' * (direction < 0)}{axis}".strip()


def _quantity(function: dict[str, Any]) -> str:
    """Say what a function is, where it is no waveform of acceleration or speed."""
    if (
        function["func_type"] not in _TIME_FUNCTIONS
        or function["abscissa_spec_data_type"] not in (_UNKNOWN, _GENERAL, _TIME)
        or labels.names_frequency(function["abscissa_axis_units_lab"])
        or np.iscomplexobj(function["data"])
    ):
        return "a spectrum or another derived function"
    ordinate = function["ordinate_spec_data_type"]
    if ordinate in (_UNKNOWN, _GENERAL, _ACCELERATION, _RPM):
        return ""
    return _QUANTITIES.get(ordinate, "another quantity")
