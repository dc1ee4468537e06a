"""What a signal measures and in which unit, by what the file calls it."""

import re

from bearingwatch.recordings import labels
from bearingwatch.units import Unit

SPECTRUM = "a spectrum"
_ACCELERATION_WORD = re.compile(r"acc(el\w*)?\d*")
_BY_UNIT = {
    "a velocity": ("mm/s", "m/s", "cm/s", "um/s", "in/s", "ips"),
    "a displacement": ("um", "mm", "mil", "mils", "micron", "microns"),
    "a force": ("kn", "lbf", "newton", "newtons"),
    "another quantity": ("db", "degc", "degf", "kpa", "psi"),
}
# Only where a unit is meant: the A of `sensor A` is none.
_BY_SHORT_UNIT = {
    "a displacement": ("m", "in"),
    "a force": ("n",),
    "another quantity": ("a", "ma", "c", "k", "pa", "bar", "nm", "hz"),
}
_BY_WORD = {
    SPECTRUM: ("spectrum", "spectra", "psd", "fft"),
    "a velocity": ("velocity", "vel"),
    "a displacement": ("displacement", "disp"),
    "a force": ("force",),
}
# Only as the whole name: an accelerometer may sit on the high speed shaft.
_OTHER_NAME = re.compile(r"(speed|tacho?|torque|temp|temperature|pressure|current|strain)\d*")
_BRACKETS = re.compile(r"[(\[\uff08]([^()\[\]]*)[)\]\uff09]\s*$")


def unit_of(label: str, unit_label: str) -> tuple[Unit, float]:
    """Return the unit of acceleration, and the factor that turns the values into it."""
    found = {labels.ACCELERATION_UNITS.get(word) for word in _unit_words(label, unit_label)}
    units = [each for each in found if each]
    return units[0] if len(units) == 1 else (Unit.UNKNOWN, 1.0)


def other_quantity(name: str, label: str, unit_label: str) -> str:
    """Say what a signal is, such as "a velocity"; blank where it may be acceleration."""
    unit_words, name_words = _unit_words(label, unit_label), labels.words(f"{name} {label}")
    if any(word.endswith("/hz") for word in unit_words) or _among(name_words, _BY_WORD) == SPECTRUM:
        return SPECTRUM
    by_unit = _among(unit_words, _BY_UNIT) or _among(
        ["".join(labels.words(_bracketed(label) or unit_label))], _BY_SHORT_UNIT
    )
    if by_unit or unit_of(label, "")[0] is not Unit.UNKNOWN:
        return by_unit
    if any(map(_ACCELERATION_WORD.fullmatch, labels.words(label))):
        return ""
    if _OTHER_NAME.fullmatch("".join(labels.words(_BRACKETS.sub("", label)))):
        return "another quantity"
    # A unit may be stated for a whole file, so it outweighs a group's name but not a signal's own.
    has_unit = unit_of(label, unit_label)[0] is not Unit.UNKNOWN
    return _among(labels.words(label) if has_unit else name_words, _BY_WORD)


def _bracketed(label: str) -> str:
    return match[1] if (match := _BRACKETS.search(label)) else ""


def _unit_words(label: str, unit_label: str) -> list[str]:
    """A unit in the name counts before the one stated beside it."""
    for found in (labels.words(_bracketed(label)), [labels.last_word(label)]):
        known = any(word in labels.ACCELERATION_UNITS or word.endswith("/hz") for word in found)
        if known or _among(found, _BY_UNIT):
            return found
    return labels.words(unit_label)


def _among(found: list[str], table: dict[str, tuple[str, ...]]) -> str:
    return next((quantity for quantity, words in table.items() if set(words) & set(found)), "")
