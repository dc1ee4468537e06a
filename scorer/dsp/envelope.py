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
from scorer.dsp.spectrum import MAINS_HZ, Floats, Spectrum, taper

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
        """Return the points nearest to some frequencies."""
        nearest = np.minimum(np.abs(hz) * self.points_per_hz + 0.5, len(self.direct) - 1)
        return np.asarray(nearest, np.intp)


@dataclass(frozen=True, slots=True)
class _Layout:
    starts: list[int]
    width: int
    segments: int
    segment_size: int
    kept: int
    views: Floats
    place: Floats
    to_knots: Floats
    from_knots: Floats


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
        to_knots=(hats / hats.sum(axis=1, keepdims=True)).T.astype(np.float32),
        from_knots=hats.astype(np.float32),
    )


def _coarse(number: float) -> int:
    """Round up to a step of about 9%, so that nearby speeds share a layout."""
    return math.ceil(2 ** (math.ceil(8 * math.log2(max(number, 1))) / 8))


def _power(values: NDArray[np.complex64]) -> Floats:
    magnitude = np.abs(values)
    magnitude *= magnitude
    return magnitude


def _band_powers(spectrum: Spectrum, layout: _Layout) -> Floats:
    """Return the squared envelopes, shape (whitened or plain, bands, time)."""
    whitened = spectrum.lines * (1 / (np.abs(spectrum.lines) + _TINY))
    size = layout.segments * layout.segment_size
    bands = np.zeros((2, len(layout.starts), size), np.complex64)
    for band, start in enumerate(layout.starts):
        bands[0, band, : layout.width] = whitened[start : start + layout.width]
        bands[1, band, : layout.width] = spectrum.lines[start : start + layout.width]
    return _power(fft.ifft(bands, norm="forward", overwrite_x=True))


def _line_powers(envelopes: Floats, spectrum: Spectrum, layout: _Layout) -> Floats:
    """Return each envelope's power at whole and half lines, and last the signal's own.

    The difference of two neighbours gives the half line between them without a longer FFT.
    """
    kept, segments = layout.kept, layout.segments
    lines = fft.rfft(envelopes.reshape(len(envelopes), segments, -1), norm="forward")
    power = np.empty((len(envelopes) + 1, 2 * kept), np.float32)
    power[:-1, 0::2] = _power(lines[..., :kept]).sum(axis=1) * (2 / segments)
    power[:-1, 1::2] = _power(np.diff(lines[..., : kept + 1])).sum(axis=1) * (1 / segments)

    # Tones tower over their floor, so the signal's own spectrum needs Hann's low leakage.
    steps = np.diff(spectrum.lines[: kept * segments + 2])
    whole = np.append(np.float32(0), _power(np.diff(steps[:-1])) / 3)
    fine = np.column_stack([whole, _power(steps[:-1])]).ravel()
    power[-1] = np.roll(fine, segments // 2).reshape(-1, segments).max(axis=1)
    return power


def _widen(prominence: Floats) -> None:
    """Spread high lines in place, so that a search in steps of `SEARCH_STEP` cannot miss one."""
    stride = round(2 / SEARCH_STEP)
    for start in range(stride // 2 + stride // 4, prominence.shape[1] - 2, stride):
        tail = prominence[:, start:]
        np.maximum(tail[:, 1:-1], np.maximum(tail[:, :-2], tail[:, 2:]), out=tail[:, 1:-1])


def envelopes_of(spectrum: Spectrum, shaft_hz: float, top_order: float) -> Envelopes:
    """Demodulate a frame, for lines up to `top_order` times the shaft's speed."""
    revolutions = shaft_hz * spectrum.seconds
    layout = _layout(len(spectrum.lines), _coarse(revolutions), _coarse(top_order * revolutions))
    bands = _band_powers(spectrum, layout)
    views = len(layout.views)
    envelopes = np.empty((2 * views + 1, bands.shape[-1]), np.float32)
    weights = layout.views / (bands.mean(axis=2)[:, None, :] + _TINY)
    np.matmul(weights, bands, out=envelopes[:-1].reshape(2, views, -1))
    bands[1].sum(axis=0, out=envelopes[-1])
    # The root keeps a lone knock from drowning a weak, steady train of impacts.
    np.sqrt(envelopes, out=envelopes)
    means = envelopes.mean(axis=1, keepdims=True) + _TINY
    envelopes -= means
    envelopes *= taper(envelopes.shape[1], 0.03)
    envelopes *= 1 / means
    variance = np.einsum("vt,vt->v", envelopes[:-1], envelopes[:-1]) / envelopes.shape[1]

    power = _line_powers(envelopes, spectrum, layout)
    level = power[-2] * np.float64(float(means[-1, 0]) * spectrum.rms) ** 2
    power[:, :2] = power[:, 2:4]
    prominence = np.log(power + _TINY)
    # A mean of logarithms shrugs off lines as a median would, at a fraction of the cost.
    floor = (prominence @ layout.to_knots + np.float32(0.58 / layout.segments)) @ layout.from_knots
    prominence -= floor
    np.maximum(prominence, 0, out=prominence)
    points_per_hz = 2 * spectrum.seconds / layout.segments
    for mains_hz in MAINS_HZ:
        hum = np.arange(0, len(level) - 3, mains_hz * points_per_hz)[1:].round().astype(np.intp)
        prominence[-1, hum[:, None] + np.arange(-2, 3)] *= 0.4
    _widen(prominence)
    prominence[:, -1] = level[-1] = 0
    return Envelopes(
        prominence=prominence[:-2],
        floor=floor[:-2],
        direct=prominence[-1],
        level=level,
        place=layout.place,
        spikiness=np.log(variance * np.tile(4 / layout.views.max(axis=1), 2) + np.float32(1e-3)),
        points_per_hz=points_per_hz,
        segments=layout.segments,
    )
