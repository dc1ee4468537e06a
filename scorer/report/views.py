"""The numbers behind a frame's plots, from the signal processing that scores it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.units import Unit
from scorer.dsp.order_table import order_table
from scorer.dsp.quality import NotJudgedError
from scorer.dsp.spectrum import Floats, Spectrum, spectrum_of
from scorer.front_ends.envelope import mended
from scorer.speeds import speeds_of

FEWEST_SAMPLES = 256
_WINDOW, _MOST_WINDOWS = 256, 480
_CLEAR_COMB_DB = 9.0
_BLIND_TOP_ORDER = 20.0
_HANN_BANDWIDTH = 1.5


class Envelope(NamedTuple):
    """An envelope spectrum in RMS amplitudes. `found` has each fault with a clear comb's order."""

    rpm: float
    is_estimate: bool
    orders: Floats
    amplitudes: Floats
    found: dict[str, float]


@dataclass(frozen=True, kw_only=True, slots=True)
class Views:
    """One channel of one frame, in g if it is calibrated.

    Attributes:
        amplitudes: The RMS of a tone at each of `hz`.
        spectrogram_db: Shape (frequencies, times), from 0 Hz to half the rate.
        envelope: Or else the reason why there is none.
    """

    unit: str
    rate_hz: float
    samples: Floats
    hz: Floats
    amplitudes: Floats
    spectrogram_db: Floats
    envelope: Envelope | str


def strike_orders(orders: FaultOrders) -> dict[str, float]:
    """Return how often each fault strikes in one turn of the shaft."""
    return {OUTER_RACE: orders.bpfo, INNER_RACE: orders.bpfi, BALL: 2 * orders.bsf}


def spikiest_channel(frame: Floats) -> int:
    """Return the channel in which impacts show best: the one with the highest kurtosis."""
    return int(np.argmax([np.mean(spectrum_of(each, 1).standard ** 4) for each in frame]))


def views_of(signal: Floats, rate_hz: float, unit: Unit, kinematics: Kinematics) -> Views:
    """Analyse one channel of at least `FEWEST_SAMPLES`."""
    samples = (signal - np.float32(signal.mean(dtype=np.float64))) * np.float32(unit.in_g or 1)
    spectrum = spectrum_of(samples, rate_hz)
    power = spectrum.hann
    return Views(
        unit="g" if unit.in_g else "uncalibrated",
        rate_hz=rate_hz,
        samples=samples,
        hz=np.arange(1, len(power) + 1, dtype=np.float32) / np.float32(spectrum.seconds),
        amplitudes=np.sqrt(_HANN_BANDWIDTH * power) * np.float32(spectrum.rms),
        spectrogram_db=_spectrogram_db(spectrum),
        envelope=_envelope(spectrum, rate_hz, kinematics),
    )


def _spectrogram_db(spectrum: Spectrum) -> Floats:
    size = min(_WINDOW, len(spectrum.standard) // 4)
    hop = int(np.clip(len(spectrum.standard) // _MOST_WINDOWS, 1, size // 2))
    windows = sliding_window_view(spectrum.standard, size)[::hop] * np.hanning(size).astype("f4")
    magnitudes = np.abs(fft.rfft(windows)) / size
    starts = np.arange(0, len(magnitudes), max(len(magnitudes) // _MOST_WINDOWS, 1))
    peaks = np.maximum.reduceat(magnitudes, starts).T * np.float64(spectrum.rms)
    return np.asarray(20 * np.log10(peaks + 1e-30), np.float32)


def _envelope(spectrum: Spectrum, rate_hz: float, kinematics: Kinematics) -> Envelope | str:
    if kinematics.rpm == 0:
        return "the shaft stands still"
    if not spectrum.rms:
        return "the signal is flat"
    (spectrum,) = mended([spectrum], rate_hz, kinematics)
    try:
        shaft_hz = speeds_of(spectrum, rate_hz, kinematics)[0].shaft_hz
    except NotJudgedError as refusal:
        return refusal.reason
    table = order_table(spectrum, shaft_hz, kinematics.orders, kinematics.ignore_orders)
    strikes = strike_orders(kinematics.orders) if kinematics.orders else {}
    top_order = 3.2 * max(strikes.values()) + 2 if strikes else _BLIND_TOP_ORDER
    per_order = table.envelopes.points_per_hz * shaft_hz
    shown = table.envelopes.level[:-1][: int(top_order * per_order)]
    return Envelope(
        rpm=60 * shaft_hz,
        is_estimate=not kinematics.rpm,
        orders=np.arange(len(shown), dtype=np.float32) / np.float32(per_order),
        amplitudes=np.sqrt(shown).astype(np.float32),
        found={
            fault: float(hz / shaft_hz)
            for fault, hz, score in zip(strikes, table.fault_hz, table.fault_scores, strict=False)
            if score >= _CLEAR_COMB_DB
        },
    )
