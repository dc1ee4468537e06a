"""Finds the signals among named arrays and nested structs, as MATLAB and NumPy save them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.properties import stated_by
from bearingwatch.recordings.roles import Column
from bearingwatch.recordings.series import MIN_SAMPLES, Series

MAX_CHANNELS = 64


@dataclass(frozen=True, slots=True)
class Matrix:
    """An array that need not be in memory, with its values column by column."""

    shape: tuple[int, ...]
    values: Series


@dataclass(frozen=True, slots=True)
class NoSignal:
    """An array that is passed over, and why, in words that follow its name."""

    reason: str


COMPLEX = NoSignal("is complex, as a spectrum is")


def contents_of_variables(variables: dict[str, Any]) -> Contents:
    """Return every signal, each with the rate, speed and unit stated nearest to it."""
    found = list(_in_struct(variables, "", {}))
    contents = contents_of([each for each in found if isinstance(each, Column)])
    reasons = [each for each in found if isinstance(each, str)]
    return replace(contents, passed_over=(*contents.passed_over, *reasons))


def misshapen(shape: Sequence[int]) -> NoSignal | None:
    """Say why an array of this shape holds no signals; None where it may."""
    *others, length = sorted(size for size in shape if size != 1) or [1]
    if length < MIN_SAMPLES or 0 in others:
        return NoSignal(f"is too short, with {0 if 0 in others else length} samples")
    if len(others) > 1 or sum(others) > MAX_CHANNELS:
        size = " by ".join(map(str, shape))
        return NoSignal(f"is {size}: save a vector, or a matrix of up to {MAX_CHANNELS} channels")
    return None


def _in_struct(struct: dict[str, Any], group: str, outer: dict[str, Any]) -> Iterator[Column | str]:
    single = {name: each for name, each in struct.items() if isinstance(each, str | int | float)}
    if {"sr", "gs"} <= struct.keys() and not isinstance(rate := single.pop("rate", ""), str):
        single["rpm"] = 60.0 * rate  # MFPT's `rate` is the shaft's, in Hz
    # CWRU's X099RPM is the speed of X099_DE_time alone.
    speeds = {
        name[: -len("rpm")]: {"rpm": single.pop(name)}
        for name in list(single)
        if labels.names_speed(name) and name[-4:-3].isdigit()
    }
    stated = outer | stated_by(single.items())
    for field, value in struct.items():
        own = stated_by(speeds.get(field.partition("_")[0], {}).items())
        yield from _in_value(value, group + field, field, group, stated | own)


def _in_value(
    value: object, name: str, label: str, group: str, stated: dict[str, Any]
) -> Iterator[Column | str]:
    if isinstance(value, dict):
        yield from _in_struct(value, f"{name}.", stated)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            title = item.get("Name", item.get("name")) if isinstance(item, dict) else None
            inner = f"{name}.{title}" if isinstance(title, str) else f"{name}[{index}]"
            yield from _in_value(item, inner, label, group, stated)
    elif isinstance(rows := _signals(value), NoSignal):
        yield f"{name!r} {rows.reason}"
    elif len(rows) == 1:
        yield Column(name=name, label=label, values=rows[0], group=group, **stated)
    else:
        for index, row in enumerate(rows):
            inner = f"{name}[{index}]"
            yield Column(name=inner, label=label, values=row, group=f"{name}[", **stated)


def _signals(value: object) -> list[Series] | NoSignal:
    """Return a vector, or the series along a matrix's longer side."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "c":
        return COMPLEX
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        value = Matrix(value.shape, Series.of(value.ravel(order="F")))
    if not isinstance(value, Matrix):
        return value if isinstance(value, NoSignal) else []
    if why := misshapen(value.shape):
        return why
    height, width, *_ = [size for size in value.shape if size != 1] + [1]
    count, length = sorted((height, width))
    if height > width:
        return [value.values.every(1, first=row * length, length=length) for row in range(count)]
    return [value.values.every(count, first=row, length=length) for row in range(count)]
