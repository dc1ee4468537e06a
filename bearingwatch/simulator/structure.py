"""The machine's structure: the resonances between a force and the sensor."""

import numpy as np
from numpy.typing import NDArray

from bearingwatch.simulator.motion import amplitude, log_uniform

BACKGROUND, BEARING, MACHINE = range(3)
_RING_SECONDS = 0.06
_BANDS = 32


class Structure:
    """Three paths to the sensor, through the same modes with different gains.

    White noise of unit power on the `BACKGROUND` path comes out with unit power. The same on the
    `BEARING` or `MACHINE` path just equals that background in the band where it stands out most,
    so a source's power is its signal-to-noise ratio in its best band.
    """

    def __init__(self, rng: np.random.Generator, rate_hz: float, count: int) -> None:
        self._count = count
        # A multiple of 1,024 has small factors, mostly, which keeps the FFT quick.
        self._size = -(-(count + int(_RING_SECONDS * rate_hz)) // 1024) * 1024
        self._tail = np.zeros(self._size - count, np.float32)
        nyquist_hz = rate_hz / 2
        self._hz = np.linspace(0, nyquist_hz, self._size // 2 + 1, dtype=np.float32)

        modes = int(rng.integers(3, 10))
        mode_hz = np.exp(rng.uniform(np.log(400), np.log(1.1 * nyquist_hz), modes))
        mode_hz[0] = rng.uniform(min(1500, 0.4 * nyquist_hz), 0.9 * nyquist_hz)
        quality = np.exp(rng.uniform(np.log(3), np.log(40), modes))
        ratio = self._hz / mode_hz[:, None].astype(np.float32)
        damping, stiffness = ratio / quality[:, None].astype(np.float32), 1 - ratio * ratio
        # The parts of i damping / (stiffness + i damping): complex division is far slower.
        common = damping / (stiffness * stiffness + damping * damping)
        real, imaginary = common * damping, common * stiffness

        shared = rng.normal(0, 0.7, modes)
        gains = np.exp(shared + rng.normal(0, rng.uniform(0.2, 1.0), (3, modes)))
        gains *= rng.choice([-1, 1], (3, modes))
        # Short impacts ring the high modes; flow and friction favour the low ones.
        tilts = [rng.uniform(-1.2, 0.2), rng.uniform(-0.3, 1.0), rng.uniform(-0.8, 0.6)]
        gains *= (mode_hz / mode_hz[0]) ** np.array(tilts)[:, None]
        weights = (gains / np.abs(gains).max(axis=1, keepdims=True)).astype(np.float32)
        paths = weights @ real + np.complex64(1j) * (weights @ imaginary)

        sensor_noise = amplitude(rng.uniform(-45, -3))
        rumble = amplitude(rng.uniform(-30, 10)) / (1 + self._hz / log_uniform(rng, 20, 600))
        paths[BACKGROUND] = np.sqrt(np.abs(paths[BACKGROUND]) ** 2 + sensor_noise**2 + rumble**2)
        cutoff_hz = nyquist_hz * (rng.uniform(0.8, 1.1) if rng.random() < 0.85 else 0.5)
        paths *= 1 / (1 + np.maximum(self._hz / np.float32(cutoff_hz), 0.3) ** 24)
        paths[BACKGROUND] += 0.03 * sensor_noise

        paths[BACKGROUND] *= 1 / np.sqrt(np.mean(np.abs(paths[BACKGROUND]) ** 2))
        power = np.abs(paths[:, 1:]) ** 2
        bands = power.reshape(3, _BANDS, -1).mean(axis=2)
        width = int(np.clip(round(1500 / nyquist_hz * _BANDS), 3, _BANDS // 2))
        wide = np.lib.stride_tricks.sliding_window_view(bands, width, axis=1).mean(axis=2)
        paths *= 1 / np.sqrt((wide / wide[BACKGROUND]).max(axis=1, keepdims=True))
        self._paths = paths

    def background_per_hz(self, hz: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the amplitude of a tone with the power of one hertz of background."""
        index = np.minimum(hz / self._hz[1], len(self._hz) - 1).astype(np.intp)
        return np.asarray(np.abs(self._paths[BACKGROUND, index]) * np.sqrt(2 / self._hz[-1]))

    def respond(self, forces: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return what the sensor feels of `forces`, shape (3, count). Ringing carries over."""
        spectrum = (np.fft.rfft(forces, self._size) * self._paths).sum(axis=0)
        felt = np.fft.irfft(spectrum, self._size).astype(np.float32)
        felt[: len(self._tail)] += self._tail
        self._tail = felt[self._count :]
        return felt[: self._count]
