"""The one Fourier transform of a frame, which the indicators and the envelopes share."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from scorer.dsp.memo import remembered

Floats = NDArray[np.float32]
MAINS_HZ = (50.0, 60.0)


@dataclass(frozen=True, slots=True)
class Spectrum:
    """One channel of a frame, in time and in frequency.

    Attributes:
        standard: The samples, with zero mean and unit variance.
        lines: `1 / seconds` hertz apart. Their squared magnitudes sum to about 1.
        hann: The power of each line but the first and the last, under Hann's window.
        rms: Restores the signal's own scale. Keeping it apart keeps float32 within its range.
    """

    standard: Floats
    lines: NDArray[np.complex64]
    hann: Floats
    seconds: float
    rms: float


def power_of(values: NDArray[np.complex64]) -> Floats:
    """Return the squared magnitudes."""
    magnitude = np.abs(values)
    magnitude *= magnitude
    return magnitude


@remembered
def taper(count: int, share: float) -> Floats:
    """Return a window that is flat but for `share` of its length at each end (Tukey's)."""
    window = np.ones(count, np.float32)
    rise = np.sin(np.pi / 2 * np.arange(0.5, share * count) / (share * count)) ** 2
    window[: len(rise)], window[count - len(rise) :] = rise, rise[::-1]
    return window


@remembered
def _unit_power_taper(count: int) -> Floats:
    # Without a taper, the step between the frame's two ends would pass for an impact.
    window = taper(count, 0.01)
    return window * np.float32(np.sqrt(2 / count / np.sum(window**2)))


def spectrum_of(signal: Floats, rate_hz: float) -> Spectrum:
    """Standardise one channel and transform it, less a few last samples that would slow the FFT."""
    centred = signal.astype(np.float64)
    centred -= centred.sum() / len(centred)
    rms = math.sqrt(centred @ centred / len(centred))
    centred *= 1 / rms if rms else 0
    standard = centred.astype(np.float32)
    count = fft.prev_fast_len(len(standard), real=True)
    lines = fft.rfft(standard[:count] * _unit_power_taper(count))
    steps = lines[1:] - lines[:-1]
    hann = power_of(steps[1:] - steps[:-1])
    hann *= 1 / 6
    return Spectrum(standard, lines, hann, count / rate_hz, rms)
