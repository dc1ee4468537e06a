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
from bearingwatch.recordings.text_numbers import number_in

_LAST_LINES = 50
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
    count, line, last, chunk = 0, first_line, [""], ""
    for chunk in chunks:
        lines = filled = chunk.removesuffix("\n").split("\n")
        if (block := _plain_numbers(chunk, lines, layout)) is None:
            block, is_filled = _any_cells(lines, line, layout)
            blanks.append((count + np.cumsum(is_filled, dtype=float))[~is_filled].tobytes())
            filled = [lines[index] for index in np.flatnonzero(is_filled)[-_LAST_LINES:]]
        for column, cells in zip(values, block.T, strict=True):
            column.append(cells.tobytes())
        count, line, last = count + len(block), line + len(lines), filled[-_LAST_LINES:] or last
    table = Table(
        columns=[column.series() for column in values],
        first_line=first_line,
        blanks=blanks.series(),
    )
    if width == 1 and (inner := _first_inner_blank(table, count)):
        table = replace(
            table, warnings=(f"blank lines are left out, the first above line {inner}",)
        )
    if count == 1 or not _is_cut(last, layout, is_ended=chunk.endswith("\n")):
        return table
    cut = f"its last line, {table.line_of(count - 1)}, is cut off or holds no sample"
    return replace(
        table,
        columns=[replace(column, length=count - 1) for column in table.columns],
        warnings=(*table.warnings, f"{cut}, and is left out"),
    )


def _first_inner_blank(table: Table, count: int) -> int | None:
    """In a single column, a blank line between samples may be a missing one."""
    rows = table.blanks.part(0, 1)
    return table.line_of(int(rows[0])) if rows.size and rows[0] < count else None


def _is_cut(lines: Sequence[str], layout: Layout, *, is_ended: bool) -> bool:
    """Whether the last of these lines is no whole sample."""
    *above, row = split_lines(lines, layout.separator)
    last = len(layout.kinds) - 1
    if len(row) <= last or NUMBER not in map(kind_of, row) or not row[last]:
        return True
    if is_ended or layout.kinds[last] != NUMBER:
        return False
    # 1.25e-03 cut to 1.25 would be a spike. It shows where all the others are equally long.
    lengths = {len(each[last].strip(" +-")) for each in above if len(each) > last}
    is_short = len(lengths) == 1 and len(row[last].strip(" +-")) < min(lengths)
    return is_short or kind_of(row[last]) != NUMBER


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
            block[:, index] = cells if kind == NUMBER else times_of_day(cells)
    return block


def times_of_day(cells: NDArray[np.bytes_]) -> Numbers:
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
    for number, row in enumerate(rows, start=first_line):
        if len(row) > width and NUMBER in map(kind_of, row[width:]):
            raise BearingwatchError(f"line {number} has {len(row)} columns, the others {width}")
    is_filled = [bool("".join(row).strip()) for row in rows]
    if width == 1:  # "" is how a writer tells a missing value from a blank line
        is_filled = [filled or line == '""' for filled, line in zip(is_filled, lines, strict=True)]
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
