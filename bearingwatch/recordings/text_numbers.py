"""Numbers in the cells of a text recording, as spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Sequence

# Thousands marks that can be nothing else: 1,280.5 and 1.280,5 and 1 280.
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*\.\d+|(\.)\d{3}(?:\.\d{3})*,\d+"
    r"|(['\u2019 ])\d{3}(?:\3\d{3})*(?:[.,]\d+)?)"
)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[+-]?\d{3}([.,]\d+)?")


def plain_number(cell: str) -> str:
    """Return a cell with plain digits and signs, and without sure thousands marks."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    if match := _GROUPED.fullmatch(cell):
        return cell.replace(match[1] or match[2] or match[3], "")
    return cell


def number_in(cell: str) -> float:
    """Return a cell's number, with either decimal mark, or NaN."""
    try:
        return float(plain_number(cell).replace(",", "."))
    except ValueError:
        return math.nan


def grouped_or_decimal(cells: Sequence[str], *, is_large: bool) -> str:
    """Return a cell such as `1,480` if its column does not show the mark to be a decimal one.

    Args:
        cells: The column's first ones.
        is_large: Whether thousands are likely even with no hundreds among them, as for rpm.
    """
    for mark in ".,":
        marked = [cell for cell in cells if mark in cell and not _GROUPED.fullmatch(cell)]
        if not marked or not all(map(_EITHER_WAY.fullmatch, marked)):
            continue
        if any(_HUNDREDS.fullmatch(cell) and mark not in cell for cell in cells):
            return marked[0]
        if is_large and number_in(marked[0]) < 100:  # no shaft turns at 100,000 rpm
            return marked[0]
    return ""
