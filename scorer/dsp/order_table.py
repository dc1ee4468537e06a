"""The `envelope` front end: a frame's evidence, laid out by the bearing's own fault orders.

A column of the table is one guess at the error in the stated speed. Its 120 rows say what stands
at each fault's harmonics and sidebands, and at the shaft's, if that guess is right. Nothing in it
depends on the machine's speed, sample rate or loudness, so one model serves all machines.

Bundles are trained on these exact numbers: a change here needs a new front-end version.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bearingwatch.kinematics import FaultOrders
from scorer.dsp import combs
from scorer.dsp.combs import HARMONIC_WEIGHTS, HARMONICS, FreeCombs
from scorer.dsp.envelope import SEARCH_STEP, Envelopes, envelopes_of
from scorer.dsp.spectrum import Floats, Spectrum

ROWS = 120
COLUMNS = 25
DB_PER_NAT = 10 / math.log(10)
_FAULT_ROWS = 32
_ERRORS = ((np.arange(2 * COLUMNS) - COLUMNS + 0.5) * SEARCH_STEP).astype(np.float32)
_RATIOS = np.exp(_ERRORS)
_BLUR = np.exp(-0.5 * ((_ERRORS[:, None] - _ERRORS) / 0.012) ** 2)
_BLUR /= _BLUR.sum(axis=0).max()
_NEAR_STATED = combs.grid(0.91, 1.1)
_COST_OF_DISTANCE = 25 * np.abs(_NEAR_STATED - 1)
_BLIND_TOP_ORDER = 36.0
_FAULTS = np.arange(3)
_DEPTH_HARMONICS = np.array([0, 0, 1])  # in the whitened, the plain and the winning view
_PER_NAT = np.float32(0.3)

# Each row is the mean of two lines, each given as multiples of (fault rate, shaft, cage).
_BESIDE = np.array(
    [
        *([(h, -n, 0), (h, n, 0)] for h in (1, 2) for n in (1, 2)),
        *([(h, 0, -n), (h, 0, n)] for h, n in ((1, 1), (1, 2), (2, 1))),
        [(0.5, 0, 0), (1.5, 0, 0)],
        [(0, 1, 0), (0, 1, 0)],
        [(0, 2, 0), (0, 3, 0)],
        [(0, 0, 1), (0, 0, 2)],
    ],
    np.float32,
)


@dataclass(frozen=True, slots=True)
class OrderTable:
    """What the networks read, and what was found on the way.

    Attributes:
        columns: Shape (`ROWS`, `COLUMNS`), for the CNN.
        best: Shape (`ROWS`,): each fault's rows at its own best column, for the AE+FFNN.
        strongest: Each point's prominence in its best view.
        fault_hz: Where the best outer-race, inner-race and ball combs stand.
        fault_scores: Their weighted mean prominence, in decibels.
    """

    columns: Floats
    best: Floats
    envelopes: Envelopes
    strongest: Floats
    fault_hz: Floats
    fault_scores: Floats


class Evidence(NamedTuple):
    """Some rows of `OrderTable.best` for many frames, in plain units. Shapes are (frames, faults).

    Attributes:
        on_shaft: 1 where the comb stands on a shaft harmonic, 0 from 2% away. So is `on_mains`.
        foreign_db: The strongest whitened comb at any rate. It and `blind` have one column.
    """

    whitened_db: Floats
    plain_db: Floats
    hump_db: Floats
    depth: Floats
    on_shaft: Floats
    on_mains: Floats
    foreign_db: Floats
    blind: Floats

    @classmethod
    def of(cls, best: Floats) -> "Evidence":
        """Read it back from shape (frames, `ROWS`)."""
        nats = best[:, : 3 * _FAULT_ROWS].reshape(-1, 3, _FAULT_ROWS) / _PER_NAT
        common, total = best[:, 3 * _FAULT_ROWS :], HARMONIC_WEIGHTS.sum()
        return cls(
            whitened_db=nats[..., 0:5] @ HARMONIC_WEIGHTS * (DB_PER_NAT / total),
            plain_db=nats[..., 5:10] @ HARMONIC_WEIGHTS * (DB_PER_NAT / total),
            hump_db=nats[..., 24] * (DB_PER_NAT / 2),
            depth=np.exp((nats[..., 10] - 7) / 2),
            on_shaft=nats[..., 29] * _PER_NAT,
            on_mains=nats[..., 30] * _PER_NAT,
            foreign_db=common[:, 19:20] * (10 * DB_PER_NAT / total),
            blind=common[:, 10:11],
        )


def top_order(orders: FaultOrders | None) -> float:
    """Return the highest order that the table looks at."""
    return 5.35 * max(orders.bpfi, 2 * orders.bsf) if orders else _BLIND_TOP_ORDER


def _measure_shaft(
    envelopes: Envelopes, strongest: Floats, stated_hz: float, known_orders: tuple[float, ...]
) -> tuple[float, float]:
    """Return the speed that the signal shows near the stated one, and how clearly."""
    evidence = combs.shaft_evidence(envelopes, strongest, stated_hz * _NEAR_STATED, known_orders)
    best = (evidence - _COST_OF_DISTANCE).argmax()
    clarity = float(evidence[best]) - float(evidence.sum()) / len(evidence)
    return stated_hz * float(_NEAR_STATED[best]), clarity


def _blank(envelopes: Envelopes, shaft_hz: float, orders: tuple[float, ...]) -> None:
    """Erase the harmonics of orders that are known to be no bearing's."""
    points = np.arange(len(envelopes.direct), dtype=np.float32)
    for order in orders:
        spacing = order * shaft_hz * envelopes.points_per_hz
        nearest = np.maximum(np.rint(points / spacing), 1) * spacing
        envelopes.prominence[:, np.abs(points - nearest) < 2 + 0.004 * points] = 0


def _fault_rows(
    envelopes: Envelopes, rates_hz: Floats, measured_hz: float
) -> tuple[Floats, NDArray[np.intp]]:
    """Return the rows (faults, rows, guesses), and each fault's best guess.

    `rates_hz` has each fault's own rate, the shaft's and the cage's.
    """
    prominence, floor = envelopes.prominence, envelopes.floor
    hz = rates_hz[:, :1] * _RATIOS
    index = envelopes.index(hz[:, None] * HARMONICS[:, None])
    harmonics = prominence.take(index, axis=1)
    scores = HARMONIC_WEIGHTS @ harmonics
    peaks = scores.max(axis=2)
    half = len(prominence) // 2
    views = np.empty((3, 3), np.intp)
    whitened, plain, view = views
    views[:2] = peaks.reshape(2, half, 3).argmax(axis=1)
    plain += half
    heights = peaks[views[:2], _FAULTS]
    # Beating tones fake lines in a plain view, so it has to win by a margin.
    view[:] = np.where(heights[0] > 0.6 * heights[1], whitened, plain)
    chosen, chosen_scores = harmonics[views, _FAULTS], scores[views, _FAULTS]
    beside = envelopes.index(np.abs(_BESIDE @ rates_hz.T).transpose(1, 2, 0)[..., None] * _RATIOS)
    starts = views * prominence.shape[1]
    beside += starts[2, :, None, None]
    pairs, direct = prominence.take(beside), envelopes.direct.take(index)

    rows = np.empty((3, _FAULT_ROWS, len(_RATIOS)), np.float32)
    rows[:, 0:5], rows[:, 5:10] = chosen[0], chosen[1]
    # Depth of modulation. Unlike prominence, it does not grow with bandwidth or length.
    lines = index.take(_DEPTH_HARMONICS, axis=1) + starts.T[..., None]
    rows[:, 10:13] = prominence.take(lines) + floor.take(lines) + 7
    rows[:, 13:24] = (pairs[0] + pairs[1]) * 0.5
    # A ball that slips and tumbles leaves a broad hump instead of a line.
    humps = harmonics[:half, :, :2] @ _BLUR
    widest = (humps[:, :, 0] + humps[:, :, 1]).max(axis=2).argmax(axis=0)
    rows[:, 24:26] = 2 * humps[widest, _FAULTS]
    rows[:, 26] = (direct[:, 0] + direct[:, 1]) * 0.5
    rows[:, 27] = chosen_scores[2] * 0.4
    rows[:, 28] = envelopes.spikiness[view, None] * 2
    rows[:, :29] *= _PER_NAT
    off_shaft, off_mains = combs.off_multiples(hz, measured_hz)
    rows[:, 29], rows[:, 30] = 1 - off_shaft, 1 - off_mains
    rows[:, 31] = envelopes.place[view, None]
    both = chosen_scores[0] + 0.4 * chosen_scores[1]
    return rows, (both + 3 * rows[:, 24]).argmax(axis=1)


def _foreign_comb(envelopes: Envelopes, free: FreeCombs, fault_hz: Floats) -> list[float]:
    """Describe the strongest comb at any rate: a wrong speed or bearing must not hide a fault."""
    best = free.best_foreign()
    index, hz = free.index[:, best], float(free.hz[best])
    scores = envelopes.prominence[:, index] @ HARMONIC_WEIGHTS
    half = len(scores) // 2
    view = int(scores[:half].argmax())
    depth = envelopes.prominence[view, index[0]] + envelopes.floor[view, index[0]] + 7
    return [
        0.1 * float(scores[view]),
        0.1 * float(scores[half:].max()),
        0.3 * float(depth),
        float(free.foreignness[best]),
        min(1, *(50 * abs(each / hz - 1) for each in fault_hz.tolist())),
    ]


def order_table(
    spectrum: Spectrum,
    shaft_hz: float,
    orders: FaultOrders | None,
    ignore_orders: tuple[float, ...] = (),
) -> OrderTable:
    """Lay out one channel. Without `orders`, the likeliest combs take the three faults' places."""
    envelopes = envelopes_of(spectrum, shaft_hz, top_order(orders))
    strongest = envelopes.prominence.max(axis=0)
    measured_hz, clarity = _measure_shaft(envelopes, strongest, shaft_hz, ignore_orders)
    if ignore_orders:
        _blank(envelopes, measured_hz, ignore_orders)
        strongest = envelopes.prominence.max(axis=0)
    free = FreeCombs.search(envelopes, strongest, measured_hz)
    if orders:
        strikes, cage = list(orders.strikes), orders.ftf
    else:
        shaft_hz = measured_hz
        inner = free.best_with_sidebands(envelopes, strongest, shaft_hz)
        found_hz = free.hz[[int(free.score.argmax()), inner, free.best_foreign()]]
        strikes = (found_hz / shaft_hz).tolist()
        cage = combs.cage_order(envelopes, strongest, shaft_hz, float(found_hz[2]))
    rates_hz = np.array([(strike, 1, cage) for strike in strikes], np.float32) * shaft_hz
    faults, guesses = _fault_rows(envelopes, rates_hz, measured_hz)
    best_faults = faults[_FAULTS, :, guesses]
    fault_hz = rates_hz[:, 0] * _RATIOS[guesses]

    table = np.empty((ROWS, len(_RATIOS)), np.float32)
    table[: 3 * _FAULT_ROWS] = faults.reshape(-1, len(_RATIOS))
    common = table[3 * _FAULT_ROWS :]
    shaft = envelopes.index(HARMONICS[:3, None] * (shaft_hz * _RATIOS))
    common[0] = np.abs(_ERRORS) * 20
    common[1] = np.minimum(np.abs(_ERRORS - math.log(measured_hz / shaft_hz)) * 30, 1.5)
    common[2:5] = envelopes.direct[shaft] * _PER_NAT
    common[5:8] = strongest[shaft] * _PER_NAT
    common[8] = 0.1 * combs.shaft_evidence(envelopes, strongest, shaft_hz * _RATIOS, ignore_orders)
    common[9:] = np.array(
        [
            0.1 * clarity,
            orders is None,
            math.log(shaft_hz * spectrum.seconds / envelopes.segments / 24),
            math.log(envelopes.segments),
            min(math.log(len(spectrum.lines) / spectrum.seconds / rates_hz[1, 0] / 30), 2) / 2,
            *(math.log(strike / 6) for strike in strikes),
            0.6 * envelopes.spikiness[len(envelopes.spikiness) // 2 - 1],
            0.6 * envelopes.spikiness.max(),
            *_foreign_comb(envelopes, free, fault_hz),
        ],
        np.float32,
    )[:, None]
    table.clip(-4, 4, out=table)
    best_common = common[:, guesses[best_faults[:, 27].argmax()]]
    best = np.concatenate([best_faults.clip(-4, 4).ravel(), best_common])
    heights = (best_faults[:, :10].reshape(3, 2, 5) @ HARMONIC_WEIGHTS).max(axis=1)
    return OrderTable(
        columns=np.maximum(table[:, 0::2], table[:, 1::2]),
        best=best,
        envelopes=envelopes,
        strongest=strongest,
        fault_hz=fault_hz,
        fault_scores=heights * (DB_PER_NAT / (_PER_NAT * HARMONIC_WEIGHTS.sum())),
    )
