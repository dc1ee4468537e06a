"""Turns the lines of a text recording into a series for each column, a chunk at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings.series import Numbers, Scratch, Series
from bearingwatch.recordings.text_layout import (
    NUMBER,
    STAMP,
    STAMP_PATTERN,
    Layout,
    kind_of,
    split_lines,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Table:
    """The values, NaN where a cell holds no number.

    Attributes:
        blanks: For each blank line, the number of rows above it.
    """

    columns: Sequence[Series]
    first_line: int
    blanks: Series
    warnings: tuple[str, ...] = ()

    def line_of(self, row: int) -> int:
        """Return a row's line number in the file."""
        skipped = sum(int(np.count_nonzero(block <= row)) for _, block in self.blanks.blocks())
        return self.first_line + row + skipped


def read_table(chunks: Iterable[str], layout: Layout) -> Table:
    """Read what follows the preamble, given as chunks of whole lines."""
    width, first_line = len(layout.kinds), len(layout.preamble) + 1
    values, blanks = [Scratch() for _ in range(width)], Scratch()
    count, line, last = 0, first_line, ""
    for chunk in chunks:
        lines = filled = chunk.removesuffix("\n").split("\n")
        if (block := _plain_numbers(chunk, lines, layout)) is None:
            block, is_filled = _any_cells(lines, line, layout)
            blanks.append((count + np.cumsum(is_filled, dtype=float))[~is_filled].tobytes())
            filled = [lines[index] for index in np.flatnonzero(is_filled)[-1:]]
        for column, cells in zip(values, block.T, strict=True):
            column.append(cells.tobytes())
        count, line, last = count + len(block), line + len(lines), filled[-1] if filled else last
    table = Table(
        columns=[column.series() for column in values],
        first_line=first_line,
        blanks=blanks.series(),
    )
    row = next(split_lines([last], layout.separator))
    if count == 1 or (len(row) >= width and NUMBER in map(kind_of, row) and row[width - 1]):
        return table
    cut = f"its last line, {table.line_of(count - 1)}, is cut off or holds no sample"
    return replace(
        table,
        columns=[replace(column, length=count - 1) for column in table.columns],
        warnings=(f"{cut}, and is left out",),
    )


def number_in(cell: str) -> float:
    """Return a cell's number, with either decimal mark, or NaN."""
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return np.nan


def _plain_numbers(chunk: str, lines: list[str], layout: Layout) -> Numbers | None:
    """Read at NumPy's speed, shape (rows, columns); None unless every cell is a number."""
    separator = layout.separator
    if set(layout.kinds) != {NUMBER} or not lines[0].strip(f" \t{separator}"):
        return None
    if separator != "," and "," in chunk:
        lines = chunk.replace(",", ".").removesuffix("\n").split("\n")
    if lines[0].endswith(separator):
        lines = [line.removesuffix(separator) for line in lines]
    try:
        block = np.loadtxt(
            lines, delimiter=None if separator == " " else separator, comments=None, ndmin=2
        )
    except ValueError:
        return None
    return block if block.shape == (len(lines), len(layout.kinds)) else None


def _any_cells(
    lines: Sequence[str], first_line: int, layout: Layout
) -> tuple[Numbers, NDArray[np.bool_]]:
    """Return the values of the lines that are not blank, and which lines those are."""
    width = len(layout.kinds)
    rows = list(split_lines(lines, layout.separator))
    for line, row in enumerate(rows, start=first_line):
        if len(row) > width and NUMBER in map(kind_of, row[width:]):
            raise BearingwatchError(f"line {line} has {len(row)} columns, the others {width}")
    is_filled = [bool("".join(row).strip()) for row in rows]
    cells = islice(zip_longest(*compress(rows, is_filled), fillvalue=""), width)
    block = np.full((sum(is_filled), width), np.nan)
    for index, (kind, column) in enumerate(zip(layout.kinds, cells, strict=False)):
        if kind in (NUMBER, STAMP):
            block[:, index] = _numbers(column) if kind == NUMBER else list(map(_seconds, column))
    return block, np.array(is_filled)


def _numbers(cells: Sequence[str]) -> Numbers:
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return np.array(list(map(number_in, cells)))


def _seconds(cell: str) -> float:
    """Return a timestamp's time of day. The date, however it is written, is not needed."""
    if match := STAMP_PATTERN.fullmatch(cell.strip()):
        return int(match[1]) * 3600 + int(match[2]) * 60 + number_in(match[3])
    return np.nan
