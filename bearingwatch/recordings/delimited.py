"""CSV and other delimited text, with a column for each signal."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.number_text import parse_large_number
from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import Column, contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.text_layout import (
    NUMBER,
    STAMP,
    STAMP_PATTERN,
    Layout,
    find_layout,
    kind_of,
    split_lines,
)
from bearingwatch.recordings.timebase import runs_like_a_clock

HEAD_LINES = 1000
CHUNK_LINES = 20_000
MAX_LINE_LENGTH = 5000
SECONDS_A_DAY = 86_400
_STATEMENT = re.compile(r"([^:=,;\t\d]+)[:=,;\t ]+(\S.*)")

Numbers = NDArray[np.float64]


def read(path: Path) -> Contents:
    """Read every column of numbers, and the rate, speed and unit where lines above state them."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            head = list(islice(file, HEAD_LINES))
            if any(len(line) > MAX_LINE_LENGTH for line in head):
                raise BearingwatchError("its lines are too long: put each sample on its own line")  # noqa: TRY301
            layout = find_layout(head)
            table, lines, warnings = _read_table(chain(head[len(layout.preamble) :], file), layout)
        columns = _columns(table, layout)
    except (BearingwatchError, csv.Error) as error:
        raise BearingwatchError(f"{path}: {error}") from error
    return contents_of(columns, lambda index: f"line {lines[index]}", warnings)


def _read_table(
    text: Iterable[str], layout: Layout
) -> tuple[Numbers, NDArray[np.int64], tuple[str, ...]]:
    """Return the values, shape (columns, rows), each row's line number, and any warning."""
    width = len(layout.kinds)
    numbered = enumerate(split_lines(text, layout.separator), start=len(layout.preamble) + 1)
    filled = ((line, row) for line, row in numbered if "".join(row).strip())
    blocks, line_blocks = [], []
    while chunk := list(islice(filled, CHUNK_LINES)):
        for line, row in chunk:
            if len(row) > width and NUMBER in map(kind_of, row[width:]):
                raise BearingwatchError(f"line {line} has {len(row)} columns, the others {width}")
        chunk_lines, rows = zip(*chunk, strict=True)
        cells = list(islice(zip_longest(*rows, fillvalue=""), width))
        block = np.full((width, len(rows)), np.nan)
        for index, (kind, column) in enumerate(zip(layout.kinds, cells, strict=False)):
            if kind in (NUMBER, STAMP):
                block[index] = _numbers(column) if kind == NUMBER else list(map(_seconds, column))
        blocks.append(block)
        line_blocks.append(np.array(chunk_lines))
        last_row = rows[-1]
    table, lines = np.concatenate(blocks, axis=1), np.concatenate(line_blocks)
    is_sample = len(last_row) >= width and NUMBER in map(kind_of, last_row) and last_row[width - 1]
    if is_sample or len(lines) == 1:
        return table, lines, ()
    warning = f"its last line, {lines[-1]}, is cut off or holds no sample, and is left out"
    return table[:, :-1], lines[:-1], (warning,)


def _numbers(cells: Sequence[str]) -> Numbers:
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return np.array(list(map(_number, cells)))


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return np.nan


def _seconds(cell: str) -> float:
    """Return a timestamp's time of day. The date, however it is written, is not needed."""
    if match := STAMP_PATTERN.fullmatch(cell.strip()):
        return int(match[1]) * 3600 + int(match[2]) * 60 + _number(match[3])
    return np.nan


def _columns(table: Numbers, layout: Layout) -> list[Column]:
    stated = _stated(layout.preamble)
    columns, first = [], 0
    if (clock := _clock_in_four_columns(table, layout)) is not None:
        columns, first = [_clock_column(clock)], 4
    for index in range(first, len(table)):
        label = layout.names[index]
        if layout.kinds[index] == STAMP:
            columns.append(_clock_column(table[index]))
        elif layout.kinds[index] == NUMBER:
            name = label or f"column {index + 1}"
            columns.append(Column(name=name, label=label, values=table[index], **stated))
    return columns


def _clock_column(time_of_day_s: Numbers) -> Column:
    past_midnight = np.cumsum(np.diff(time_of_day_s, prepend=0) < -SECONDS_A_DAY / 2)
    return Column(name="time", label="time s", values=time_of_day_s + past_midnight * SECONDS_A_DAY)


def _clock_in_four_columns(table: Numbers, layout: Layout) -> Numbers | None:
    """Return the time where it is given as hour, minute, second and microsecond (FEMTO-ST)."""
    if len(table) < 5 or any(labels.names_time(name) for name in layout.names[:1]):
        return None
    parts = table[:4]
    in_range = (parts >= 0) & (parts <= np.array([[23], [59], [60], [1e6]]))
    if not (in_range.all() and (parts[:3] % 1 == 0).all() and runs_like_a_clock(parts[3])):
        return None
    seconds: Numbers = np.array([3600, 60, 1, 1e-6]) @ parts
    return seconds


def _stated(preamble: Sequence[str]) -> dict[str, Any]:
    """Return what lines such as `Sample rate: 12000 Hz` say."""
    stated: dict[str, Any] = {}
    for line in preamble:
        if not (match := _STATEMENT.fullmatch(line.replace('"', "").strip("#%,; \t\n"))):
            continue
        name, value = match.groups()
        if labels.words(name) in (["unit"], ["units"]):
            stated["unit_label"] = value
        elif not value[0].isdigit():
            continue
        elif labels.names_rate(name):
            number, kilo = re.subn(r"(?i)\s*k(hz|s/s)$", "", value)
            stated["rate_hz"] = 1000 * _number(number) if kilo else parse_large_number(value, "hz")
        elif labels.names_speed(name):
            stated["rpm"] = parse_large_number(value, "rpm")
    return stated
