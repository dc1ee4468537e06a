"""What the name of a column or variable says: its role and its unit."""

import re

from bearingwatch.errors import BearingwatchError
from bearingwatch.units import Unit

ACCELERATION_UNITS = {
    "g": (Unit.G, 1.0),
    "gs": (Unit.G, 1.0),
    "mg": (Unit.G, 1e-3),
    "m/s2": (Unit.M_S2, 1.0),
    "ms2": (Unit.M_S2, 1.0),
    "mps2": (Unit.M_S2, 1.0),
    "mm/s2": (Unit.M_S2, 1e-3),
}
SECONDS_IN = {"ms": 1e-3, "msec": 1e-3, "us": 1e-6, "usec": 1e-6, "ns": 1e-9} | dict.fromkeys(
    ("s", "sec", "secs", "seconds"), 1.0
)
NOT_ACCELERATION = ("mm/s", "m/s", "in/s", "ips", "um", "mil", "mils")
_TIME_WORDS = {"t", "time", "times", "timestamp", "datetime", "elapsed", "zeit", "temps", "tiempo"}
_COUNTER_WORDS = {"index", "idx", "date", "hour", "minute", "second"}
_RATE_NAME = re.compile(r"(fs|sr|ratehz|(sample|sampling)(rate|freq|frequency))(hz)?")


def words(label: str) -> list[str]:
    """Split a label into lower-case words, with each unit spelled one way."""
    label = re.sub("[\u00b5\u03bc]", "u", label.lower()).replace("\u00b2", "2").replace("^", "")
    label = re.sub(r"(?<![a-z])m([_ ]s2|/s/s|[ .]?s-2)", "m/s2", label)
    return re.findall(r"(?:[^\W_]|/)+", label)


def parse_unit(text: str) -> Unit:
    """Read a unit that a user gave. Blank is unknown."""
    name = "".join(words(text))
    if name in ("", Unit.UNKNOWN):
        return Unit.UNKNOWN
    unit, scale = ACCELERATION_UNITS.get(name, (Unit.UNKNOWN, 0.0))
    if scale != 1:
        raise BearingwatchError(f"the unit is g or m/s2, not {text!r}")
    return unit


def last_word(label: str) -> str:
    """Return the word that may be a label's unit, as in `accel (g)` and `time_ms`."""
    return (words(label) or [""])[-1]


def is_unit(label: str) -> bool:
    """Whether a label is only a unit, as in a row of units below the header."""
    known = (*ACCELERATION_UNITS, *SECONDS_IN, *NOT_ACCELERATION, "v", "mv", "rpm", "")
    return "".join(words(label)) in known


def names_time(label: str) -> bool:
    """Whether a label is a clock's. CWRU's `X209_DE_time` is a waveform's."""
    found = set(words(label))
    return bool(found) and found <= _TIME_WORDS | {"stamp", "in"} | SECONDS_IN.keys()


def names_counter(label: str) -> bool:
    """Whether a label is that of a row count or of a part of the date."""
    return "".join(words(label)) in _COUNTER_WORDS


def names_rate(label: str) -> bool:
    """Whether a label is the sample rate's, in Hz."""
    return bool(_RATE_NAME.fullmatch("".join(words(label))))


def names_speed(label: str) -> bool:
    """Whether a label is the shaft speed's, in rpm. `de_1797rpm` is a waveform's."""
    return bool(re.fullmatch(r"(\D*|x\d+)rpm", "".join(words(label))))
