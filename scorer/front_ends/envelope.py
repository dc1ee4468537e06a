"""The `envelope` front end: judges by what stands at the bearing's fault orders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bearingwatch.assessment import (
    BALL,
    INNER_RACE,
    NORMAL,
    OUTER_RACE,
    UNCLEAR,
    UNSUPPORTED,
    Assessment,
)
from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit
from scorer.dsp import indicators
from scorer.dsp.order_table import OrderTable, order_table
from scorer.dsp.quality import NotJudgedError, check_running
from scorer.dsp.spectrum import Floats, Spectrum
from scorer.dsp.speed import rival_speed
from scorer.front_ends.findings import assessment_of, highest
from scorer.models.bundle import Bundle
from scorer.models.inputs import envelope_inputs
from scorer.models.runtime import Runtime
from scorer.speeds import speeds_of

_LOWEST_RATE_HZ = 4000
_SURE_OF_SPEED = 0.7
_BY_ROW = (OUTER_RACE, INNER_RACE, BALL)
_FIRM_MATCH = 0.9
_MOST_DOUBT = 0.6  # the signal may question a stated speed, but never overrules it


class EnvelopeFrontEnd:
    """Needs a speed, stated or evident, and fits any sample rate."""

    def __init__(self, bundle: Bundle) -> None:
        self._classes = bundle.card.classes
        self._runtime = Runtime(bundle)

    def judge(
        self, spectra: Sequence[Spectrum], rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        """Judge one spectrum for each of the model's channels, or raise `NotJudgedError`."""
        speeds = speeds_of(spectra[0], rate_hz, kinematics)
        tables = [tables_of(spectra, speed.shaft_hz, kinematics) for speed in speeds]
        each_speed = [self._runtime.probabilities(envelope_inputs(each))[0] for each in tables]
        mixed = np.average(each_speed, axis=0, weights=[speed.probability for speed in speeds])

        found = assessment_of(mixed, self._classes)
        if kinematics.rpm and found.verdict in _BY_ROW and set(_BY_ROW) <= set(self._classes):
            found = self._with_speed_checked(found, mixed, tables[0][0], kinematics)

        levels = {} if kinematics.rpm else {"speed_confidence": speeds[0].probability}
        found = replace(
            found,
            indicators=levels | levels_at_fault_orders(tables[0], unit, kinematics),
            rpm=kinematics.rpm or 60 * speeds[0].shaft_hz,
        )
        # A model without a healthy class would name a fault on a machine at rest.
        if found.verdict == NORMAL or NORMAL not in self._classes:
            check_running(spectra[0], unit)
        if found.verdict == NORMAL:
            _check_that_a_fault_would_show(found, rate_hz, kinematics)
        return found

    def _with_speed_checked(
        self, found: Assessment, probabilities: Floats, table: OrderTable, kinematics: Kinematics
    ) -> Assessment:
        """A speed that is far off can put one fault's comb just where another's belongs."""
        if (orders := kinematics.orders) is None:
            return found
        strikes = (orders.bpfo, orders.bpfi, 2 * orders.bsf)
        named = _BY_ROW.index(found.verdict)
        # Another shaft may well be the loudest, so only a loose match is questioned that widely.
        is_loose = found.probabilities[found.verdict] < _FIRM_MATCH
        speed = rival_speed(table, strikes, named, kinematics.ignore_orders, anywhere=is_loose)
        faults = [self._classes.index(fault) for fault in _BY_ROW]
        moved = probabilities[:, [faults[named]]] * (_MOST_DOUBT * speed.probability)
        probabilities[:, faults] += moved * np.where(np.arange(3) == named, -1, 0.5)
        checked = assessment_of(probabilities, self._classes)
        if speed.probability < 0.5:
            return checked
        reason = f"the shaft seems to turn at {60 * speed.shaft_hz:.0f} rpm; check the stated speed"
        return replace(checked, verdict=UNCLEAR, reason=reason)


def tables_of(
    spectra: Sequence[Spectrum], shaft_hz: float, kinematics: Kinematics
) -> list[OrderTable]:
    """Lay out each channel at one speed."""
    return [
        order_table(each, shaft_hz, kinematics.orders, kinematics.ignore_orders) for each in spectra
    ]


def levels_at_fault_orders(
    tables: Sequence[OrderTable], unit: Unit, kinematics: Kinematics
) -> dict[str, float]:
    """Return the highest of the channels; nothing where the bearing is unknown."""
    if kinematics.orders is None:
        return {}
    return highest(indicators.at_fault_orders(each, kinematics.orders, unit) for each in tables)


def _check_that_a_fault_would_show(
    found: Assessment, rate_hz: float, kinematics: Kinematics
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
