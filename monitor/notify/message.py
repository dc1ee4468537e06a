"""A message, and how its words are kept from being read as markup."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Tone = Literal["info", "success", "warning", "failure"]

_FULL_WIDTH = 0xFEE0  # from an ASCII sign to its wide twin, which no service gives a meaning
_MARKUP = re.compile(
    r"""
    [<>\[\]{}@*`~|\\]           # tags, links, templates, mentions, emphasis, escapes
    | (?<![^\W_])_ | _(?![^\W_])  # emphasis, but for an underscore inside a word
    | &(?=\#?\w+;)              # an entity
    | =(?=\?)                   # an encoded word in a mail header
    | :(?=//) | (?<!\d):(?=[\w+-]+:)  # an address, an emoji
    """,
    re.VERBOSE,
)
_DIRECTION_CONTROLS = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])


@dataclass(frozen=True, kw_only=True, slots=True)
class Message:
    """The outbox stores these fields by name.

    Attributes:
        lines: Each begins with our own words, so that no name can start a heading or a list.
        link: Into the console. It is the one part that is sent as it is.
    """

    tone: Tone
    title: str
    lines: tuple[str, ...]
    link: str


def inert(text: str) -> str:
    """Return one line that reads the same, and that no service takes for anything but text.

    Escaping would not do: Apprise leaves titles and mentions alone, and chat services apply their
    markup to what it sends as plain text.
    """
    shown = "".join(
        " " if unicodedata.category(each) in ("Cc", "Cs") else each
        for each in text.translate(_DIRECTION_CONTROLS)
    )
    return _MARKUP.sub(lambda sign: chr(ord(sign[0]) + _FULL_WIDTH), " ".join(shown.split()))
