"""Searches for families of harmonics: the shaft's own, and impacts at an unknown rate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scorer.dsp.envelope import SEARCH_STEP, Envelopes
from scorer.dsp.spectrum import MAINS_HZ, Floats

HARMONICS = np.arange(1, 6, dtype=np.float32)
HARMONIC_WEIGHTS = np.array([1.0, 0.9, 0.7, 0.5, 0.4], np.float32)
_SHAFT_HARMONICS = np.arange(1, 9, dtype=np.float32)[:, None]
_SHAFT_WEIGHTS = np.array([1.0, 0.8, 0.7, 0.5, 0.4, 0.4, 0.3, 0.3], np.float32)
_ENVELOPE_WEIGHTS = 0.6 * _SHAFT_WEIGHTS[:4]
_SIDEBANDS = np.array([-2, -1, 1, 2], np.float32)


@lru_cache(maxsize=32)
def grid(low: float, high: float) -> Floats:
    """Return values from `low` to `high`, each `SEARCH_STEP` above the last."""
    return np.exp(np.arange(np.log(low), np.log(high) + SEARCH_STEP / 2, SEARCH_STEP)).astype("f4")


def shaft_evidence(
    envelopes: Envelopes,
    strongest: Floats,
    shaft_hz: NDArray[np.floating],
    known_orders: tuple[float, ...],
) -> Floats:
    """Score each speed by its harmonics, in the spectrum and in the `strongest` envelope view."""
    index = envelopes.index(_SHAFT_HARMONICS * shaft_hz)
    evidence = _SHAFT_WEIGHTS @ envelopes.direct.take(index)
    evidence += _ENVELOPE_WEIGHTS @ np.maximum(strongest.take(index[:4]) - 1, 0)
    for order in known_orders:
        evidence += 0.7 * envelopes.direct[envelopes.index(order * shaft_hz)]
    return np.asarray(evidence)


def off_multiples(hz: Floats, shaft_hz: float) -> tuple[Floats, Floats]:
    """Say how far each frequency is from a multiple of the shaft's, and of either mains'.

    It is 0 on one, and 1 from 2% away.
    """
    multiples = hz / np.array([shaft_hz, *MAINS_HZ], np.float32).reshape(-1, *[1] * hz.ndim)
    off = np.minimum(np.abs(1 - np.rint(multiples) / multiples) * 50, 1)
    return off[0], np.minimum(off[1], off[2])


@dataclass(frozen=True, slots=True)
class FreeCombs:
    """How well impacts at each plausible rate would explain the envelope spectra."""

    hz: Floats
    index: NDArray[np.intp]
    score: Floats
    foreignness: Floats

    @classmethod
    def search(cls, envelopes: Envelopes, strongest: Floats, shaft_hz: float) -> "FreeCombs":
        """Try the orders that rolling bearings have."""
        hz = grid(2.2, 16.0) * np.float32(shaft_hz)
        index = envelopes.index(HARMONICS[:, None] * hz)
        foreignness = np.minimum(*off_multiples(hz, shaft_hz))
        return cls(hz, index, HARMONIC_WEIGHTS @ strongest.take(index), foreignness)

    def best_foreign(self) -> int:
        """Return the best comb that neither the shaft nor the mains explains."""
        return int((self.score * np.minimum(0.4 + 1.5 * self.foreignness, 1)).argmax())

    def best_with_sidebands(self, envelopes: Envelopes, strongest: Floats, shaft_hz: float) -> int:
        """Return the comb that looks most like an inner race's, with sidebands a turn apart."""
        beside = strongest[envelopes.index(self.hz + _SIDEBANDS[:, None] * shaft_hz)]
        score = self.score + 0.3 * beside.sum(axis=0)
        return int(np.argmax(np.where(self.hz > 4 * shaft_hz, score, 0)))


def cage_order(envelopes: Envelopes, strongest: Floats, shaft_hz: float, comb_hz: float) -> float:
    """Return the cage order that best explains the lowest lines and a comb's sidebands."""
    orders = grid(0.35, 0.46)[::4]
    centres_hz = np.array([0, 0, comb_hz, comb_hz], np.float32)
    hz = centres_hz[:, None] + np.array([1, 2, -1, 1])[:, None] * orders * shaft_hz
    return float(orders[np.argmax(strongest[envelopes.index(np.abs(hz))].sum(axis=0))])
