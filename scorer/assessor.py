"""The whole scoring of one frame: the worker, `diagnose` and `evaluate` all come here."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bearingwatch.assessment import MEMBERS, NORMAL, STOPPED, UNSUPPORTED, Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit
from scorer.dsp import indicators
from scorer.dsp.order_table import order_table
from scorer.dsp.quality import NotJudgedError, check_running, check_signal
from scorer.dsp.spectrum import Floats, Spectrum, spectrum_of
from scorer.models.bundle import DEFAULT_BUNDLE, read_bundle
from scorer.models.inputs import envelope_inputs
from scorer.models.runtime import Runtime
from scorer.speeds import speeds_of
from scorer.verdict import decide

_LOWEST_RATE_HZ = 4000
_SURE_OF_SPEED = 0.7


class Assessor:
    """A loaded model. It keeps nothing from one frame to the next."""

    def __init__(self, model: Path | None = None) -> None:
        bundle = read_bundle(model or DEFAULT_BUNDLE)
        self.card = bundle.card
        self.model_id = bundle.model_id
        self.classes = bundle.card.classes
        self._runtime = Runtime(bundle)

    def assess(
        self, signal: Floats, *, rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        """Judge a frame of shape (channels, samples). Raise only if the model does not fit it.

        A model of one channel judges each on its own, and the worst is reported.
        """
        began = time.perf_counter()
        self._check_fit(len(signal), rate_hz)
        found = [
            self._assess_channels(
                signal[first : first + self.card.channels], rate_hz, unit, kinematics
            )
            for first in range(0, len(signal), self.card.channels)
        ]
        worst = min(found, key=lambda each: each.probabilities.get(NORMAL, math.inf))
        return replace(
            worst,
            indicators=_highest(each.indicators for each in found),
            scoring_ms=1000 * (time.perf_counter() - began),
        )

    def _check_fit(self, channels: int, rate_hz: float) -> None:
        card = self.card
        if card.channels not in (1, channels):
            raise BearingwatchError(f"the model takes {card.channels} channels, not {channels}")
        if card.rate_hz and not math.isclose(card.rate_hz, rate_hz, rel_tol=0.002):
            raise BearingwatchError(f"the model takes {card.rate_hz:g} Hz, not {rate_hz:g} Hz")

    def _assess_channels(
        self, signal: Floats, rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        spectra = [spectrum_of(channel, rate_hz) for channel in signal]
        levels = _highest(indicators.broadband(spectrum, unit) for spectrum in spectra)
        if kinematics.rpm == 0:
            return Assessment(verdict=STOPPED, reason="the speed is 0", indicators=levels, rpm=0.0)
        try:
            for channel, spectrum in zip(signal, spectra, strict=True):
                check_signal(channel, spectrum)
            found = self._judge(spectra, rate_hz, unit, kinematics)
            if found.verdict == NORMAL:
                _check_that_a_fault_would_show(found, spectra[0], rate_hz, unit, kinematics)
        except NotJudgedError as refusal:
            found = Assessment(verdict=refusal.verdict, reason=refusal.reason, rpm=kinematics.rpm)
        return replace(found, indicators=levels | found.indicators)

    def _judge(
        self, spectra: Sequence[Spectrum], rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        orders = kinematics.orders
        speeds = speeds_of(spectra[0], rate_hz, kinematics)
        tables = [
            [order_table(each, shaft_hz, orders, kinematics.ignore_orders) for each in spectra]
            for shaft_hz, _ in speeds
        ]
        each_speed = [self._runtime.probabilities(envelope_inputs(each))[0] for each in tables]
        mixed = np.average(each_speed, axis=0, weights=[speed.probability for speed in speeds])
        ensemble, *members = (dict(zip(self.classes, row, strict=True)) for row in mixed.tolist())

        levels = {} if kinematics.rpm else {"speed_confidence": speeds[0].probability}
        if orders:
            levels |= _highest(indicators.at_fault_orders(each, orders, unit) for each in tables[0])
        verdict, reason = decide(ensemble)
        return Assessment(
            verdict=verdict,
            reason=reason,
            probabilities=ensemble,
            members=dict(zip(MEMBERS, members, strict=True)),
            indicators=levels,
            rpm=kinematics.rpm or 60 * speeds[0].shaft_hz,
        )


def _check_that_a_fault_would_show(
    found: Assessment, spectrum: Spectrum, rate_hz: float, unit: Unit, kinematics: Kinematics
) -> None:
    """A fault that is seen is reported. Seeing none means health only if one could be seen."""
    check_running(spectrum, unit)
    if rate_hz < _LOWEST_RATE_HZ:
        raise NotJudgedError(
            UNSUPPORTED,
            f"no fault shows, but below {_LOWEST_RATE_HZ} Hz a sample rate misses early ones",
        )
    stated = kinematics.rpm or kinematics.rpm_range
    if not stated and found.indicators["speed_confidence"] < _SURE_OF_SPEED:
        raise NotJudgedError(UNSUPPORTED, "the shaft's speed is not stated, and does not show")


def _highest(channels: Iterable[dict[str, float]]) -> dict[str, float]:
    highest: dict[str, float] = {}
    for levels in channels:
        highest |= {name: max(level, highest.get(name, level)) for name, level in levels.items()}
    return highest
