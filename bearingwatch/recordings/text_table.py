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

_CELL_TYPES = {NUMBER: "f8", STAMP: "S48"}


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
    """Read at NumPy's speed, shape (rows, columns); None unless every line is like the rest."""
    separator = layout.separator
    if '"' in chunk or not lines[0].strip().strip(separator):
        return None
    if separator != "," and "," in chunk:
        lines = chunk.replace(",", ".").removesuffix("\n").split("\n")
    if lines[0].endswith(separator):
        lines = [line.removesuffix(separator) for line in lines]
    row = np.dtype([("", _CELL_TYPES.get(kind, "U1")) for kind in layout.kinds])
    try:
        rows = np.loadtxt(
            lines, row, delimiter=None if separator == " " else separator, comments=None, ndmin=1
        )
    except ValueError:
        return None
    if len(rows) != len(lines):
        return None
    block = np.full((len(rows), len(layout.kinds)), np.nan)
    for index, kind in enumerate(layout.kinds):
        if kind in _CELL_TYPES:
            cells = rows[f"f{index}"]
            block[:, index] = cells if kind == NUMBER else _stamps(cells)
    return block


def _stamps(cells: NDArray[np.bytes_]) -> Numbers:
    """Return times of day: by the digits' places, where all are written like the first."""
    codes = np.frombuffer(cells.tobytes(), np.uint8).reshape(len(cells), -1)
    digits = codes - np.uint8(ord("0"))
    pattern = np.maximum(digits, 9)  # every digit alike, and all else as it is
    match = STAMP_PATTERN.fullmatch(cells[0].decode("latin-1"))
    if not match or (pattern != pattern[0]).any():
        return np.array([_seconds(cell.decode("latin-1")) for cell in cells])

    def number(group: int) -> Numbers:
        places = [at for at in range(*match.span(group)) if pattern[0, at] == 9]
        whole: Numbers = digits[:, places] @ 10.0 ** np.arange(len(places))[::-1]
        return whole

    decimals = max(len(match[3]) - len("00."), 0)
    return number(1) * 3600 + number(2) * 60 + number(3) / 10.0**decimals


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
