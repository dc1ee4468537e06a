"""Where training draws the line between a defect and a sound bearing's faint lines."""

import math

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import BALL, CLASSES, INNER_RACE, NORMAL, OUTER_RACE
from scorer.dsp.combs import HARMONIC_WEIGHTS, HARMONICS, grid
from scorer.dsp.envelope import Envelopes
from scorer.dsp.order_table import DB_PER_NAT, Evidence
from scorer.dsp.spectrum import Floats

# Sound bearings show the outer race's rate most. With no geometry, any shaft may be the source.
_LEAST_DB = {OUTER_RACE: 11.0, INNER_RACE: 9.5, BALL: 9.0}
_LEAST_BLIND_DB = 11.5


def shows(envelopes: Envelopes, fault: str, strike_hz: float, *, blind: bool) -> bool:
    """Say whether a defect stands out at its true rate by more than a sound bearing's can."""
    index = envelopes.index(HARMONICS[:, None] * (strike_hz * grid(0.985, 1.015)))
    whitened, plain = np.split(envelopes.prominence[:, index] * DB_PER_NAT, 2)
    weights = HARMONIC_WEIGHTS / HARMONIC_WEIGHTS.sum()
    whitened_db, plain_db = (weights @ whitened).max(), (weights @ plain).max()
    if blind:
        return bool(whitened_db > _LEAST_BLIND_DB)
    least_db = _LEAST_DB[fault]
    hump_db = whitened[:, 0].mean(axis=1).max()
    first_line = (envelopes.prominence + envelopes.floor)[: len(whitened), index[0]]
    depth = math.exp(first_line.max() / 2)
    return bool(
        max(whitened_db, (whitened_db + plain_db) / 2) > least_db
        or hump_db > 0.7 * least_db
        or (depth > 0.16 and whitened_db > 7)
    )


def relabelled(best: Floats, labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """Label by what is usual in a plant, where the simulation's chance says otherwise.

    A defect whose only trace is a faint, shallow comb becomes `normal`. A sound bearing with a
    strong outer-race comb that neither the shaft nor the mains explains becomes `outer_race`.
    """
    found = Evidence.of(best)
    least_db = np.array(list(_LEAST_DB.values()))
    mean_db = (found.whitened_db + found.plain_db) / 2
    faint = (
        (found.whitened_db > 6)
        & (np.maximum(found.whitened_db, mean_db) < least_db)
        & (found.hump_db < 0.6 * least_db)
        & (found.depth < 0.14)
        & (found.foreign_db < least_db + 1)
        & (found.blind == 0)
    )
    strong = (found.whitened_db > 6.5) & (mean_db > least_db) & (found.blind == 0)
    unexplained = strong & (found.on_shaft < 0.6) & (found.on_mains < 0.7)
    damaged = (labels == CLASSES.index(NORMAL)) & unexplained[:, 0] & (mean_db.argmax(axis=1) == 0)
    own_fault = labels[:, None] == [CLASSES.index(fault) for fault in _LEAST_DB]
    labels = np.where(damaged, CLASSES.index(OUTER_RACE), labels)
    return np.where((faint & own_fault).any(axis=1), CLASSES.index(NORMAL), labels)
