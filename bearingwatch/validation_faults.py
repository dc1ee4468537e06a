"""Why a setting is refused, in words that never quote its value."""

from pydantic_core import ErrorDetails

BACKSLASH_ADVICE = "put text that has a backslash in single quotes, as in 'data\\plant.csv'"
DECIMAL_ADVICE = "write a number with a decimal point and no separators, as in 1480.5"
_CAUSES = {
    "missing": "it must be given",
    "unexpected_keyword_argument": "there is no such key",
    "string_type": "put text in quotes",
    "float_parsing": DECIMAL_ADVICE,
    "int_parsing": "write a whole number, with no separators and no unit",
}


def cause_of(fault: ErrorDetails) -> str:
    """Put one of pydantic's errors in plain words."""
    return _CAUSES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
