"""What a `raw` model's training frames were like, so that it knows a frame that is not.

Its networks are as sure on a strange machine as on their own, so their output cannot tell.
"""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from scorer.dsp.spectrum import Floats, Spectrum

_BANDS = 48
SIGNATURE_LENGTH = _BANDS + 1
# Between what another load does to a CWRU bearing and what sets it apart from another bearing.
_LIMIT_DB = 4.0
_ALIKE_DB = 1.0
_MOST_SIGNATURES = 200
_USED_BANDWIDTH = 0.8  # a recorder's filter shapes the top
_FLOOR = 1e-3
_KURTOSIS_WEIGHT = math.sqrt(_BANDS) / 2


class Familiar(BaseModel):
    """For each class, signatures of its training frames: (frames, channels, `SIGNATURE_LENGTH`)."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    limit_db: float = Field(default=_LIMIT_DB, gt=0, allow_inf_nan=False)
    signatures: dict[str, list[list[list[FiniteFloat]]]]


def signature_of(spectrum: Spectrum) -> Floats:
    """Return the spectrum's shape and the kurtosis, in decibels. Loudness plays no part."""
    count = int(_USED_BANDWIDTH * len(spectrum.lines))
    edges = np.linspace(1, count, _BANDS + 1).astype(int)
    power = np.add.reduceat(np.abs(spectrum.lines[:count]) ** 2, edges[:-1]) / np.diff(edges)
    squares = spectrum.standard**2
    kurtosis_db = 10 * math.log10(max(float(squares @ squares) / len(squares), 1))
    shape_db = 10 * np.log10(power * count + _FLOOR)
    return np.append(shape_db, _KURTOSIS_WEIGHT * kurtosis_db).astype(np.float32)


def distances_db(known: Floats, signature: Floats) -> Floats:
    """Return the RMS difference of one frame from each known one, in the channel that is worst."""
    distances: Floats = np.sqrt(np.square(known - signature).sum(axis=-1) / _BANDS).max(axis=-1)
    return distances


def remember(signatures: dict[str, Floats]) -> Familiar:
    """Keep few enough of each class's signatures to search quickly, spread over all of them."""
    return Familiar(signatures={name: _spread(each) for name, each in signatures.items()})


def _spread(signatures: Floats) -> list[list[list[float]]]:
    kept, gaps = [0], distances_db(signatures, signatures[0])
    while gaps.max() > _ALIKE_DB and len(kept) < _MOST_SIGNATURES:
        kept.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances_db(signatures, signatures[kept[-1]]))
    rounded: list[list[list[float]]] = signatures[kept].astype(float).round(1).tolist()
    return rounded
