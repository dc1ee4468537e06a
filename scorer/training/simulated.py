"""The default model's training set: one frame each from many simulated machines."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bearingwatch.assessment import CLASSES
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.simulator.motion import log_uniform
from scorer.dsp.order_table import order_table
from scorer.dsp.spectrum import Floats, spectrum_of
from scorer.models.inputs import Inputs, envelope_inputs

_CLASS_SHARES = (0.4, 0.2, 0.2, 0.2)


@dataclass(frozen=True, kw_only=True)
class SimulatedFrame:
    """A frame, its true class, and what a user would state about it, errors included."""

    signal: Floats
    rate_hz: float
    label: int
    stated: Kinematics


def _geometry(rng: np.random.Generator) -> FaultOrders:
    """Draw a bearing whose rolling elements fill a plausible share of its circle."""
    if rng.random() < 0.6:
        ratio, fill, contact_deg = rng.uniform(0.14, 0.3), rng.uniform(0.52, 0.66), 0.0
    else:
        ratio, fill = rng.uniform(0.09, 0.26), rng.uniform(0.55, 0.88)
        contact_deg = float(rng.choice([0, 0, 10, 15, 25, 40]))
    balls = round(math.pi * fill / ratio)
    return FaultOrders.from_geometry(
        balls=balls, ball_diameter=ratio, pitch_diameter=1, contact_deg=contact_deg
    )


def _slipped(rng: np.random.Generator, orders: FaultOrders) -> FaultOrders:
    """A real cage runs a little off its speed: one race's rate gains what the other's loses."""
    slip = rng.normal(-0.001, 0.004 if rng.random() < 0.85 else 0.011)
    return FaultOrders(
        bpfo=orders.bpfo * (1 + slip),
        bpfi=orders.bpfi - orders.bpfo * slip,
        bsf=orders.bsf * rng.normal(1, 0.006),
        ftf=orders.ftf * (1 + slip),
    )


def _speed_error(rng: np.random.Generator) -> float:
    """Return stated over true speed: from a tachometer, a nameplate, or plain wrong."""
    kind = rng.random()
    if kind < 0.3:
        return rng.normal(1, 0.004)
    return rng.uniform(0.95, 1.05) if kind < 0.96 else log_uniform(rng, 0.55, 1.8)


def simulated_frame(seed: int, number: int) -> SimulatedFrame:
    """Return frame `number` of the set that `seed` names."""
    rng = np.random.default_rng([seed, number])
    orders = _geometry(rng)
    rpm = log_uniform(rng, 480, 3700) if rng.random() < 0.85 else log_uniform(rng, 200, 9000)
    if rng.random() < 0.2:
        # An induction motor straight on the mains turns just below a fraction of their rate.
        rpm = rng.choice([3000, 3600]) / rng.integers(1, 5) * rng.uniform(0.955, 1)
    rate_hz = log_uniform(rng, 6000, 26000) if rng.random() < 0.8 else rng.uniform(26000, 64000)
    rate_hz = max(rate_hz, 30 * orders.bpfi * rpm / 60)
    seconds = 1.0 if rng.random() < 0.9 else log_uniform(rng, 0.3, 3)
    seconds = max(seconds, (8 if rpm >= 480 else 20) * 60 / rpm)
    rate_hz = min(rate_hz, 100_000 / seconds)
    ramp = rng.normal(0, 0.012 if rng.random() < 0.2 else 0.001)

    label = int(rng.choice(len(CLASSES), p=_CLASS_SHARES))
    machine = SimulatedMachine(
        seed=int(rng.integers(2**63)),
        orders=_slipped(rng, orders),
        rpm=rpm,
        rate_hz=rate_hz,
        count=round(seconds * rate_hz),
        fault=CLASSES[label],
        harsh=True,
    )
    severity = 0.03 + 1.15 * rng.random() ** 1.5
    signal = machine.run(rpm * (1 - ramp / 2), rpm * (1 + ramp / 2), severity)
    stated = Kinematics(orders=orders, rpm=rpm * _speed_error(rng))
    if rng.random() < 0.2:
        stated = replace(stated, orders=None)
    if rng.random() < 0.4:
        stated = replace(stated, ignore_orders=machine.known_orders)
    return SimulatedFrame(signal=signal, rate_hz=rate_hz, label=label, stated=stated)


def simulated_inputs(seed: int, number: int) -> tuple[Inputs, int]:
    """Return that frame as the `envelope` front end reads it, and its class."""
    frame = simulated_frame(seed, number)
    stated, spectrum = frame.stated, spectrum_of(frame.signal, frame.rate_hz)
    table = order_table(spectrum, (stated.rpm or 0) / 60, stated.orders, stated.ignore_orders)
    return envelope_inputs([table]), frame.label
