"""Reading a settings file. No refusal quotes a line of it, as that may hold a password."""

import re
import tomllib
from pathlib import Path
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import read_text
from bearingwatch.validation_faults import BACKSLASH_ADVICE, DECIMAL_ADVICE

MAX_MEGABYTES = 1
_ADVICE_FOR_LINE = {
    "[\u00a0\u202f\u200b\ufeff]": "it has a no-break or invisible space: type the line again",
    "[\u2018\u2019\u201c-\u201e]": 'write straight quotes ("), not curly ones',
    r'^[^=]*=\s*".*\\': BACKSLASH_ADVICE,
    r"^[^=]*=\s*[+-]?\d+[, ]\d": DECIMAL_ADVICE,
    r"^[^=]*=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"^[^=]*=\s*(?!(true|false|[\d._]+)\s*(#|$))[^\s\"'\[{]": "put text in quotes",
    r"^\s*[\w.-]+\s*:": "write name = value",
    r"^\s*(;|//)": "start a comment with #",
}


def read_toml(path: Path) -> dict[str, Any]:
    """Return a file's tables, with every key in lower case and with underscores."""
    text = read_text(path, max_megabytes=MAX_MEGABYTES)
    try:
        tree: dict[str, Any] = _with_plain_keys(tomllib.loads(text), path)
    except (ValueError, RecursionError) as error:
        raise BearingwatchError(
            f"{path} is not valid TOML: {error}{_advice(text, error)}"
        ) from None
    return tree


def _advice(text: str, error: Exception) -> str:
    place = re.search(r"at line (\d+), column \d+\)$", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1][:1000]
    fitting = (advice for sign, advice in _ADVICE_FOR_LINE.items() if re.search(sign, line))
    return next((f": {advice}" for advice in fitting), "")


def _with_plain_keys(value: Any, path: Path) -> Any:  # noqa: ANN401
    if isinstance(value, list):
        return [_with_plain_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        if (name := key.lower().replace("-", "_")) in table:
            raise BearingwatchError(f"{path} has {name} twice, in different spellings")
        table[name] = _with_plain_keys(item, path)
    return table
