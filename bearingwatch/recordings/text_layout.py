"""Works out how a text recording is laid out: separator, decimal mark, header and preamble."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import labels
from bearingwatch.recordings.text_numbers import grouped_or_decimal, plain_number

SEPARATORS = ("\t", ";", "|", ",", " ")
NUMBER, STAMP, TEXT, BLANK = "number", "stamp", "text", "blank"
MAX_COLUMNS = 256
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
_DATE = r"[\d./-]{8,10}|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4}"
STAMP_PATTERN = re.compile(
    rf"(?:(?:{_DATE})[T ])?(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?) ?(?:Z|[+-]\d\d:?\d\d)?"
)
_STATES_A_NUMBER = re.compile(r"[:=]\s*\d| -?\d+[.,]\d+$")
_MISSING = re.compile(r"(?i:n/?a|null)|#[A-Z/0]+[!?]|#N/A")
_ONE_NUMBER_OR_TWO = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


@dataclass(frozen=True, kw_only=True, slots=True)
class Layout:
    """Where the samples are.

    Attributes:
        kinds: `NUMBER`, `STAMP`, `TEXT` or `BLANK` for each column.
        names: The header, with its row of units; blank where there is none.
        preamble: The lines above the first sample.
        warnings: Name the columns that are left out.
    """

    separator: str
    kinds: tuple[str, ...]
    names: Sequence[str]
    preamble: Sequence[str]
    warnings: tuple[str, ...] = ()


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield the cells of each line: exactly one row a line, whatever its quotes."""
    for line in lines:
        if '"' in line:
            yield next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True))
        else:
            yield line.split() if separator == " " else line.split(separator)


def kind_of(cell: str) -> str:
    """Return what a cell holds."""
    cell = plain_number(cell)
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
        example = f": a line reads {body[0].strip()[:60]!r}" if body else ""
        raise BearingwatchError(f"it holds no columns of numbers{example}")
    if len(kinds) > MAX_COLUMNS:
        raise BearingwatchError(
            f"it has over {MAX_COLUMNS} columns: put each sample on its own line"
        )
    rows = list(split_lines(head, separator))
    first = next(index for index, row in enumerate(rows) if _shape(row) == kinds)
    # Rows of samples with a hole in them are no preamble: they are read, and refused.
    while first and _is_damaged_sample(rows[:first], kinds):
        first -= 1
    if _is_numbered_header(rows[first : first + 2]):
        first += 1
    elif len(kinds) == 1:
        first -= first > 0 and head[first - 1].strip() == '""'
    names = _names(rows[:first], len(kinds), separator)
    kinds, warnings = _column_kinds(rows[first:], kinds, names)
    return Layout(
        separator=separator, kinds=kinds, names=names, preamble=head[:first], warnings=warnings
    )


def _column_kinds(
    rows: Sequence[Sequence[str]], commonest: tuple[str, ...], names: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return each column's kind, and warnings. Numbers that read two ways are not read."""
    kinds, warnings = list(commonest), []
    for index, name in enumerate(names):
        cells = [row[index].strip() for row in rows if len(row) > index]
        # Left out, a column with some odd numbers would let its neighbour be scored unasked.
        if kinds[index] == TEXT and 4 * list(map(kind_of, cells)).count(NUMBER) > len(cells):
            kinds[index] = NUMBER
        is_speed = labels.names_speed(name)
        if kinds[index] == NUMBER and (cell := grouped_or_decimal(cells, is_large=is_speed)):
            doubt = f"{cell!r} in column {index + 1} may have a thousands mark or a decimal one"
            if not is_speed:
                raise BearingwatchError(f"{doubt}: save it without thousands marks")
            kinds[index] = TEXT
            warnings.append(f"{doubt}, so the speed is not taken from it")
    return tuple(kinds), tuple(warnings)


def _shape(row: Sequence[str]) -> tuple[str, ...]:
    kinds = [kind_of(cell) for cell in row]
    while kinds and kinds[-1] == BLANK:
        kinds.pop()
    return tuple(kinds)


def _is_numbered_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first of two rows is `0,1,2`, as pandas heads columns that have no names."""
    cells = [cell.strip() for cell in rows[0]]
    has_decimals = re.search(r"\d[.,]\d", " ".join(rows[-1]))
    return len(cells) > 1 and cells == list(map(str, range(len(cells)))) and bool(has_decimals)


def _is_damaged_sample(rows: Sequence[Sequence[str]], kinds: tuple[str, ...]) -> bool:
    """Whether the last of `rows` starts like a sample, or has numbers right below a header."""
    shape = _shape(rows[-1])
    if shape[:1] == kinds[:1] and shape[0] != TEXT:
        return True
    if any(_MISSING.fullmatch(cell.strip()) for cell in rows[-1][:1]):
        return True
    if len(kinds) > 2 and shape[1:] == kinds[1:] and re.search(r"\d[.,]\d", " ".join(rows[-1][1:])):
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


def _names(above: Sequence[Sequence[str]], width: int, separator: str) -> list[str]:
    if separator == " ":  # a unit in brackets belongs to the name before it
        above = [re.findall(r"[(\[]\S+|\S+(?: [(\[]\S+)?", " ".join(row)) for row in above]
    rows = [
        [cell.strip(" \t\n#%") for cell in row if cell != "#"]
        for row in above
        if any(cell.strip() for cell in row)
    ]
    # The last columns may have a name and no values; but a title has more words than columns.
    rows = [row for row in rows if separator != " " or len(_shape(row)) <= width]
    rows = [row[:width] for row in rows if NUMBER not in _shape(row) and len(row) >= width]
    if width == 1:  # any line has as many cells as the header
        rows = [row for row in rows if not _STATES_A_NUMBER.search(row[0])]
    if len(rows) > 1 and all(map(labels.is_unit, rows[-1])) and all(rows[-2][1:]):
        pairs = zip(rows[-2], rows[-1], strict=True)
        return [f"{name} ({unit.strip('[]()')})" if unit else name for name, unit in pairs]
    return rows[-1] if rows else [""] * width
