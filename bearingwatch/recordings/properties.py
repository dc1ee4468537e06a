"""The rate, speed and unit among the named values that a file holds beside its signals."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.number_text import parse_large_number, parse_number
from bearingwatch.recordings import labels
from bearingwatch.recordings.timebase import MIN_PLAUSIBLE_RATE_HZ, rate_from_interval

_STATEMENT = re.compile(r"([^:=,;\t\d]+)[:=,;\t ]+(\S.*)")
_UNIT_NAMES = ("unit", "units", "unitstring", "niunitdescription")
_INTERVAL_NAME = re.compile(r"(dt|deltat|wfincrement|(sample|sampling)(interval|period))s?")


def statements_in(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each line such as `Sample rate: 12000 Hz`."""
    for line in lines:
        if match := _STATEMENT.fullmatch(line.replace('"', "").strip("#%,; \t\n")):
            yield match[1], match[2]


def stated_by(properties: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """Return fields of a `Column`. Two values that disagree, such as two speeds, give None."""
    found: dict[str, set[Any]] = {}
    for name, value in properties:
        if statement := _statement(name, value):
            found.setdefault(statement[0], set()).add(statement[1])
    return {key: _agreed(values) for key, values in found.items()}


def _agreed(values: set[Any]) -> object:
    if isinstance(most := max(values), str):
        return " ".join(sorted(values))
    return most if math.isclose(min(values), most, rel_tol=1e-4) else None


def _statement(name: str, value: object) -> tuple[str, float | str] | None:
    word = "".join(labels.words(name))
    if word in _UNIT_NAMES:
        return ("unit_label", value) if isinstance(value, str) and value.strip() else None
    if labels.names_speed(name) and (rpm := _number(value, "rpm")):
        return "rpm", rpm
    if labels.names_rate(name) and (rate := _number(value, "(hz|s/s)")):
        return "rate_hz", rate
    # These may as well be a shaft's rate, milliseconds, or a writer's default of 1.
    if word == "rate":
        rate = _number(value, "hz")
    elif _INTERVAL_NAME.fullmatch(word) and (seconds := _number(value, "s")):
        rate = rate_from_interval(seconds)
    else:
        return None
    return ("rate_hz", rate) if rate and rate >= MIN_PLAUSIBLE_RATE_HZ else None


def _number(value: object, unit: str) -> float | None:
    if isinstance(value, str):
        text, kilo = re.subn(rf"(?i)\s*k{unit}$", "", value.strip())
        try:
            value = 1000 * parse_number(text) if kilo else parse_large_number(text, unit)
        except BearingwatchError:
            return None
    return float(value) if isinstance(value, int | float) and 1e-12 < value < 1e12 else None
