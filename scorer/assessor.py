"""The whole scoring of one frame: the worker, `diagnose` and `evaluate` all come here."""

import math
import time
from dataclasses import replace
from pathlib import Path

from bearingwatch.assessment import BAD_SIGNAL, NORMAL, NOT_JUDGED, STOPPED, UNCLEAR, Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit
from scorer.dsp import indicators
from scorer.dsp.quality import NotJudgedError, check_signal
from scorer.dsp.spectrum import Floats, spectrum_of
from scorer.front_ends.envelope import EnvelopeFrontEnd
from scorer.front_ends.findings import highest
from scorer.front_ends.raw import RawFrontEnd
from scorer.models.bundle import DEFAULT_BUNDLE, RATE_TOLERANCE, Bundle, read_bundle

_STILL_RPM = 1e-6  # a drive's filtered speed decays towards 0, until dividing by it fails


class Assessor:
    """A loaded model. It keeps nothing from one frame to the next."""

    def __init__(self, model: Path | Bundle | None = None) -> None:
        bundle = model if isinstance(model, Bundle) else read_bundle(model or DEFAULT_BUNDLE)
        self.card = bundle.card
        self.model_id = bundle.model_id
        self.classes = bundle.card.classes
        self._front_end = (
            RawFrontEnd(bundle) if self.card.front_end == "raw" else EnvelopeFrontEnd(bundle)
        )

    def assess(
        self, signal: Floats, *, rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        """Judge a frame of shape (channels, samples). Raise only if the model does not fit it.

        A model of one channel judges each on its own, and the worst is reported.
        """
        began = time.perf_counter()
        self.check_fit(len(signal), rate_hz)
        found = [
            self._assess_channels(
                signal[first : first + self.card.channels], rate_hz, unit, kinematics
            )
            for first in range(0, len(signal), self.card.channels)
        ]
        return replace(
            min(found, key=_health),
            indicators=highest(each.indicators for each in found),
            scoring_ms=1000 * (time.perf_counter() - began),
        )

    def check_fit(self, channels: int, rate_hz: float) -> None:
        """Refuse input that the model cannot read, with the reason."""
        card = self.card
        if card.channels not in (1, channels):
            raise BearingwatchError(f"the model takes {card.channels} channels, not {channels}")
        if card.rate_hz and rate_hz < card.rate_hz * (1 - RATE_TOLERANCE):
            raise BearingwatchError(
                f"the model takes a sample rate of {card.rate_hz:g} Hz or more, not {rate_hz:g} Hz"
            )

    def _assess_channels(
        self, signal: Floats, rate_hz: float, unit: Unit, kinematics: Kinematics
    ) -> Assessment:
        spectra = [spectrum_of(channel, rate_hz) for channel in signal]
        levels = highest(indicators.broadband(spectrum, unit) for spectrum in spectra)
        if kinematics.rpm is not None and kinematics.rpm < _STILL_RPM:
            return Assessment(verdict=STOPPED, reason="the speed is 0", indicators=levels, rpm=0.0)
        try:
            for channel, spectrum in zip(signal, spectra, strict=True):
                check_signal(channel, spectrum)
            found = self._front_end.judge(spectra, rate_hz, unit, kinematics)
        except NotJudgedError as refusal:
            found = Assessment(verdict=refusal.verdict, reason=refusal.reason, rpm=kinematics.rpm)
        return replace(found, indicators=levels | found.indicators)


def _health(found: Assessment) -> tuple[float, float]:
    """Order channels from the worst. Without a healthy class, the surest is the worst."""
    if found.verdict == BAD_SIGNAL:
        return 0.5, -math.inf  # a healthy channel must not hide a dead one
    if found.verdict in NOT_JUDGED:
        return math.inf, 0
    if found.verdict == UNCLEAR and not found.probabilities:
        return 0.5, -math.inf  # after any fault, and before any healthy channel
    return found.probabilities.get(NORMAL, 0), -max(found.probabilities.values())
