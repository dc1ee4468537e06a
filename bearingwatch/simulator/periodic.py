"""Sources that repeat exactly: families of tones, and noise that swells in rhythm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bearingwatch.simulator.motion import Clock, Motion, Source


class Tones:
    """Harmonics 1, 2, ... of `rate` (cycles for each unit of `clock`), with random phases."""

    def __init__(
        self,
        rng: np.random.Generator,
        amplitudes: NDArray[np.float64],
        rate: float,
        clock: Clock = "turns",
    ) -> None:
        self._rate, self._clock = rate, clock
        self._size = max(1024, 1 << (24 * len(amplitudes)).bit_length())
        lines = np.append(0, amplitudes * np.exp(2j * np.pi * rng.random(len(amplitudes))))
        self._cycle = (np.fft.irfft(lines, self._size) * self._size / 2).astype(np.float32)
        self._slope = np.roll(self._cycle, -1) - self._cycle

    def render(self, motion: Motion) -> NDArray[np.float32]:
        """Return the sum of the tones."""
        position = motion.on(self._clock)[:-1] * (self._rate * self._size)
        whole = position.astype(np.int64)
        between = (position - whole).astype(np.float32)
        whole &= self._size - 1
        return np.asarray(self._cycle[whole] + self._slope[whole] * between)


@dataclass(frozen=True)
class Swelling:
    """A source times (1 + `swell`), which gives each of its tones sidebands."""

    source: Source
    swell: Tones

    def render(self, motion: Motion) -> NDArray[np.float32]:
        """Return the product."""
        return np.asarray(self.source.render(motion) * (1 + self.swell.render(motion)))


@dataclass(frozen=True, kw_only=True)
class SwellingNoise:
    """Noise whose amplitude is `gain` times (1 + `swell`)."""

    rng: np.random.Generator
    swell: Tones
    gain: float

    def render(self, motion: Motion) -> NDArray[np.float32]:
        """Return the noise."""
        noise = self.rng.standard_normal(motion.count, np.float32)
        return np.asarray(noise * (1 + self.swell.render(motion)) * np.float32(self.gain))
