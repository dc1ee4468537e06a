"""The `envelope` front end: judges by what stands at the bearing's fault orders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bearingwatch.assessment import MEMBERS, NORMAL, UNCLEAR, Assessment
from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit
from scorer.dsp import indicators
from scorer.dsp.knocks import without_knocks
from scorer.dsp.order_table import Evidence, OrderTable, order_table
from scorer.dsp.quality import check_broadband, check_running
from scorer.dsp.spectrum import Floats, Spectrum
from scorer.front_ends import doubts
from scorer.front_ends.findings import assessment_of, highest
from scorer.models.bundle import Bundle
from scorer.models.inputs import envelope_inputs
from scorer.models.runtime import Runtime
from scorer.speeds import USUAL_RPM, other_speed, speeds_of

_STRONG_COMB_DB = 12


class EnvelopeFrontEnd:
    """Needs a speed, stated or evident, and fits any sample rate."""

    def __init__(self, bundle: Bundle) -> None:
        self._classes = bundle.card.classes
        self._runtime = Runtime(bundle)

    def judge(
        self, spectra: Sequence[Spectrum], rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        """Judge one spectrum for each of the model's channels, or raise `NotJudgedError`."""
        spectra = mended(spectra, rate_hz, kinematics)
        speeds = speeds_of(spectra[0], rate_hz, kinematics)
        tables = [tables_of(spectra, speed.shaft_hz, kinematics) for speed in speeds]
        total = sum(speed.probability for speed in speeds)
        mixed = np.zeros((1 + len(MEMBERS), len(self._classes)), np.float32)
        for speed, each in zip(speeds, tables, strict=True):
            mixed += self._probabilities(each) * (speed.probability / total)

        found, table = assessment_of(mixed, self._classes), tables[0][0]
        if found.verdict in doubts.BY_ROW and set(doubts.BY_ROW) <= set(self._classes):
            found = doubts.with_type_checked(found, mixed, table, kinematics)
        elif found.verdict == NORMAL and _shows_a_strong_comb(table):
            found = self._at_other_speed(spectra, rate_hz, kinematics) or found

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
            doubts.check_that_a_fault_would_show(found, table, rate_hz, kinematics)
        else:
            check_broadband(spectra[0])
        return found

    def _probabilities(self, tables: Sequence[OrderTable]) -> Floats:
        probabilities: Floats = self._runtime.probabilities(envelope_inputs(tables))[0]
        return probabilities

    def _at_other_speed(
        self, spectra: Sequence[Spectrum], rate_hz: float, kinematics: Kinematics
    ) -> Assessment | None:
        """A speed that is far off moves a fault's comb to where it passes for another shaft's."""
        if (shaft_hz := other_speed(spectra[0], rate_hz, kinematics)) is None:
            return None
        probabilities = self._probabilities(tables_of(spectra, shaft_hz, kinematics))
        if assessment_of(probabilities, self._classes).verdict in (NORMAL, UNCLEAR):
            return None
        # The damage is as likely as at that speed, but only the user can confirm its type.
        faults = [index for index, name in enumerate(self._classes) if name != NORMAL]
        probabilities[:, faults] = probabilities[:, faults].mean(axis=1, keepdims=True)
        found = assessment_of(probabilities, self._classes)
        return replace(found, verdict=UNCLEAR, reason=doubts.wrong_speed(shaft_hz))


def _shows_a_strong_comb(table: OrderTable) -> bool:
    return Evidence.of(table.best[None]).foreign_db.item() > _STRONG_COMB_DB


def mended(spectra: Sequence[Spectrum], rate_hz: float, kinematics: Kinematics) -> list[Spectrum]:
    """Take lone knocks out of each channel, in training as in scoring."""
    lowest_rpm = kinematics.rpm or (kinematics.rpm_range or USUAL_RPM)[0]
    return [without_knocks(each, rate_hz, lowest_rpm / 60) for each in spectra]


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
