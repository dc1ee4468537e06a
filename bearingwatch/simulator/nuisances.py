"""All that shakes a machine with sound bearings, and could be mistaken for a defect."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE
from bearingwatch.kinematics import FaultOrders
from bearingwatch.simulator.defects import defect
from bearingwatch.simulator.impacts import Impacts
from bearingwatch.simulator.motion import Clock, Source, amplitude, log_uniform
from bearingwatch.simulator.periodic import Swelling, SwellingNoise, Tones
from bearingwatch.simulator.structure import BEARING, MACHINE, Structure

_MOST_HARMONICS = 400
_MASKING = {BEARING: 1.0, MACHINE: 0.4}  # the two paths are loudest in different bands
_SPECKS = ((OUTER_RACE, 0.45, -8.5), (INNER_RACE, 0.3, -7.5), (BALL, 0.2, -8.0))


@dataclass(kw_only=True)
class Surroundings:
    """Draws a machine's nuisances. Levels are in dB over the background.

    Attributes:
        harsh: Admit the rare ones too: heavy looseness, and impacts from another shaft.
        known_orders: Gear mesh and vane pass, as an analyst would list them; filled as drawn.
        din: The steady noise that a defect must be heard over, as a multiple of the background.
    """

    rng: np.random.Generator
    structure: Structure
    orders: FaultOrders
    shaft_hz: float
    rate_hz: float
    harsh: bool
    known_orders: tuple[float, ...] = ()
    din: float = 1.0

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
        yield from self._waviness()

    def _waviness(self) -> Iterator[Source]:
        """Sound races and balls are never quite round. That makes tones, but no impacts."""
        rng, orders = self.rng, self.orders
        wavy = self._chance(0.3)
        for order, turning, chance in (
            (orders.bpfo, orders.ftf, 0.3),
            (orders.bpfi, 1.0, 0.2),
            (2 * orders.bsf, orders.ftf, 0.08),
            (orders.ftf, 1.0, 0.05),
        ):
            if self._chance(chance + 0.55 * wavy):
                hz = self._harmonics_hz(order * self.shaft_hz)
                fading = rng.uniform(5, 24) * np.log10(1 + hz / log_uniform(rng, 300, 5000))
                level_db = rng.uniform(0, 18) + 6 * wavy - 10 * (order < 1)
                tones = self._tones(order, rng.normal(level_db, 7, len(hz)) - fading)
                yield Swelling(tones, self._swell(turning, rng.uniform(0, 1.5) ** 2))

    def forces(self) -> list[tuple[int, Source]]:
        """Return the impacts and noises, each with its path to the sensor, and set `din`."""
        rng = self.rng
        steady = [(MACHINE, source) for source in self._rhythms()]
        steady += [(BEARING, source) for source in self._rolling()]
        if self._chance(0.15):
            surge = Tones(rng, rng.uniform(0, 0.25, 6), log_uniform(rng, 0.1, 2), "seconds")
            steady.append((MACHINE, SwellingNoise(rng=rng, swell=surge, gain=self._gain(-5, 10))))
        self.din = math.sqrt(1 + sum(_MASKING[path] * source.gain**2 for path, source in steady))
        found: list[tuple[int, Source]] = [*steady, *((BEARING, each) for each in self._specks())]
        if self._chance(0.35):
            rate, gain = log_uniform(rng, 0.5, 60), self._gain(-15, 8)
            knocks = Impacts(rng=rng, rate=rate, clock="seconds", gain=gain, slip=1, scatter=0.7)
            found.append((int(rng.choice([BEARING, MACHINE])), knocks))
        return found

    def _rolling(self) -> Iterator[Impacts | SwellingNoise]:
        """Sound balls roll louder under load, crackle over roughness, and rub their cage."""
        rng = self.rng
        if self._chance(0.4):
            swell = self._swell(self.orders.bpfo, depth=rng.uniform(0.03, 0.24), sharpness=0.55)
            yield SwellingNoise(rng=rng, swell=swell, gain=self._gain(3, 14))
        if self._chance(0.35):
            rate, gain = log_uniform(rng, 60, 2000), self._gain(-8, 8)
            yield Impacts(rng=rng, rate=rate, clock="seconds", gain=gain, slip=1, scatter=0.5)
        if self._chance(0.25):
            yield self._rhythm(self.orders.ftf * int(rng.integers(1, 3)), 3)

    def _specks(self) -> Iterator[Source]:
        """Sound races and balls have harmless specks, which strike faintly at the fault rates."""
        for fault, chance, loudest_db in _SPECKS:
            if self._chance(chance):
                faint = defect(self.rng, fault, self.orders, harsh=False)
                faint.gain = (
                    self._gain(loudest_db - 7, loudest_db - 3 * (not self.harsh)) * self.din
                )
                yield faint

    def _rhythms(self) -> Iterator[Impacts | SwellingNoise]:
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
            yield self._rhythm(order, -2)
        if self.harsh and self._chance(0.25):
            yield self._rhythm(log_uniform(rng, 0.4, 14), 0)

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

    def _swell(
        self, rate: float, depth: float, clock: Clock = "turns", sharpness: float = 0.7
    ) -> Tones:
        shape = self.rng.uniform(0.1, sharpness) ** np.arange(5) * self.rng.uniform(0.6, 1, 5)
        return Tones(self.rng, depth * shape, rate, clock)

    def _rhythm(
        self, rate: float, loudest_db: float, clock: Clock = "turns"
    ) -> Impacts | SwellingNoise:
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
