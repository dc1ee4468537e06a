"""Reasons to distrust what the `envelope` networks said, which they cannot see themselves."""

from dataclasses import replace

import numpy as np

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE, UNCLEAR, UNSUPPORTED, Assessment
from bearingwatch.kinematics import Kinematics
from scorer.dsp.order_table import OrderTable
from scorer.dsp.quality import NotJudgedError
from scorer.dsp.spectrum import Floats
from scorer.dsp.speed import rival_speed
from scorer.front_ends.findings import assessment_of

BY_ROW = (OUTER_RACE, INNER_RACE, BALL)
_LOWEST_RATE_HZ = 4000
_SURE_OF_SPEED = 0.7
_FIRM_MATCH = 0.9
_MOST_DOUBT = 0.6  # the signal may question a stated speed, but never overrules it
_NO_DOUBT = 1e-7  # below the precision of the networks' own numbers
_RACES_APART = 1.02


def wrong_speed(shaft_hz: float) -> str:
    """Return the reason for a verdict that the stated speed puts in doubt."""
    return f"the shaft seems to turn at {60 * shaft_hz:.0f} rpm; check the stated speed"


def with_type_checked(
    found: Assessment, probabilities: Floats, table: OrderTable, kinematics: Kinematics
) -> Assessment:
    """Ask whether the comb of the fault that was named could be another fault's.

    A speed that is far off can put it just there. In a thrust bearing, the races share one rate.
    """
    if (orders := kinematics.orders) is None:
        return found
    classes = list(found.probabilities)
    if found.verdict != BALL and orders.bpfi < _RACES_APART * orders.bpfo:
        races = [classes.index(OUTER_RACE), classes.index(INNER_RACE)]
        probabilities[:, races] = probabilities[:, races].mean(axis=1, keepdims=True)
        reason = "a race is damaged, but in this bearing both strike at one rate"
        return replace(assessment_of(probabilities, classes), verdict=UNCLEAR, reason=reason)

    named = BY_ROW.index(found.verdict)
    # Another shaft may well be the loudest, so only a loose match is questioned that widely.
    is_loose = found.probabilities[found.verdict] < _FIRM_MATCH
    speed = rival_speed(table, orders.strikes, named, kinematics.ignore_orders, anywhere=is_loose)
    if not kinematics.rpm:
        low_rpm, high_rpm = kinematics.rpm_range or (0, np.inf)
        if low_rpm <= 60 * speed.shaft_hz <= high_rpm:  # the search has weighed it already
            return found
    if speed.probability < _NO_DOUBT:
        return found
    shares = [(-1.0 if name == found.verdict else 0.5) * (name in BY_ROW) for name in classes]
    doubted = probabilities[:, classes.index(found.verdict), None]
    probabilities += doubted * (_MOST_DOUBT * speed.probability) * shares
    checked = assessment_of(probabilities, classes)
    if speed.probability < 0.5:
        return checked
    return replace(checked, verdict=UNCLEAR, reason=wrong_speed(speed.shaft_hz))


def check_that_a_fault_would_show(
    found: Assessment, table: OrderTable, rate_hz: float, kinematics: Kinematics
) -> None:
    """A fault that is seen is reported. Seeing none means health only if one could be seen."""
    if rate_hz < _LOWEST_RATE_HZ:
        raise NotJudgedError(
            UNSUPPORTED,
            f"no fault shows, but below {_LOWEST_RATE_HZ} Hz a sample rate misses early ones",
        )
    stated = kinematics.rpm or kinematics.rpm_range
    if not stated and found.indicators["speed_confidence"] < _SURE_OF_SPEED:
        raise NotJudgedError(UNSUPPORTED, "the shaft's speed is not stated, and does not show")
    if kinematics.ignore_orders and table.envelopes.prominence.any(axis=0).mean() < 0.25:
        raise NotJudgedError(
            UNSUPPORTED, "the orders to ignore are so close together that they hide any fault"
        )
