"""A table's columns and rows, and refusals that say where a bad cell is."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from bearingwatch.errors import BearingwatchError
from bearingwatch.typed_text import folded

MAX_VALUE_CHARACTERS = 1000
_MONTH = "(?:Jan|Feb|M[aä]r|Mrz|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])"
# What a spreadsheet makes of 5-10, 6205-2, 7.5 and 22205E1.
_REWRITTEN = re.compile(
    rf"\d\d?(-|\. ){_MONTH}|{_MONTH}[- ]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|\d[.,]\d+E\+\d\d"
)
REWRITTEN_ADVICE = (
    "A spreadsheet may have turned what you typed into a date or a number: "
    "format the column as Text, and type it again"
)

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The columns of one kind of table.

    Attributes:
        key: The one that must be there. The header is the first row that names it.
        aliases: Other names that people give to a column.
        verbatim: Those whose spaces and accents are kept, as they name something outside.
        grouping: Those that group rows. Spellings that differ in letter case become the first.
    """

    key: str
    optional: tuple[str, ...]
    aliases: Mapping[str, str]
    verbatim: tuple[str, ...] = ()
    grouping: tuple[str, ...] = ()

    @property
    def known(self) -> tuple[str, ...]:
        """All of them."""
        return self.key, *self.optional

    def name_of(self, heading: str) -> str:
        """Return the column that a heading means, whatever its letter case and spacing."""
        words = re.findall(r"[^\W_]+", folded(heading[:MAX_VALUE_CHARACTERS]))
        return self._spellings.get("".join(words)) or "_".join(words)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        names = {**self.aliases, **{name: name for name in self.known}}
        return {spelling.replace("_", ""): name for spelling, name in names.items()}


@dataclass(frozen=True, kw_only=True, slots=True)
class Row:
    """One row. `number` is the one that a spreadsheet shows beside it."""

    path: Path
    number: int
    separator: str
    cells: Mapping[str, str]

    def text(self, column: str) -> str:
        """Return a cell; blank where the table has no such column."""
        return self.cells.get(column, "")

    def parse(self, column: str, parser: Callable[[str], T]) -> T | None:
        """Return a cell through `parser`, or None if blank. A refusal names row and column."""
        if len(text := self.text(column)) > MAX_VALUE_CHARACTERS:
            raise self.refusal(column, f"it is longer than {MAX_VALUE_CHARACTERS} characters")
        try:
            return parser(text) if text else None
        except BearingwatchError as error:
            advise = self.looks_rewritten(column) and "spreadsheet" not in str(error)
            cause = f"{error}. {REWRITTEN_ADVICE}" if advise else str(error)
            raise self.refusal(column, cause) from error

    def looks_rewritten(self, column: str) -> bool:
        """Whether a cell looks like a date or a number that a spreadsheet made of other text."""
        return bool(_REWRITTEN.fullmatch(self.text(column)))

    def refusal(self, column: str, cause: str) -> BearingwatchError:
        """Return the error for a bad cell."""
        return BearingwatchError(f"{self.place(column)}: {cause}")

    def place(self, column: str) -> str:
        """Say where a cell is."""
        return f"{self.path}, row {self.number}, column {column}"
