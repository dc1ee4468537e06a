"""CSV and other delimited text, with a column for each signal."""

import csv
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.properties import stated_by, statements_in
from bearingwatch.recordings.roles import Column
from bearingwatch.recordings.series import Scratch, Series
from bearingwatch.recordings.text_layout import NUMBER, STAMP, Layout, find_layout
from bearingwatch.recordings.text_table import read_table
from bearingwatch.recordings.timebase import past_midnight, runs_like_a_clock

HEAD_LINES = 1000
CHUNK_CHARACTERS = 2**17
MAX_LINE_LENGTH = 5000


def read(path: Path) -> Contents:
    """Read every column of numbers, and the rate, speed and unit where lines above state them."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            head = list(islice(iter(partial(_line, file, MAX_LINE_LENGTH), ""), HEAD_LINES))
            layout = find_layout(head)
            table = read_table(
                chain(["".join(head[len(layout.preamble) :])], _chunks(file)), layout
            )
        columns = _columns(table.columns, layout)
    except (BearingwatchError, csv.Error) as error:
        raise BearingwatchError(f"{path}: {error}") from error
    warnings = (*layout.warnings, *table.warnings)
    return contents_of(columns, lambda row: f"line {table.line_of(row)}", warnings)


def _chunks(file: TextIO) -> Iterator[str]:
    while chunk := file.read(CHUNK_CHARACTERS):
        yield chunk + _line(file, CHUNK_CHARACTERS)


def _line(file: TextIO, longest: int) -> str:
    if len(line := file.readline(longest + 1)) > longest:
        raise BearingwatchError("its lines are too long: put each sample on its own line")
    return line


def _columns(table: Sequence[Series], layout: Layout) -> list[Column]:
    stated = stated_by(statements_in(layout.preamble))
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


def _clock_column(time_of_day_s: Series) -> Column:
    seconds = Scratch()
    for block in past_midnight(block for _, block in time_of_day_s.blocks()):
        seconds.append(block.tobytes())
    return Column(name="time", label="time s", values=seconds.series())


def _clock_in_four_columns(table: Sequence[Series], layout: Layout) -> Series | None:
    """Return the time where it is given as hour, minute, second and microsecond (FEMTO-ST)."""
    if len(table) < 5 or any(labels.names_time(name) for name in layout.names[:1]):
        return None
    for column, most in zip(table, (23, 59, 60), strict=False):
        if not all(((x >= 0) & (x <= most) & (x % 1 == 0)).all() for _, x in column.blocks()):
            return None
    in_range = all(((x >= 0) & (x <= 1e6)).all() for _, x in table[3].blocks())
    if not (in_range and runs_like_a_clock(table[3])):
        return None
    weights = np.array([3600, 60, 1, 1e-6])
    return Series(table[0].length, lambda *span: weights @ [each.part(*span) for each in table[:4]])
