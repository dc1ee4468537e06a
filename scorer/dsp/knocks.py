"""Takes lone knocks and electrical glitches out of a frame, before it is demodulated."""

from dataclasses import replace

import numpy as np

from scorer.dsp.spectrum import Spectrum, spectrum_of

_BLOCKS = 256
_FEWEST_KNOCKS, _MOST_KNOCKS, _KNOCKS_PER_REVOLUTION = 4, 48, 0.4
_TOWERING, _KEPT = 5.0, 1.5
_FADE = 9


def without_knocks(spectrum: Spectrum, rate_hz: float, shaft_hz: float) -> Spectrum:
    """Return the same spectrum, unless a few jumps tower over all others in the frame.

    Such jumps fill the whole spectrum, and whitening turns them into combs. A defect's
    hardest impacts come with each turn of the cage at least, so they are too many to tower.
    """
    jumps = np.empty_like(spectrum.standard)
    jumps[0] = 0
    np.subtract(spectrum.standard[1:], spectrum.standard[:-1], out=jumps[1:])
    sizes = np.abs(jumps)
    peaks = np.sort(np.maximum.reduceat(sizes, np.arange(0, len(sizes), len(sizes) // _BLOCKS)))
    knocks = _KNOCKS_PER_REVOLUTION * shaft_hz * spectrum.seconds
    usual = peaks[-1 - round(min(max(knocks, _FEWEST_KNOCKS), _MOST_KNOCKS))]
    if not usual or peaks[-1] < _TOWERING * usual:
        return spectrum
    from scipy.ndimage import maximum_filter1d, uniform_filter1d  # seldom needed

    # Shrinking jumps mends a spike and a step alike. A sudden change of gain would click.
    towering = maximum_filter1d(np.where(sizes > _KEPT * usual, 2 * sizes, usual), 2 * _FADE - 1)
    jumps *= uniform_filter1d(usual / towering, _FADE)
    mended = spectrum_of(jumps.cumsum(), rate_hz)
    return replace(mended, rms=mended.rms * spectrum.rms)
