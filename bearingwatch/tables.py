"""The one reader and writer of the tables that people keep in spreadsheets."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import TypeVar

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import check_file, reading

SEPARATORS = ",;\t|"
MAX_MEGABYTES = 20
MAX_TITLE_ROWS = 50
# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True, slots=True)
class Columns:
    """The columns of one kind of table.

    Attributes:
        key: The one that must be there. The header is the first row that names it.
        aliases: Other names that people give to a column.
    """

    key: str
    optional: tuple[str, ...]
    aliases: Mapping[str, str]

    def name_of(self, heading: str) -> str:
        """Return the column that a heading means, whatever its letter case and spacing."""
        name = "_".join(re.findall(r"[^\W_]+", heading.lower()))
        spellings = {each.replace("_", ""): each for each in (self.key, *self.optional)}
        return self.aliases.get(name) or spellings.get(name.replace("_", ""), name)


@dataclass(frozen=True, kw_only=True, slots=True)
class Row:
    """One row. `number` is the one that a spreadsheet shows beside it."""

    path: Path
    number: int
    cells: Mapping[str, str]

    def text(self, column: str) -> str:
        """Return a cell; blank where the table has no such column."""
        return self.cells.get(column, "")

    def parse(self, column: str, parser: Callable[[str], T]) -> T | None:
        """Return a cell through `parser`, or None if blank. A refusal names row and column."""
        try:
            return parser(text) if (text := self.text(column)) else None
        except BearingwatchError as error:
            raise self.refusal(column, str(error)) from error

    def refusal(self, column: str, cause: str) -> BearingwatchError:
        """Return the error for a bad cell."""
        return BearingwatchError(f"{self.path}, row {self.number}, column {column}: {cause}")


def read_table(path: Path, columns: Columns) -> list[Row]:
    """Read a table's rows, without titles, empty rows and a total. Other columns may be there."""
    check_file(path, max_megabytes=MAX_MEGABYTES)
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    if (found := find_header(text, columns)) is None:
        raise BearingwatchError(f"{path} has no header row with a column named {columns.key!r}")
    separator, header_number = found
    records = islice(_records(path, text, separator), header_number - 1, None)
    names = [columns.name_of(heading) for heading in next(records)[1]]
    _check_header(names, columns, f"{path}, row {header_number}")
    rows = []
    for number, cells in records:
        if not any(cells) or [columns.name_of(cell) for cell in cells[:2]] == names[:2]:
            continue
        if len(cells) == 1 and cells[0].startswith("#"):
            continue
        if any(cells[len(names) :]) or len(cells) < len(names) - names.count(""):
            raise BearingwatchError(
                f"{path}, row {number}: it has {len(cells)} cells, but the header has "
                f"{len(names)}. Give every column a cell, even an empty one, and put quotes "
                f"around a cell that holds {separator!r}"
            )
        rows.append(Row(path=path, number=number, cells=dict(zip(names, cells, strict=False))))
        if _CONTROL.search("".join(cells)):
            column = next(name for name, cell in rows[-1].cells.items() if _CONTROL.search(cell))
            raise rows[-1].refusal(column, "it holds an invisible control character: type it again")
    return rows[:-1] if rows and rows[-1].text(columns.key) in ("Total", "TOTAL") else rows


def find_header(text: str, columns: Columns) -> tuple[str, int] | None:
    """Return the separator and the header's row number; None where there is no header."""
    best, most = None, 0
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for number, cells in enumerate(islice(reader, MAX_TITLE_ROWS), start=1):
                names = {columns.name_of(cell) for cell in cells}
                known = len(names & {columns.key, *columns.optional})
                if columns.key in names and known > most:
                    best, most = (separator, number), known
        except csv.Error:
            continue  # with the wrong separator, a quote can swallow the whole file
    return best


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return CSV in which a spreadsheet runs no cell as a formula. `read_table` undoes that."""
    output = io.StringIO()
    # All quoted, so that no cell is split in a locale whose separator is the semicolon.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    for row in rows:
        writer.writerow(
            f"'{cell}" if _FORMULA.match(cell) else cell for cell in map(str.strip, row)
        )
    return output.getvalue()


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Padding after a closing quote is harmless, but a strict reader would refuse it.
    text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, [_plain(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise BearingwatchError(
            f"{path}, row {number + 1}: a quote is misplaced or not closed ({error})"
        ) from error


def _plain(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _check_header(names: Sequence[str], columns: Columns, place: str) -> None:
    known = (columns.key, *columns.optional)
    absent = [name for name in known if name not in names]
    for name in names:
        if name in known:
            if names.count(name) > 1:
                raise BearingwatchError(f"{place}: there are two columns for {name!r}")
        elif meant := get_close_matches(name, absent, n=1, cutoff=0.8):
            raise BearingwatchError(
                f"{place}: is the column {name!r} meant to be {meant[0]!r}? "
                "Correct it, or give a column of your own a less similar name"
            )
