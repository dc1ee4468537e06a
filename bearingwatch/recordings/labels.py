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
    "cm/s2": (Unit.M_S2, 1e-2),
    "in/s2": (Unit.M_S2, 0.0254),
    "ft/s2": (Unit.M_S2, 0.3048),
}
SECONDS_IN = {"ms": 1e-3, "msec": 1e-3, "us": 1e-6, "usec": 1e-6, "ns": 1e-9} | dict.fromkeys(
    ("s", "sec", "secs", "seconds"), 1.0
)
_OTHER_UNITS = ("mm/s", "m/s", "in/s", "ips", "um", "mm", "mil", "mils", "n", "v", "mv", "hz", "c")
_TIME_WORDS = {"t", "time", "times", "timestamp", "datetime", "elapsed", "zeit", "temps", "tiempo"}
_COUNTER_NAME = re.compile(
    r"(index|idx|indexlevel|unnamed|date|hour|minute|second|seq|sequence|packet|row)\d*"
    r"|(sample|frame|packet|row|)(counter|number|index|no|nr)"
)
_FREQUENCY_WORDS = {"f", "freq", "freqs", "frequency", "frequencies", "hz", "khz", "cpm", "order"}
_RATE_NAME = re.compile(r"(fs|sr|ratehz|(sample|sampling)(rate|freq|frequency))(hz)?")


def words(label: str) -> list[str]:
    """Split a label into lower-case words, with each unit spelled one way."""
    label = re.sub("[\u00b5\u03bc]", "u", label.lower()).replace("\u00b2", "2").replace("^", "")
    label = re.sub(r"/sec(ond)?(?![a-z])", "/s", label.replace("**", ""))
    label = re.sub(r"(?<![a-z])(m|mm|cm|in|ft)([_ ]s2|/s/s|[ .]?s-2)", r"\1/s2", label)
    label = re.sub(r"(?<![a-z])(m|mm)_s$", r"\1/s", label)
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
    known = (*ACCELERATION_UNITS, *SECONDS_IN, *_OTHER_UNITS, "rpm", "")
    return "".join(words(label)) in known


def names_time(label: str) -> bool:
    """Whether a label is a clock's. CWRU's `X209_DE_time` is a waveform's."""
    found = set(words(label))
    return bool(found) and found <= _TIME_WORDS | {"stamp", "in"} | SECONDS_IN.keys()


def hints_time(label: str) -> bool:
    """Whether a label has a clock's word among others, as `Relative time` has."""
    return bool(_TIME_WORDS.union(["stamp"]).intersection(words(label)))


def names_frequency(label: str) -> bool:
    """Whether a label may be that of a spectrum's axis."""
    return bool(_FREQUENCY_WORDS.intersection(words(label)))


def names_counter(label: str) -> bool:
    """Whether a label is that of a row count or of a part of the date."""
    return bool(_COUNTER_NAME.fullmatch("".join(words(label))))


def names_rate(label: str) -> bool:
    """Whether a label is the sample rate's, in Hz."""
    return bool(_RATE_NAME.fullmatch("".join(words(label))))


def names_speed(label: str) -> bool:
    """Whether a label is the shaft speed's, in rpm. `de_1797rpm` is a waveform's."""
    return bool(re.fullmatch(r"(?!max|min)(\D*|x\d+)rpm\d?", "".join(words(label))))
