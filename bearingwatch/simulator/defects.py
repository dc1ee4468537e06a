"""How each kind of defect strikes: its rate, and what makes one impact stronger than the next."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE
from bearingwatch.kinematics import FaultOrders
from bearingwatch.simulator.impacts import Impacts, Strength
from bearingwatch.simulator.motion import log_uniform

_Curve = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def _load_zone(rng: np.random.Generator, order: float, extent: float) -> _Curve:
    """Stribeck's load on a point that circles `order` times a turn.

    An `extent` of 0.5 loads half the ring. Preload makes it larger, clearance smaller.
    """
    phase, rest = rng.random(), rng.uniform(0, 0.15)

    def load(turns: NDArray[np.float64]) -> NDArray[np.float64]:
        drop = (1 - np.cos(2 * np.pi * (order * turns + phase))) / (2 * extent)
        return np.asarray(np.maximum(1 - drop, 0) ** 1.5 + rest)

    return load


def _ball_sizes(rng: np.random.Generator, orders: FaultOrders) -> NDArray[np.float64]:
    """No two rolling elements strike equally hard."""
    balls = max(3, round(orders.bpfo + orders.bpfi))
    return np.exp(rng.normal(0, log_uniform(rng, 0.02, 0.9), balls))


def _outer_race(rng: np.random.Generator, orders: FaultOrders) -> Strength:
    # The defect stands still, so only imbalance or looseness swings its load with the shaft.
    extent = log_uniform(rng, 0.3, 3) if rng.random() < 0.25 else log_uniform(rng, 3, 60)
    load, sizes = _load_zone(rng, 1, extent), _ball_sizes(rng, orders)
    return lambda turns, number: load(turns) * sizes[number % len(sizes)]


def _inner_race(rng: np.random.Generator, orders: FaultOrders) -> Strength:
    extent = log_uniform(rng, 0.15, 2) if rng.random() < 0.8 else log_uniform(rng, 2, 20)
    load = _load_zone(rng, 2 if rng.random() < 0.08 else 1, extent)
    sizes = _ball_sizes(rng, orders)
    return lambda turns, number: load(turns) * sizes[number % len(sizes)]


def _ball(rng: np.random.Generator, orders: FaultOrders, *, fitful: bool) -> Strength:
    """A ball rides the cage through the load zone, and strikes the two races in turn."""
    zones = 2 if rng.random() < 0.2 else 1  # a tilted or oval ring has two
    load = _load_zone(rng, zones * orders.ftf, log_uniform(rng, 0.25, 4))
    turning_load = _load_zone(rng, 1 - orders.ftf, log_uniform(rng, 0.5, 30))
    races = np.array([1, rng.uniform(0.3, 1) ** 0.5])
    # A ball's spin axis wanders, so its defect meets the races only now and then.
    wander_orders, wander_phases = rng.uniform(0.005, 0.12, (4, 1)), rng.random((4, 1))
    wander = rng.uniform(0.3, 1.1) if fitful else 0.1

    def strength(turns: NDArray[np.float64], number: NDArray[np.int64]) -> NDArray[np.float64]:
        tilt = np.cos(2 * np.pi * (wander_orders * turns + wander_phases)).sum(axis=0)
        contact = 1 / (1 + np.exp(2 * wander * (0.5 - tilt)))
        return np.asarray(load(turns) * turning_load(turns) * races[number % 2] * contact)

    return strength


def defect(rng: np.random.Generator, fault: str, orders: FaultOrders, *, harsh: bool) -> Impacts:
    """Draw a defect of the kind `fault`. A `harsh` one may be ragged, wide or fitful."""
    fitful = harsh and fault == BALL and rng.random() < 0.55
    if fault == OUTER_RACE:
        rate, strength = orders.bpfo, _outer_race(rng, orders)
    elif fault == INNER_RACE:
        rate, strength = orders.bpfi, _inner_race(rng, orders)
    else:
        rate, strength = 2 * orders.bsf, _ball(rng, orders, fitful=fitful)
    return Impacts(
        rng=rng,
        rate=rate,
        strength=strength,
        slip=log_uniform(rng, 0.004, 0.07) if fitful else log_uniform(rng, 0.0003, 0.012),
        jitter=log_uniform(rng, 0.001, 0.04),
        scatter=log_uniform(rng, 0.05, 0.8 if harsh else 0.3),
        width=log_uniform(rng, 0.03, 0.6) if harsh and rng.random() < 0.35 else 0.0,
    )
