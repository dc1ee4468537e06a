"""Envelope spectra of a frame, in several views, as prominence over their own noise floors.

Nobody knows beforehand which resonance a defect rings, so the spectrum is cut into bands. Each is
demodulated twice: as it is, and with its magnitude whitened, which silences tones and keeps the
timing of impacts (cepstrum pre-whitening; Borghesani and others, 2013).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from scorer.dsp.memo import remembered
from scorer.dsp.spectrum import MAINS_HZ, Floats, Spectrum, power_of, taper

SEARCH_STEP = 0.0025
_MOST_BANDS = 16
_GROUPS = 7
_SEGMENT_REVOLUTIONS = 48
_TINY = np.float32(1e-20)


@dataclass(frozen=True, slots=True)
class Envelopes:
    """Spectra on one axis, `points_per_hz` dense. The last point stands for all beyond it.

    Attributes:
        prominence: Shape (views, points): log of power over the floor, or 0 below it. The first
            half of the views is whitened, the second plain; each half ends with all bands as one.
        floor: The same shape: log of the floor's power, relative to the envelope's mean.
        direct: Prominence in the signal's own spectrum, with mains hum played down.
        level: Power in the envelope of all bands together, in the signal's unit squared.
        place: Where each view lies in the spectrum, from 0 to 1.
        spikiness: Log of how much each view's envelope varies, beside that of plain noise.
        segments: How many stretches of the frame were averaged.
    """

    prominence: Floats
    floor: Floats
    direct: Floats
    level: NDArray[np.float64]
    place: Floats
    spikiness: Floats
    points_per_hz: float
    segments: int

    def index(self, hz: NDArray[np.floating]) -> NDArray[np.intp]:
        """Return the points nearest to some frequencies, which are not negative."""
        nearest = hz * self.points_per_hz
        nearest += 0.5
        return np.minimum(nearest, len(self.direct) - 1, out=nearest).astype(np.intp)


@dataclass(frozen=True, slots=True)
class _Layout:
    starts: list[int]
    width: int
    segments: int
    segment_size: int
    kept: int
    views: Floats
    place: Floats
    noise_variance: Floats
    window: Floats
    to_mean: Floats
    hats: Floats
    per_knot: Floats


@remembered
def _layout(lines: int, revolutions: int, top: int) -> _Layout:
    """Plan the bands for a spectrum of `lines` lines, to see envelope lines up to `top`."""
    top = min(top, int(0.35 * lines))
    lowest = min(10 * revolutions, lines // 10)
    width = int(np.clip(1.6 * top, lines / _MOST_BANDS, 0.45 * lines))
    bands = min(math.ceil(1.25 * (lines - lowest) / width), _MOST_BANDS)
    starts = np.linspace(lowest, lines - width, bands).astype(int)

    edges = np.arange(bands + 1)
    if bands > _GROUPS:
        spare = (bands - _GROUPS) * np.linspace(0, 1, _GROUPS + 1) ** 1.6
        edges = np.arange(_GROUPS + 1) + np.round(spare).astype(int)
    band = np.arange(bands)
    views = np.vstack([(edges[:-1, None] <= band) & (band < edges[1:, None]), np.ones(bands)])
    views /= views.sum(axis=1, keepdims=True)

    # Slip blurs the lines of a long frame anyway, so that is averaged in segments (Welch).
    segments = math.ceil(revolutions / _SEGMENT_REVOLUTIONS)
    kept = top // segments + 1
    segment_size = fft.next_fast_len(max((width + top) // segments + 1, 2 * kept + 2), real=True)
    knots = np.linspace(0, 2 * kept - 1, max(2, round(top / max(1.5 * revolutions, 24))))
    hats = np.maximum(1 - np.abs(np.arange(2 * kept) - knots[:, None]) / knots[1], 0)
    return _Layout(
        starts=starts.tolist(),
        width=width,
        segments=segments,
        segment_size=segment_size,
        kept=kept,
        views=views.astype(np.float32),
        place=np.tile(views @ (starts + width / 2) / lines, 2).astype(np.float32),
        noise_variance=np.tile(views.max(axis=1) / 4, 2).astype(np.float32),
        window=taper(segments * segment_size, 0.03),
        to_mean=np.full(segments * segment_size, 1 / (segments * segment_size), np.float32),
        hats=hats.astype(np.float32),
        per_knot=(1 / hats.sum(axis=1)).astype(np.float32),
    )


def _coarse(number: float) -> int:
    """Round up to a step of about 9%, so that nearby speeds share a layout."""
    return math.ceil(2 ** (math.ceil(8 * math.log2(max(number, 1))) / 8))


@remembered
def _hum_weights(points: int, points_per_hz: float) -> Floats:
    """Return what plays down the harmonics of either mains frequency."""
    weights = np.ones(points, np.float32)
    for mains_hz in MAINS_HZ:
        hum = np.arange(0, points - 3, mains_hz * points_per_hz)[1:].round().astype(np.intp)
        weights[hum[:, None] + np.arange(-2, 3)] *= 0.4
    return weights


def _band_powers(spectrum: Spectrum, layout: _Layout) -> Floats:
    """Return the squared envelopes, shape (whitened or plain, bands, time)."""
    both = np.empty((2, len(spectrum.lines)), np.complex64)
    both[1] = spectrum.lines
    gains = np.abs(spectrum.lines)
    gains += _TINY
    np.multiply(spectrum.lines, np.reciprocal(gains, out=gains), out=both[0])
    bands = np.zeros((2, len(layout.starts), len(layout.window)), np.complex64)
    for band, start in enumerate(layout.starts):
        bands[:, band, : layout.width] = both[:, start : start + layout.width]
    return power_of(fft.ifft(bands, norm="forward", overwrite_x=True))


def _relative_envelopes(bands: Floats, layout: _Layout) -> tuple[Floats, float]:
    """Return each view's envelope relative to its mean; last that of all bands, and its mean."""
    views, length = len(layout.views), bands.shape[-1]
    envelopes = np.empty((2 * views + 1, length), np.float32)
    weights = layout.views / ((bands @ layout.to_mean)[:, None, :] + _TINY)
    np.matmul(weights, bands, out=envelopes[:-1].reshape(2, views, -1))
    bands[1].sum(axis=0, out=envelopes[-1])
    # The root keeps a lone knock from drowning a weak, steady train of impacts.
    np.sqrt(envelopes, out=envelopes)
    means = (envelopes @ layout.to_mean)[:, None] + _TINY
    envelopes -= means
    envelopes *= 1 / means
    envelopes *= layout.window
    return envelopes, float(means[-1, 0])


def _line_powers(envelopes: Floats, spectrum: Spectrum, layout: _Layout) -> Floats:
    """Return each envelope's power at whole and half lines, and last the signal's own.

    The difference of two neighbours gives the half line between them without a longer FFT.
    """
    kept, segments = layout.kept, layout.segments
    lines = fft.rfft(envelopes.reshape(len(envelopes), segments, -1), norm="forward")
    flat = lines.reshape(-1)  # one unbroken row is quicker; what crosses the ends is cut off
    power = np.empty((len(envelopes) + 1, 2 * kept), np.float32)
    for half in (0, 1):
        if half:
            np.subtract(flat[1:], flat[:-1], out=flat[:-1])
        each = power_of(lines)[..., :kept]
        total = each.sum(axis=1) if segments > 1 else each[:, 0]
        np.multiply(total, (2 - half) / segments, out=power[:-1, half::2])

    # Tones tower over their floor, so the signal's own spectrum needs Hann's low leakage.
    count, shift = kept * segments, segments // 2
    fine = np.empty(shift + 2 * count, np.float32)
    fine[shift] = 0
    np.multiply(spectrum.hann[: count - 1], 2, out=fine[shift + 2 :: 2])
    fine[shift + 1 :: 2] = power_of(spectrum.lines[1 : count + 1] - spectrum.lines[:count])
    fine[:shift] = fine[2 * count :]
    power[-1] = fine[: 2 * count : segments]
    for offset in range(1, segments):
        np.maximum(power[-1], fine[offset : 2 * count : segments], out=power[-1])
    return power


def _widen(prominence: Floats) -> None:
    """Spread high lines in place, so that a search in steps of `SEARCH_STEP` cannot miss one."""
    stride, flat = round(2 / SEARCH_STEP), prominence.reshape(-1)
    spread = np.empty_like(flat)
    for start in range(stride // 2 + stride // 4, prominence.shape[1] - 2, stride):
        np.maximum(flat[:-2], flat[2:], out=spread[1:-1])
        np.maximum(spread[1:-1], flat[1:-1], out=spread[1:-1])
        prominence[:, start + 1 : -1] = spread.reshape(prominence.shape)[:, start + 1 : -1]


def envelopes_of(spectrum: Spectrum, shaft_hz: float, top_order: float) -> Envelopes:
    """Demodulate a frame, for lines up to `top_order` times the shaft's speed."""
    revolutions = shaft_hz * spectrum.seconds
    layout = _layout(len(spectrum.lines), _coarse(revolutions), _coarse(top_order * revolutions))
    envelopes, mean = _relative_envelopes(_band_powers(spectrum, layout), layout)
    variance = np.vecdot(envelopes[:-1], envelopes[:-1]) / envelopes.shape[1]
    power = _line_powers(envelopes, spectrum, layout)
    level = power[-2] * np.float64(mean * spectrum.rms) ** 2
    power[:, :2] = power[:, 2:4]
    power += _TINY
    prominence = np.log(power, out=power)
    # A mean of logarithms shrugs off lines as a median would, at a fraction of the cost.
    floor = (prominence @ layout.hats.T * layout.per_knot + 0.58 / layout.segments) @ layout.hats
    prominence -= floor
    np.maximum(prominence, np.zeros(len(level), np.float32), out=prominence)  # quicker than 0
    points_per_hz = 2 * spectrum.seconds / layout.segments
    prominence[-1] *= _hum_weights(len(level), points_per_hz)
    _widen(prominence)
    prominence[:, -1] = level[-1] = 0
    return Envelopes(
        prominence=prominence[:-2],
        floor=floor[:-2],
        direct=prominence[-1],
        level=level,
        place=layout.place,
        spikiness=np.log(variance / layout.noise_variance + 1e-3),
        points_per_hz=points_per_hz,
        segments=layout.segments,
    )
