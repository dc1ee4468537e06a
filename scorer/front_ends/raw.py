"""The `raw` front end: judges the waveform itself, and only one like those that it learnt from."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bearingwatch.assessment import NORMAL, UNCLEAR, UNSUPPORTED, Assessment
from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit
from scorer.dsp.quality import NotJudgedError, check_running
from scorer.dsp.spectrum import Spectrum, spectrum_of
from scorer.front_ends.envelope import levels_at_fault_orders, tables_of
from scorer.front_ends.findings import assessment_of
from scorer.models.bundle import RATE_TOLERANCE, Bundle
from scorer.models.familiar import Memory, signature_of
from scorer.models.inputs import raw_inputs
from scorer.models.runtime import Runtime
from scorer.speeds import speeds_of

_FEWEST_SAMPLES = 512


class RawFrontEnd:
    """Needs no speed and no bearing, but the model's sample rate or a higher one."""

    def __init__(self, bundle: Bundle) -> None:
        card = self._card = bundle.card
        self._runtime = Runtime(bundle)
        self._memory = (
            Memory(bundle.familiar, card.classes, card.channels) if bundle.familiar else None
        )

    def judge(
        self, spectra: Sequence[Spectrum], rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        """Judge one spectrum for each of the model's channels, or raise `NotJudgedError`."""
        fitted = at_rate(spectra, rate_hz, self._card.rate_hz or rate_hz)
        found = assessment_of(
            self._runtime.probabilities(raw_inputs(fitted))[0], self._card.classes
        )
        if found.verdict == UNCLEAR:
            found = replace(found, reason="the waveform fits no single class")
        found = self._unless_unfamiliar(found, fitted)
        # A machine at rest is unfamiliar too, but must not pass for a damaged one.
        if found.verdict in (NORMAL, UNCLEAR) or NORMAL not in self._card.classes:
            check_running(spectra[0], unit)
        levels, rpm = _fault_order_levels(spectra, rate_hz, unit, kinematics)
        return replace(found, indicators=found.indicators | levels, rpm=rpm)

    def _unless_unfamiliar(self, found: Assessment, spectra: Sequence[Spectrum]) -> Assessment:
        """Hold the frame against the class that it was given: a wrong class is unlike it too."""
        if self._memory is None:
            return found
        named = max(found.probabilities, key=found.probabilities.__getitem__)
        distance_db = self._memory.distance_db(named, signature_of(spectra))
        if distance_db > self._memory.limit_db:
            # No probabilities: they would be sure and arbitrary, and alarms are built on them.
            found = Assessment(verdict=UNCLEAR, reason="it is unlike the model's training data")
        return replace(found, indicators={"unfamiliar_db": distance_db})


def at_rate(spectra: Sequence[Spectrum], rate_hz: float, model_hz: float) -> Sequence[Spectrum]:
    """Resample each channel to the model's rate, in training as in scoring."""
    same = math.isclose(rate_hz, model_hz, rel_tol=RATE_TOLERANCE)
    count = round(len(spectra[0].standard) * (1 if same else model_hz / rate_hz))
    if count < _FEWEST_SAMPLES:
        raise NotJudgedError(UNSUPPORTED, f"{count} samples at {model_hz:g} Hz are too few")
    if same:
        return spectra
    from scipy.signal import resample  # slow to import, and seldom needed

    return [spectrum_of(resample(each.standard, count), model_hz) for each in spectra]


def _fault_order_levels(
    spectra: Sequence[Spectrum], rate_hz: float, unit: Unit, kinematics: Kinematics
) -> tuple[dict[str, float], float | None]:
    """Return the indicators that need a bearing and a speed, and that speed in rpm."""
    if kinematics.orders is None or not (kinematics.rpm or kinematics.rpm_range):
        return {}, kinematics.rpm
    try:
        speed = speeds_of(spectra[0], rate_hz, kinematics)[0]
    except NotJudgedError:  # the verdict does not rest on them
        return {}, kinematics.rpm
    levels = {} if kinematics.rpm else {"speed_confidence": speed.probability}
    tables = tables_of(spectra, speed.shaft_hz, kinematics)
    levels |= levels_at_fault_orders(tables, unit, kinematics)
    return levels, kinematics.rpm or 60 * speed.shaft_hz
