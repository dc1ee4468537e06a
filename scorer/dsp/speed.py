"""Finds the shaft's speed within a range, and checks a stated one."""

import math
from typing import NamedTuple

import numpy as np

from bearingwatch.kinematics import Kinematics
from scorer.dsp import combs
from scorer.dsp.envelope import SEARCH_STEP, envelopes_of
from scorer.dsp.order_table import OrderTable, top_order
from scorer.dsp.spectrum import Spectrum

_MOST_CANDIDATES = 4
_APART = round(0.05 / SEARCH_STEP)  # the order table itself searches this far
_SHAFT_WEIGHT = 0.45
_COMB_WEIGHT = 0.45
_NEGLIGIBLE = 0.04
_LEAD_OF_STATED = 2.3
_FURTHER_LEAD = 1.5 * _LEAD_OF_STATED  # over a speed at which the comb would be no fault's


class Candidate(NamedTuple):
    """A speed that the shaft may have, and the probability that it does."""

    shaft_hz: float
    probability: float


def candidates(
    spectrum: Spectrum, low_hz: float, high_hz: float, kinematics: Kinematics
) -> list[Candidate]:
    """Return the likely speeds, likeliest first.

    The shaft's own harmonics speak for a speed. So does a comb at any of the fault orders, by the
    same amount for each, so that only the shaft can tell one fault from another.
    """
    orders = kinematics.orders
    envelopes = envelopes_of(spectrum, high_hz, top_order(orders))
    strongest = envelopes.prominence.max(axis=0)
    shaft_hz = combs.grid(low_hz, high_hz)
    evidence = _SHAFT_WEIGHT * combs.shaft_evidence(
        envelopes, strongest, shaft_hz, kinematics.ignore_orders
    )
    if orders:
        strikes = np.array(orders.strikes, np.float32)
        index = envelopes.index((strikes[:, None] * combs.HARMONICS)[..., None] * shaft_hz)
        heights = (combs.HARMONIC_WEIGHTS @ strongest[index]).max(axis=0)
        # A cage slips, so a comb may stand up to 1.5% from where the shaft puts it.
        near = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 6), 13)
        evidence += _COMB_WEIGHT * (near - 0.25 * np.abs(np.arange(-6, 7))).max(axis=1)

    peaks = []
    while np.isfinite(evidence[best := int(evidence.argmax())]):
        peaks.append((float(shaft_hz[best]), float(evidence[best])))
        evidence[max(best - _APART, 0) : best + _APART + 1] = -np.inf
    odds = np.exp([height - peaks[0][1] for _, height in peaks])
    found = [
        Candidate(hz, float(share)) for (hz, _), share in zip(peaks, odds / odds.sum(), strict=True)
    ]
    return found[:1] + [
        each for each in found[1:_MOST_CANDIDATES] if each.probability > _NEGLIGIBLE
    ]


def rival_speed(
    table: OrderTable,
    strikes: tuple[float, ...],
    fault: int,
    known_orders: tuple[float, ...],
    *,
    anywhere: bool,
) -> Candidate:
    """Return the likeliest speed other than the one at which a comb is this fault's.

    `strikes` holds the faults' orders. The speeds tried are those at which the comb would be
    another fault's, or if `anywhere`, all within a factor of 1.8. The stated speed starts ahead, so
    a rival is likely only where the shaft's harmonics clearly stand at it.
    """
    near = combs.grid(0.985, 1.015)
    near_hz = table.fault_hz[fault] / np.array(strikes)[:, None] * near
    shaft_hz = near_hz.ravel()
    if anywhere:
        ratios = np.append(combs.grid(0.55, 0.93), combs.grid(1.07, 1.8))
        shaft_hz = np.append(near_hz, near_hz[fault].mean() * ratios)
    evidence = combs.shaft_evidence(table.envelopes, table.strongest, shaft_hz, known_orders)
    own = evidence[fault * len(near) :][: len(near)]
    stated = float(own.max())
    own[:] = -np.inf
    evidence[near_hz.size :] -= _FURTHER_LEAD
    best = evidence.argmax()
    margin = float(evidence[best]) - stated - _LEAD_OF_STATED
    return Candidate(float(shaft_hz[best]), (1 + math.tanh(margin)) / 2)
