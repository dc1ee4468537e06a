"""The default model's training set: one frame each from many simulated machines."""

import math

import numpy as np

from bearingwatch.assessment import BALL, CLASSES, INNER_RACE, NORMAL, OUTER_RACE
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.simulator.motion import log_uniform
from scorer.dsp.order_table import order_table
from scorer.dsp.spectrum import spectrum_of
from scorer.models.inputs import Inputs, envelope_inputs
from scorer.speeds import SAMPLES_PER_IMPACT
from scorer.training.visibility import shows

_CLASS_SHARES = (0.41, 0.185, 0.185, 0.22)
# Fainter defects are common in sound bearings.
_LEAST_SEVERITY, _LEAST_SEVERITY_BLIND = 0.125, 0.28
_SLIGHT = 0.36
_HIDDEN_SHARE = 0.1


def _geometry(rng: np.random.Generator) -> FaultOrders:
    """Draw a bearing whose rolling elements fill a plausible share of its circle."""
    kind = rng.random()
    if kind < 0.12:  # the commonest small ball bearings: their rates lie close to whole orders
        return FaultOrders.from_geometry(
            balls=8, ball_diameter=rng.uniform(0.2, 0.26), pitch_diameter=1
        )
    if kind < 0.62:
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
    if kind < 0.25:
        return rng.normal(1, 0.004)
    if kind < 0.92:
        return rng.uniform(0.955, 1.045)
    return rng.normal(1, 0.07) if kind < 0.96 else log_uniform(rng, 0.55, 1.8)


def _speed_and_sampling(rng: np.random.Generator, orders: FaultOrders) -> tuple[float, float, int]:
    """Return the rpm, the sample rate and the number of samples."""
    rpm = log_uniform(rng, 480, 3700) if rng.random() < 0.88 else log_uniform(rng, 200, 9000)
    if rng.random() < 0.2:
        # An induction motor straight on the mains turns just below a fraction of their rate.
        rpm = rng.choice([3000, 3600]) / rng.integers(1, 5) * rng.uniform(0.955, 1)
    rate_hz = log_uniform(rng, 5000, 26000) if rng.random() < 0.87 else rng.uniform(26000, 64000)
    rate_hz = max(rate_hz, SAMPLES_PER_IMPACT * orders.bpfi * rpm / 60)
    seconds = 1.0 if rng.random() < 0.9 else log_uniform(rng, 0.3, 3)
    seconds = max(seconds, (8 if rpm >= 480 else 20) * 60 / rpm)
    rate_hz = min(rate_hz, 80_000 / seconds)
    return rpm, rate_hz, round(seconds * rate_hz)


def _stated(
    rng: np.random.Generator, orders: FaultOrders, known_orders: tuple[float, ...]
) -> Kinematics:
    """Return what a register would say of the bearing: mostly the truth, or nothing, or worse."""
    kind = rng.random()
    return Kinematics(
        orders=None if kind < 0.18 else _geometry(rng) if kind < 0.205 else orders,
        ignore_orders=known_orders if rng.random() < 0.4 else (),
    )


def simulated_inputs(seed: int, number: int) -> tuple[Inputs, int]:
    """Return frame `number` of the set that `seed` names, as the networks read it, and its class.

    Most defects that do not show are made worse until they do, or, if slight, count as sound. Left
    as they were, they would teach the networks to suspect every noisy machine.
    """
    rng = np.random.default_rng([seed, number])
    nominal = _geometry(rng)
    orders = _slipped(rng, nominal)
    rpm, rate_hz, count = _speed_and_sampling(rng, nominal)
    fault = CLASSES[rng.choice(len(CLASSES), p=_CLASS_SHARES)]
    machine = SimulatedMachine(
        seed=int(rng.integers(2**63)),
        orders=orders,
        rpm=rpm,
        rate_hz=rate_hz,
        count=count,
        fault=fault,
        harsh=True,
    )
    stated, stated_hz = _stated(rng, nominal, machine.known_orders), rpm / 60 * _speed_error(rng)
    blind = stated.orders is None
    ramp = rng.normal(0, rng.choice([0.001, 0.012, 0.035], p=[0.78, 0.16, 0.06]))
    strike = {OUTER_RACE: orders.bpfo, INNER_RACE: orders.bpfi, BALL: 2 * orders.bsf}.get(fault)
    severity = (_LEAST_SEVERITY_BLIND if blind else _LEAST_SEVERITY) + rng.random() ** 1.6
    fate = rng.random()
    for _ in range(1 if fate < _HIDDEN_SHARE else 3):
        signal = machine.run(rpm * (1 - ramp / 2), rpm * (1 + ramp / 2), severity)
        spectrum = spectrum_of(signal, rate_hz)
        table = order_table(spectrum, stated_hz, stated.orders, stated.ignore_orders)
        if not strike or shows(table.envelopes, fault, strike * rpm / 60, blind=blind):
            break
        if severity < _SLIGHT and fate > 0.5:
            fault = NORMAL
            break
        severity, fate = severity + 0.22, 0.0
    return envelope_inputs([table]), CLASSES.index(fault)
