"""CSV and other delimited text, with a column for each signal."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from bearingwatch.errors import BearingwatchError
from bearingwatch.number_text import parse_large_number
from bearingwatch.recordings import labels
from bearingwatch.recordings.columns import Column, contents_of
from bearingwatch.recordings.contents import Contents
from bearingwatch.recordings.series import Scratch, Series
from bearingwatch.recordings.text_layout import NUMBER, STAMP, Layout, find_layout
from bearingwatch.recordings.text_table import number_in, read_table
from bearingwatch.recordings.timebase import runs_like_a_clock

HEAD_LINES = 1000
CHUNK_CHARACTERS = 2**17
MAX_LINE_LENGTH = 5000
SECONDS_A_DAY = 86_400
_STATEMENT = re.compile(r"([^:=,;\t\d]+)[:=,;\t ]+(\S.*)")


def read(path: Path) -> Contents:
    """Read every column of numbers, and the rate, speed and unit where lines above state them."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            head = list(islice(file, HEAD_LINES))
            if any(len(line) > MAX_LINE_LENGTH for line in head):
                raise BearingwatchError("its lines are too long: put each sample on its own line")  # noqa: TRY301
            layout = find_layout(head)
            table = read_table(
                chain(["".join(head[len(layout.preamble) :])], _chunks(file)), layout
            )
        columns = _columns(table.columns, layout)
    except (BearingwatchError, csv.Error) as error:
        raise BearingwatchError(f"{path}: {error}") from error
    return contents_of(columns, lambda row: f"line {table.line_of(row)}", table.warnings)


def _chunks(file: TextIO) -> Iterator[str]:
    while chunk := file.read(CHUNK_CHARACTERS):
        yield chunk + file.readline()


def _columns(table: Sequence[Series], layout: Layout) -> list[Column]:
    stated = _stated(layout.preamble)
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
    seconds, before, days = Scratch(), 0.0, 0
    for _, block in time_of_day_s.blocks():
        midnights = days + np.cumsum(np.diff(block, prepend=before) < -SECONDS_A_DAY / 2)
        seconds.append((block + midnights * SECONDS_A_DAY).tobytes())
        before, days = block[-1], midnights[-1]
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


def _stated(preamble: Sequence[str]) -> dict[str, Any]:
    """Return what lines such as `Sample rate: 12000 Hz` say."""
    stated: dict[str, Any] = {}
    for line in preamble:
        if not (match := _STATEMENT.fullmatch(line.replace('"', "").strip("#%,; \t\n"))):
            continue
        name, value = match.groups()
        if labels.words(name) in (["unit"], ["units"]):
            stated["unit_label"] = value
        elif not value[0].isdigit():
            continue
        elif labels.names_rate(name):
            number, kilo = re.subn(r"(?i)\s*k(hz|s/s)$", "", value)
            stated["rate_hz"] = (
                1000 * number_in(number) if kilo else parse_large_number(value, "hz")
            )
        elif labels.names_speed(name):
            stated["rpm"] = parse_large_number(value, "rpm")
    return stated
