"""All that shakes a machine with sound bearings, and could be mistaken for a defect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE
from bearingwatch.kinematics import FaultOrders
from bearingwatch.simulator.defects import defect
from bearingwatch.simulator.impacts import Impacts
from bearingwatch.simulator.motion import Clock, Source, amplitude, log_uniform
from bearingwatch.simulator.periodic import SwellingNoise, Tones
from bearingwatch.simulator.structure import BEARING, MACHINE, Structure

_MOST_HARMONICS = 400


@dataclass(kw_only=True)
class Surroundings:
    """Draws a machine's nuisances. Levels are in dB over the background.

    Attributes:
        harsh: Admit the rare ones too: heavy looseness, and impacts from another shaft.
        known_orders: Gear mesh and vane pass, as an analyst would list them; filled as drawn.
    """

    rng: np.random.Generator
    structure: Structure
    orders: FaultOrders
    shaft_hz: float
    rate_hz: float
    harsh: bool
    known_orders: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self._mains_hz = self.rng.choice([50.0, 60.0]) * self.rng.normal(1, 0.0005)
        self._teeth = int(self.rng.integers(13, 70)) if self._chance(0.3) else 0
        self._vanes = int(self.rng.integers(3, 13)) if self._chance(0.2) else 0
        self.known_orders = tuple(float(order) for order in (self._teeth, self._vanes) if order)

    def tones(self) -> Iterator[Source]:
        """Yield the tones, as the sensor feels them."""
        rng = self.rng
        yield self._shaft_tones()
        if self._chance(0.6):
            yield self._tones(self._mains_hz, self._hum_db(self._mains_hz), "seconds")
        if self._chance(0.3):
            # An inverter's frequency: the shaft's, times the pole pairs, plus the motor's slip.
            order = int(rng.integers(1, 4)) * (1 + rng.uniform(0, 0.04))
            yield self._tones(order, self._hum_db(order * self.shaft_hz))
        # Waviness of sound races and balls makes tones at the fault rates, but no impacts.
        orders = self.orders
        for order, chance in ((orders.bpfo, 0.45), (orders.bpfi, 0.3), (2 * orders.bsf, 0.12)):
            if self._chance(chance):
                hz = self._harmonics_hz(order * self.shaft_hz)
                fading = rng.uniform(0, 25) * np.log10(1 + hz / log_uniform(rng, 300, 3000))
                yield self._tones(order, rng.normal(rng.uniform(0, 20), 7, len(hz)) - fading)

    def forces(self) -> Iterator[tuple[int, Source]]:
        """Yield the impacts and noises, each with the path that it takes to the sensor."""
        yield from ((BEARING, source) for source in self._faint_ball_pass())
        yield from ((MACHINE, source) for source in self._rhythms())
        rng = self.rng
        if self._chance(0.35):
            rate, gain = log_uniform(rng, 0.5, 150), self._gain(-15, 10)
            knocks = Impacts(rng=rng, rate=rate, clock="seconds", gain=gain, slip=1, scatter=0.7)
            yield int(rng.choice([BEARING, MACHINE])), knocks
        if self._chance(0.15):
            surge = Tones(rng, rng.uniform(0, 0.25, 6), log_uniform(rng, 0.1, 2), "seconds")
            yield MACHINE, SwellingNoise(rng=rng, swell=surge, gain=self._gain(-5, 10))

    def _faint_ball_pass(self) -> Iterator[Source]:
        """Sound balls roll louder under load, and sound races have harmless specks."""
        rng = self.rng
        if self._chance(0.35):
            swell = self._swell(self.orders.bpfo, depth=rng.uniform(0.02, 0.16))
            yield SwellingNoise(rng=rng, swell=swell, gain=self._gain(0, 12))
        for fault, chance in ((OUTER_RACE, 0.25), (INNER_RACE, 0.08), (BALL, 0.08)):
            if self._chance(chance):
                faint = defect(rng, fault, self.orders, harsh=False)
                faint.gain = self._gain(-20, -12)
                yield faint

    def _rhythms(self) -> Iterator[Source]:
        """Looseness, vanes, gear teeth, mains and inverter buzz, and another shaft's rattle."""
        rng = self.rng
        if self._chance(0.3):
            loudest_db = 18 if self.harsh and self._chance(0.3) else 3
            yield self._rhythm(float(rng.choice([1, 1, 1, 2, 2, 3])), loudest_db)
        if self._vanes:
            yield self._rhythm(self._vanes, 0)
        if self._teeth and self._chance(0.4):
            yield self._rhythm(self._teeth, 8)
        if self._chance(0.25):
            yield self._rhythm(2 * self._mains_hz, 8, "seconds")
        if self._chance(0.15):
            order = rng.choice([2, 4, 6, 6, 12]) * (1 + rng.uniform(0, 0.04))
            yield self._rhythm(order, -5)
        if self.harsh and self._chance(0.15):
            yield self._rhythm(log_uniform(rng, 0.2, 14), -3)

    def _chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def _gain(self, low_db: float, high_db: float) -> float:
        return amplitude(self.rng.uniform(low_db, high_db))

    def _harmonics_hz(self, base_hz: float) -> NDArray[np.float64]:
        count = int(np.clip(0.45 * self.rate_hz / base_hz, 1, _MOST_HARMONICS))
        return base_hz * np.arange(1.0, count + 1)

    def _tones(self, rate: float, levels_db: NDArray[np.float64], clock: Clock = "turns") -> Tones:
        hz = self._harmonics_hz(rate * self.shaft_hz if clock == "turns" else rate)
        amplitudes = 10 ** (levels_db / 20) * self.structure.background_per_hz(hz)
        return Tones(self.rng, amplitudes, rate, clock)

    def _shaft_tones(self) -> Tones:
        """Imbalance, misalignment, vane pass, and gear mesh with its sidebands."""
        rng = self.rng
        number = np.arange(1, len(self._harmonics_hz(self.shaft_hz)) + 1)
        first_db = rng.uniform(-5, 38)
        levels_db = rng.normal(first_db - rng.uniform(3, 25) * np.log10(number), 7)
        for order in self.known_orders:
            away = np.abs(number - order * np.maximum(np.round(number / order), 1))
            mesh_db = rng.uniform(20, 45) - 12 * np.log10(1 + number / order)
            levels_db = np.maximum(levels_db, rng.normal(mesh_db - rng.uniform(5, 20) * away, 5))
        return self._tones(1, levels_db)

    def _hum_db(self, supply_hz: float) -> NDArray[np.float64]:
        """Hum at the supply's first harmonics, and whine at twice its rate around a carrier."""
        rng = self.rng
        hz = self._harmonics_hz(supply_hz)
        number = np.arange(1, len(hz) + 1)
        levels_db = rng.normal(rng.uniform(5, 35) - rng.uniform(10, 30) * np.log10(number), 6)
        for carrier in rng.choice(number, int(rng.integers(0, 4))):
            away = np.abs(number - carrier)
            whine_db = rng.normal(rng.uniform(15, 45) - rng.uniform(0.7, 5) * away, 5)
            levels_db = np.maximum(levels_db, np.where(away % 2, -50, whine_db))
        return levels_db

    def _swell(self, rate: float, depth: float, clock: Clock = "turns") -> Tones:
        shape = self.rng.uniform(0.1, 0.7) ** np.arange(5) * self.rng.uniform(0.6, 1, 5)
        return Tones(self.rng, depth * shape, rate, clock)

    def _rhythm(self, rate: float, loudest_db: float, clock: Clock = "turns") -> Source:
        """Rattling or rubbing, locked to its clock with no slip."""
        rng, gain = self.rng, self._gain(-14, loudest_db)
        if self._chance(0.5):
            swell = self._swell(rate, rng.uniform(0.2, 0.9), clock)
            return SwellingNoise(rng=rng, swell=swell, gain=gain)
        return Impacts(
            rng=rng,
            rate=rate,
            clock=clock,
            gain=gain,
            jitter=log_uniform(rng, 0.0005, 0.03),
            scatter=log_uniform(rng, 0.05, 0.5),
            width=log_uniform(rng, 0.02, 0.3) if self._chance(0.5) else 0.0,
        )
