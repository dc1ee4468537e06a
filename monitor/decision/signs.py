"""What one frame suggests. Nothing here raises a level: that takes persistence."""

import bisect
import math
from typing import NamedTuple

from bearingwatch.assessment import NORMAL, UNCLEAR
from bearingwatch.iso_zones import ZONE_LIMITS_MM_S
from bearingwatch.schema import probability_field
from monitor.decision.baseline import Band
from monitor.decision.reading import ORDER_OF, RMS, VELOCITY, Reading
from monitor.status import RISE, ZONE, fault_words

_SURE, _LIKELY, _POSSIBLE = 0.9, 0.7, 0.05
WARNING_RISE_DB, _ALARM_RISE_DB = 6.0, 20.0
_BROADBAND_RISE_DB = 10.0
_DEVIATIONS = 3.5
# Depth is the envelope's level at a fault's rate over the RMS.
_LEAST_DEPTH_DB, _ALARM_DEPTH_DB = 20 * math.log10(0.06), 20 * math.log10(0.25)


class Sign(NamedTuple):
    """A frame's evidence of one fault.

    Attributes:
        sure: A few such frames suffice; otherwise it takes minutes.
        to_alarm_db: How far it is below the alarm level; None where there is no measure.
    """

    sure: bool
    to_alarm_db: float | None
    evidence: str


def zone_of(velocity_mm_s: float | None, iso_class: str) -> str:
    """Return A to D, or nothing where either is unknown."""
    if velocity_mm_s is None or not iso_class:
        return ""
    return "ABCD"[bisect.bisect_left(ZONE_LIMITS_MM_S[iso_class], velocity_mm_s)]


def signs_of(reading: Reading, band: Band, iso_class: str, accepted: list[str]) -> dict[str, Sign]:
    """Return the signs by fault. For one in `accepted`, only a rise from the baseline counts."""
    signs = {}
    if band.complete and (risen := _risen_fault(reading, band)):
        signs[risen] = _named(reading, band, risen, sure=True)
    fault = reading.verdict
    if fault != NORMAL and fault not in (*signs, *accepted):
        if fault == UNCLEAR:
            if reading.numbers.get(probability_field(NORMAL), 0) <= 1 - _SURE:
                signs[fault] = Sign(sure=False, to_alarm_db=None, evidence=reading.reason)
        elif (probability := reading.numbers.get(probability_field(fault), 0)) >= _LIKELY:
            signs[fault] = _named(reading, band, fault, sure=probability >= _SURE)
    if band.complete and (rise := _broadband_rise(reading, band)):
        signs[RISE] = rise
    velocity = reading.numbers.get(VELOCITY, 0.0)
    zone = zone_of(velocity, iso_class)
    if zone == "D" or (zone == "C" and ZONE not in accepted):
        to_alarm_db = 20 * math.log10(ZONE_LIMITS_MM_S[iso_class][2] / velocity)
        evidence = f"velocity is {velocity:.1f} mm/s, in zone {zone} of ISO 10816-3"
        signs[ZONE] = Sign(sure=False, to_alarm_db=to_alarm_db, evidence=evidence)
    return signs


def _stands_out(band: Band, name: str, rise_db: float | None, least_db: float) -> bool:
    if rise_db is None or rise_db < least_db:
        return False
    return rise_db >= _DEVIATIONS * band.levels_db[name].deviation


def _risen_fault(reading: Reading, band: Band) -> str | None:
    """Return the fault whose own level has risen most, if load cannot explain that."""
    rises = {fault: rise for fault in ORDER_OF if (rise := band.rise_db(reading, fault))}
    if not rises:
        return None
    fault = max(rises, key=rises.__getitem__)
    louder_db = max(band.rise_db(reading, RMS) or 0, 0)
    is_risen = (
        _stands_out(band, fault, rises[fault], WARNING_RISE_DB)
        and rises[fault] - louder_db >= WARNING_RISE_DB - 1
        and reading.levels_db[fault] - reading.levels_db[RMS] >= _LEAST_DEPTH_DB
        and reading.numbers.get(probability_field(fault), 1) >= _POSSIBLE
    )
    return fault if is_risen else None


def _named(reading: Reading, band: Band, fault: str, *, sure: bool) -> Sign:
    evidence, margins_db = [], []
    if (probability := reading.numbers.get(probability_field(fault), 0)) >= 0.5:
        evidence.append(f"the model gives {probability:.0%} for {fault_words(fault)}")
    if fault in reading.levels_db:
        depth_db = reading.levels_db[fault] - reading.levels_db[RMS]
        margins_db.append(_ALARM_DEPTH_DB - depth_db)
        impacts = f"impacts at its rate are {10 ** (depth_db / 20):.0%} of the vibration"
        if band.complete and (rise_db := band.rise_db(reading, fault)) is not None:
            margins_db.append(_ALARM_RISE_DB - rise_db)
            impacts += f", and {10 ** (rise_db / 20):.1f} times their baseline"
        evidence.append(impacts)
    elif (kurtosis := reading.numbers.get("kurtosis", 0)) > 3:
        # With no fault orders, spikiness is the one measure of how bad it is.
        margins_db.append(10 * math.log10(6 / kurtosis))
        evidence.append(f"kurtosis is {kurtosis:.1f}, where a sound bearing's is about 3")
    return Sign(sure, min(margins_db, default=None), "; ".join(evidence))


def _broadband_rise(reading: Reading, band: Band) -> Sign | None:
    """Some damage shows no line at all."""
    for name, words in ((RMS, "acceleration"), (VELOCITY, "velocity")):
        rise_db = band.rise_db(reading, name)
        if rise_db and _stands_out(band, name, rise_db, _BROADBAND_RISE_DB):
            evidence = f"{words} is {10 ** (rise_db / 20):.1f} times its baseline"
            return Sign(sure=False, to_alarm_db=_ALARM_RISE_DB - rise_db, evidence=evidence)
    return None
