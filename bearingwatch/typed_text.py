"""Text as people type and paste it, in the one form that it looks like."""

import re
import unicodedata

_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
# Soft hyphen, zero-width space, direction marks, word joiner and a stray byte-order mark.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


def as_seen(text: str) -> str:
    """Compose accents, make odd spaces plain, and drop padding and what cannot be seen."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text)))
    return text.strip()


def folded(text: str) -> str:
    """Return what is equal for two spellings that a person takes for one name."""
    return as_seen(text).casefold()
