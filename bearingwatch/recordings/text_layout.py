"""Works out how a text recording is laid out: separator, decimal mark, header and preamble."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import labels

SEPARATORS = ("\t", ";", "|", ",", " ")
NUMBER, STAMP, TEXT, BLANK = "number", "stamp", "text", "blank"
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
STAMP_PATTERN = re.compile(
    r"(?:[\d./-]{8,10}[T ])?(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?) ?(?:Z|[+-]\d\d:?\d\d)?"
)
_ONE_NUMBER_OR_TWO = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


@dataclass(frozen=True, kw_only=True, slots=True)
class Layout:
    """Where the samples are.

    Attributes:
        kinds: `NUMBER`, `STAMP`, `TEXT` or `BLANK` for each column.
        names: The header, with its row of units; blank where there is none.
        preamble: The lines above the first sample.
    """

    separator: str
    kinds: tuple[str, ...]
    names: Sequence[str]
    preamble: Sequence[str]


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield the cells of each line: exactly one row a line, whatever its quotes."""
    for line in lines:
        if '"' in line:
            yield next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True))
        else:
            yield line.split() if separator == " " else line.split(separator)


def kind_of(cell: str) -> str:
    """Return what a cell holds."""
    cell = cell.strip().replace("\u2212", "-")
    if _NUMBER.fullmatch(cell):
        return NUMBER
    if STAMP_PATTERN.fullmatch(cell):
        return STAMP
    return TEXT if cell else BLANK


def find_layout(head: Sequence[str]) -> Layout:
    """Work out the layout from a file's first lines."""
    filled = [line for line in head if re.search(r'[^\s,;|"]', line)]
    body = filled[len(filled) // 2 :]
    separator = _separator(filled, body)
    shapes = Counter(map(_shape, split_lines(body, separator)))
    kinds = shapes.most_common(1)[0][0] if shapes else ()
    if NUMBER not in kinds:
        raise BearingwatchError("it holds no columns of numbers")
    rows = list(split_lines(head, separator))
    first = next(index for index, row in enumerate(rows) if _shape(row) == kinds)
    # Rows of samples with a hole in them are no preamble: they are read, and refused.
    while first and _is_damaged_sample(rows[:first], kinds):
        first -= 1
    return Layout(
        separator=separator, kinds=kinds, names=_names(rows[:first], kinds), preamble=head[:first]
    )


def _shape(row: Sequence[str]) -> tuple[str, ...]:
    kinds = [kind_of(cell) for cell in row]
    while kinds and kinds[-1] == BLANK:
        kinds.pop()
    return tuple(kinds)


def _is_damaged_sample(rows: Sequence[Sequence[str]], kinds: tuple[str, ...]) -> bool:
    """Whether the last of `rows` starts like a sample, or has numbers right below a header."""
    shape = _shape(rows[-1])
    if shape[:1] == kinds[:1] and shape[0] != TEXT:
        return True
    below_header = len(rows) > 1 and _shape(rows[-2]) == (TEXT,) * len(kinds)
    if not below_header or NUMBER not in shape:
        return False
    return not (labels.names_rate(rows[-1][0]) or labels.names_speed(rows[-1][0]))


def _separator(filled: Sequence[str], body: Sequence[str]) -> str:
    for separator in SEPARATORS:
        rows = list(split_lines(body, separator))
        splits = 2 * sum(len(row) > 1 and NUMBER in _shape(row) for row in rows) > len(rows)
        if splits and not (separator == "," and _comma_is_decimal(filled, body)):
            return separator
    return ";"  # one column: any separator but the decimal marks and the header's spaces will do


def _comma_is_decimal(filled: Sequence[str], body: Sequence[str]) -> bool:
    """Tell `0,25`, one number, from `0,25`, two whole numbers."""
    cells = [cell for line in body for cell in line.split()]
    if not all(map(_ONE_NUMBER_OR_TWO.fullmatch, cells)):
        return False
    if any(re.search(r"^-0,|,0\d", cell) for cell in cells):
        return True
    header = [line for line in filled if not _ONE_NUMBER_OR_TWO.match(line.strip())]
    if not header:
        raise BearingwatchError(
            f"{cells[0]!r} may be one number with a decimal comma, or two numbers. "
            "Add a first line that names each column"
        )
    return "," not in header[-1]


def _names(above: Sequence[Sequence[str]], kinds: tuple[str, ...]) -> list[str]:
    rows = [
        [cell.strip(" \t\n#%") for cell in row if cell != "#"]
        for row in above
        if any(cell.strip() for cell in row)
    ]
    rows = [row for row in rows if NUMBER not in _shape(row) and len(_shape(row)) <= len(kinds)]
    rows = [row[: len(kinds)] for row in rows if len(row) >= len(kinds)]
    if len(rows) > 1 and all(map(labels.is_unit, rows[-1])) and all(rows[-2][1:]):
        pairs = zip(rows[-2], rows[-1], strict=True)
        return [f"{name} ({unit.strip('[]()')})" if unit else name for name, unit in pairs]
    return rows[-1] if rows else [""] * len(kinds)
