"""The classical levels of a frame, which need no model."""

import math

import numpy as np

from bearingwatch.kinematics import FaultOrders
from bearingwatch.units import STANDARD_GRAVITY_M_S2, Unit
from scorer.dsp.memo import remembered
from scorer.dsp.order_table import OrderTable
from scorer.dsp.spectrum import Floats, Spectrum

VELOCITY_BAND_HZ = (10.0, 1000.0)
_FAULT_NAMES = ("bpfo", "bpfi", "bsf", "ftf")
_COMB_OF = np.array([0, 1, 2, 0])  # the cage's rate follows from the outer race's
_HARMONICS = np.arange(1, 4, dtype=np.float32)[:, None]
_LINE_AND_SKIRT = np.array([-2, 0, 2])


def _in_unit(unit: Unit) -> tuple[str, float]:
    """Uncalibrated levels get names of their own, so that nobody reads them as g."""
    return ("raw", 1.0) if unit.in_g is None else ("g", unit.in_g)


def broadband(spectrum: Spectrum, unit: Unit) -> dict[str, float]:
    """Return RMS, peak, crest factor, kurtosis (3 for noise) and, if calibrated, velocity."""
    suffix, scale = _in_unit(unit)
    rms = spectrum.rms * scale
    squares = spectrum.standard**2
    crest_factor = math.sqrt(squares.max())
    levels = {f"rms_{suffix}": rms, f"peak_{suffix}": rms * crest_factor}
    if rms:
        levels |= {
            "crest_factor": crest_factor,
            "kurtosis": float(squares @ squares) / len(squares),
        }
    if unit.in_g and (share := _velocity_per_acceleration(spectrum)) is not None:
        levels["velocity_mm_s"] = 1000 * STANDARD_GRAVITY_M_S2 * rms * share
    return levels


@remembered
def _velocity_weights(seconds: float) -> tuple[int, Floats]:
    first, last = (round(hz * seconds) for hz in VELOCITY_BAND_HZ)
    return first, ((seconds / (2 * np.pi * np.arange(first, last + 1))) ** 2).astype(np.float32)


def _velocity_per_acceleration(spectrum: Spectrum) -> float | None:
    """Integrate over the band of ISO 10816; None where the frame cannot resolve its low end."""
    if spectrum.seconds * VELOCITY_BAND_HZ[0] < 2:
        return None
    first, weights = _velocity_weights(spectrum.seconds)
    # Drift and sway below the band must not leak into it.
    power = spectrum.hann[first - 1 :][: len(weights)]
    return math.sqrt(power @ weights[: len(power)]) if len(power) else None


def at_fault_orders(table: OrderTable, orders: FaultOrders, unit: Unit) -> dict[str, float]:
    """Return the envelope's RMS in each fault's first three harmonics, and each comb's height.

    For `bsf` these are harmonics of twice the ball spin, the rate at which a ball defect strikes.
    """
    suffix, scale = _in_unit(unit)
    envelopes = table.envelopes
    rates_hz = table.fault_hz[_COMB_OF]
    rates_hz[-1] *= orders.ftf / orders.bpfo
    around = envelopes.index(_HARMONICS * rates_hz)[..., None] + _LINE_AND_SKIRT
    levels = np.sqrt(envelopes.level.take(around, mode="clip").sum(axis=(0, 2))) * scale
    names = [f"envelope_{name}_{suffix}" for name in _FAULT_NAMES]
    names += [f"comb_{name}_db" for name in _FAULT_NAMES[:3]]
    return dict(zip(names, levels.tolist() + table.fault_scores.tolist(), strict=True))
