"""What a `raw` model's training frames were like, so that it knows a frame that is not.

Its networks are as sure on a strange machine as on their own, so their output cannot tell.
"""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from bearingwatch.errors import BearingwatchError
from scorer.dsp.spectrum import Floats, Spectrum

_BANDS = 48
_LENGTH = _BANDS + 1
# Narrow at the bottom, where the tones are. A recorder's filter shapes the top fifth.
_EDGES = 0.8 * np.linspace(0.07, 1, _BANDS + 1) ** 2
_FLOOR = 1e-3
_KURTOSIS_WEIGHT = 0.5
# Between what another load or speed does to a bearing and what sets it apart from another.
_LIMIT_DB = 3.3
_STEADY_VARIANCE = 0.1
_ALIKE_DB = 0.8
_MOST_SIGNATURES = 200

_Matrices = list[list[list[FiniteFloat]]]


class Familiar(BaseModel):
    """The stored form.

    Attributes:
        discount: For each channel, a matrix that shrinks the ways in which one bearing varies.
        signatures: For each class, discounted signatures: (frames, channels, values).
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    limit_db: float = Field(default=_LIMIT_DB, gt=0, allow_inf_nan=False)
    discount: _Matrices
    signatures: dict[str, _Matrices]


class Memory:
    """A `Familiar`, ready to be searched."""

    def __init__(self, familiar: Familiar, classes: Sequence[str], channels: int) -> None:
        self.limit_db = familiar.limit_db
        try:
            self._discount = np.reshape(familiar.discount, (channels, _LENGTH, _LENGTH))
            self._known = {
                name: np.stack(
                    [np.reshape(each, (channels, _LENGTH)) for each in familiar.signatures[name]]
                )
                for name in classes
            }
        except (KeyError, ValueError) as error:
            raise BearingwatchError("the model's signatures do not fit its card") from error

    def distance_db(self, name: str, signature: Floats) -> float:
        """Return how far a frame is from the nearest training frame of one class."""
        return float(_distances(self._known[name], _apply(self._discount, signature)).min())


def signature_of(channels: Sequence[Spectrum]) -> Floats:
    """Return each channel's spectral shape and kurtosis. Loudness plays no part.

    They are scaled so that the distance between two is an RMS difference in decibels.
    """
    rows = []
    for spectrum in channels:
        edges = _EDGES * len(spectrum.lines)
        total = np.cumsum(np.abs(spectrum.lines) ** 2, dtype=np.float64)
        power = np.diff(np.interp(edges, np.arange(len(total)), total)) / np.diff(edges)
        shape_db = 10 * np.log10(power * edges[-1] + _FLOOR)
        squares = spectrum.standard**2
        kurtosis_db = 10 * math.log10(max(float(squares @ squares) / len(squares), 1))
        rows.append(np.append(shape_db / math.sqrt(_BANDS), _KURTOSIS_WEIGHT * kurtosis_db))
    return np.array(rows, np.float32)


def remember(signatures: dict[tuple[str, str], Floats]) -> Familiar:
    """Take the training frames' signatures by (class, bearing), and keep a spread of them."""
    spreads = []
    for frames in signatures.values():
        off = frames - frames.mean(axis=0)
        spreads.append(np.einsum("fci,fcj->cij", off, off) / len(off))
    variances, directions = np.linalg.eigh(np.mean(spreads, axis=0))
    discount = (directions / np.sqrt(1 + variances / _STEADY_VARIANCE)[:, None]).astype(float)
    kept = {}
    for name in dict.fromkeys(name for name, _ in signatures):
        own = np.concatenate([each for (label, _), each in signatures.items() if label == name])
        kept[name] = _spread(_apply(discount, own)).round(2).tolist()
    return Familiar(discount=discount.round(4).tolist(), signatures=kept)


def _apply(discount: Floats, signatures: Floats) -> Floats:
    discounted: Floats = np.einsum("...ci,cij->...cj", signatures, discount)
    return discounted


def _distances(known: Floats, signature: Floats) -> Floats:
    """Each is that of the channel that differs most."""
    distances: Floats = np.linalg.norm(known - signature, axis=-1).max(axis=-1)
    return distances


def _spread(signatures: Floats) -> Floats:
    kept, gaps = [0], _distances(signatures, signatures[0])
    while gaps.max() > _ALIKE_DB and len(kept) < _MOST_SIGNATURES:
        kept.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, _distances(signatures, signatures[kept[-1]]))
    return signatures[kept]
