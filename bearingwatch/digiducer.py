"""The calibration that a Digiducer states in its device name, and in its recordings."""

import re
from dataclasses import dataclass

from bearingwatch.units import STANDARD_GRAVITY_M_S2

FULL_SCALE_COUNTS = 2**23
_MODEL = r"(?<![0-9A-Z])(\d{3}[A-Z]\d\d) +(?:\d{6} +)?"
# Format, serial, sensitivities A and B, and a date that may be absent or cut off.
_ACCELEROMETER = re.compile(_MODEL + r"([01])(\d{6})(\d{5})(\d{5})\d{0,6}(?!\d)", re.ASCII)
_CONDITIONER = re.compile(_MODEL + r"([23])(\d{6})(\d{7})(\d{7})\d{0,6}(?!\d)", re.ASCII)
_COUNTS_FACTOR = {"0": STANDARD_GRAVITY_M_S2, "1": STANDARD_GRAVITY_M_S2, "2": 1.0, "3": 20.0}


@dataclass(frozen=True, kw_only=True, slots=True)
class Calibration:
    """One device's calibration.

    Attributes:
        is_accelerometer: Then its two channels are one signal at two gains. Otherwise it is a
            conditioner, with two inputs that measure volts.
        full_scale: For channels A and B, in g or in volts.
    """

    model: str
    serial: str
    is_accelerometer: bool
    full_scale: tuple[float, float]


def calibration_in(text: str) -> Calibration | None:
    """Find the calibration in a device's name or a WAV file's CAL1 chunk."""
    found = _ACCELEROMETER.search(text) or _CONDITIONER.search(text)
    if not found or not int(found[4]) or not int(found[5]):
        return None
    model, form, serial, counts_a, counts_b = found.groups()
    full_scale = FULL_SCALE_COUNTS / _COUNTS_FACTOR[form]
    return Calibration(
        model=model,
        serial=serial,
        is_accelerometer=found.re is _ACCELEROMETER,
        full_scale=(full_scale / int(counts_a), full_scale / int(counts_b)),
    )
