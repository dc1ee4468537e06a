"""The one reader and writer of the tables that people keep in spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import check_file, read_text
from bearingwatch.table_rows import Columns, Row
from bearingwatch.typed_text import as_seen, folded

SEPARATORS = ",;\t|"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
MAX_MEGABYTES = 20
MAX_ROWS = 100_000
MAX_COLUMNS = 200
MAX_TITLE_ROWS = 50
_HEAD_CHARACTERS = 1_000_000
_SAVE_AS = 'In a spreadsheet, save it as "CSV UTF-8"'
# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from rewriting a cell
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_COMMENT = re.compile(r"#+(\s|$)")


def read_table(path: Path, columns: Columns) -> list[Row]:
    """Read a table's rows, without titles, empty rows and a total. Other columns may be there."""
    text = _text_of(path)
    if (found := find_header(text, columns)) is None:
        raise BearingwatchError(
            f"{path} has no header with a column named {columns.key!r} "
            f"in its first {MAX_TITLE_ROWS} rows"
        )
    separator, header_number = found
    records = (each for each in _records(path, text, separator) if each[0] >= header_number)
    names = _names(next(records)[1], columns, f"{path}, row {header_number}")
    rows: list[Row] = []
    spellings: dict[tuple[str, str], str] = {}
    for number, cells in records:
        if _is_aside(cells, names, columns):
            continue
        if len(rows) == MAX_ROWS:
            raise BearingwatchError(f"{path} is too long: the limit is {MAX_ROWS:,} rows")
        _check_width(cells, names, f"{path}, row {number}", separator)
        named = {
            name: _plain(cell.strip() if name in columns.verbatim else as_seen(cell))
            for name, cell in zip(names, cells, strict=False)
        }
        for name in named.keys() & columns.grouping:
            spelling = " ".join(named[name].split())
            named[name] = spellings.setdefault((name, folded(spelling)), spelling)
        rows.append(row := Row(path=path, number=number, separator=separator, cells=named))
        if _CONTROL.search("".join(named.values())):
            column = next(name for name, cell in named.items() if _CONTROL.search(cell))
            raise row.refusal(column, "it holds an invisible control character: type it again")
    return rows[:-1] if rows and rows[-1].text(columns.key) in ("Total", "TOTAL") else rows


def find_header(text: str, columns: Columns) -> tuple[str, int] | None:
    """Return the separator and the header's row number; None where there is no header."""
    best, most = None, 0
    for separator in SEPARATORS:
        head = io.StringIO(text[:_HEAD_CHARACTERS])
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        try:
            for number, cells in enumerate(islice(reader, MAX_TITLE_ROWS), start=1):
                names = {columns.name_of(cell) for cell in cells[:MAX_COLUMNS]}
                known = len(names.intersection(columns.known))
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


def _text_of(path: Path) -> str:
    check_file(path, max_megabytes=None)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise BearingwatchError(f"{path} is a workbook. {_SAVE_AS}")
    text = read_text(path, max_megabytes=MAX_MEGABYTES, advice=_SAVE_AS)
    return re.sub(r'\A"?sep=."?\n', "", text)  # Excel shows no row for this line


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, with their numbers."""
    # Padding after a closing quote is harmless, but a strict reader would refuse it.
    if '" ' in text:
        quoted_cell = rf'(?<![^{separator}\n])( *"[^"]*(?:""[^"]*)*") *'
        text = re.sub(quoted_cell, r"\1", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if any(cells) and as_seen("".join(cells)):
                yield number, cells
    except csv.Error as error:
        raise BearingwatchError(
            f"{path}, row {number + 1}: a quote is misplaced or not closed ({error})"
        ) from error


def _plain(cell: str) -> str:
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[1]
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _is_aside(cells: Sequence[str], names: Sequence[str], columns: Columns) -> bool:
    """Whether a row is a comment, or the header again."""
    if _COMMENT.match(cells[0]) and (len(cells) != len(names) or not any(cells[1:])):
        return True
    return columns.name_of(cells[0]) == names[0] and [*map(columns.name_of, cells[:2])] == names[:2]


def _check_width(cells: Sequence[str], names: Sequence[str], place: str, separator: str) -> None:
    if len(cells) < len(names):
        raise BearingwatchError(
            f"{place}: it ends before the column {names[len(cells)]}. Give every column a cell, "
            f"even an empty one, with {separator!r} between them"
        )
    if stray := as_seen(" ".join(cells[len(names) :])):
        raise BearingwatchError(
            f"{place}: {stray[:40]!r} stands after the last column, {names[-1]}. Give it a "
            f"heading, or put quotes around the cell that holds {separator!r}"
        )


def _names(headings: Sequence[str], columns: Columns, place: str) -> list[str]:
    if "".join(headings[MAX_COLUMNS:]).strip():
        raise BearingwatchError(f"{place}: the limit is {MAX_COLUMNS} columns")
    names = [columns.name_of(each) or as_seen(each) for each in headings[:MAX_COLUMNS]]
    while not names[-1]:
        names.pop()
    absent = [name for name in columns.known if name not in names]
    for name in names:
        if name in columns.known:
            if names.count(name) > 1:
                raise BearingwatchError(f"{place}: there are two columns for {name!r}")
        elif meant := get_close_matches(name, absent, n=1, cutoff=0.8):
            raise BearingwatchError(
                f"{place}: is the column {name!r} meant to be {meant[0]!r}? "
                "Correct it, or give a column of your own a less similar name"
            )
    return names
