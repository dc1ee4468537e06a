"""Which sensors can be listened to within so many bytes a second. It reads no clock."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

EVERY_SENSOR = "+"
LEAST_FRAME_BYTES = 30_000  # a smaller frame costs about as much time
_UNHEARD_BYTES_S = 100_000.0  # 25 kHz in floats
_MEMORY_S = 10.0
_SAVED_S, _OWED_S = 180.0, 30.0  # the most credit and debt, in seconds of the budget
_SETTLE_S = 3.0  # the time in which either may be used up
_FRAMES_PER_TURN = 20


@dataclass(slots=True)
class _Meter:
    """Bytes over the time listened, so a sensor that seldom sends is soon next to free."""

    size: float = _UNHEARD_BYTES_S
    seconds: float = 1.0
    frames: int = 0


class Budget:
    """What is not spent is saved for a while, so that a short, fast replay is heard whole."""

    def __init__(self, bytes_per_s: float) -> None:
        self._bytes_per_s = bytes_per_s
        self._credit = _SAVED_S * bytes_per_s
        self._meters: dict[str, _Meter] = {}
        self._total_bytes_s = 0.0
        self._chosen: set[str] = set()

    def spend(
        self, heard: Mapping[str, Sequence[int]], sending: Collection[str], seconds: float
    ) -> None:
        """Count the sizes heard from each sensor since the last choice, `seconds` ago.

        Only the silence of one that is `sending` counts: a whole plant can return in an instant.
        """
        total = sum(map(sum, heard.values()))
        credit = self._credit + self._bytes_per_s * seconds - total
        self._credit = max(min(credit, _SAVED_S * self._bytes_per_s), -_OWED_S * self._bytes_per_s)
        self._total_bytes_s = total / max(seconds, 1.0)
        fading = math.exp(-seconds / _MEMORY_S)
        listened = sending if EVERY_SENSOR in self._chosen else self._chosen
        for sensor in listened:
            if sensor in sending:
                meter, sizes = self._meters.setdefault(sensor, _Meter()), heard.get(sensor, ())
                meter.size = meter.size * fading + sum(sizes)
                meter.seconds = meter.seconds * fading + seconds
                meter.frames += len(sizes)

    def choose(self, wanted: Iterable[str], sending: Collection[str], silent: int) -> set[str]:
        """Return the `wanted` that fit, first ones first, or `EVERY_SENSOR` if the plant fits."""
        allowed = self._bytes_per_s + self._credit / _SETTLE_S
        plant = sum(map(self._cost, sending)) + silent * _UNHEARD_BYTES_S
        if EVERY_SENSOR in self._chosen:
            is_whole = max(plant, self._total_bytes_s) <= allowed
        else:
            is_whole = plant <= self._bytes_per_s and self._credit > _OWED_S * self._bytes_per_s
        self._chosen = {EVERY_SENSOR} if is_whole else set()
        # Savings go to one sensor that exceeds the budget alone, and else the rate is steady.
        left = min(allowed, self._bytes_per_s)
        for sensor in () if is_whole else dict.fromkeys(wanted):
            cost = self._cost(sensor)
            if cost <= left or (not self._chosen and self._credit > 0):
                self._chosen.add(sensor)
                left -= cost
        return set(self._chosen)

    def turns(self, sensor: str) -> int:
        """Say how much it has been heard, so that none keeps the others waiting."""
        meter = self._meters.get(sensor)
        return meter.frames // _FRAMES_PER_TURN if meter else 0

    def _cost(self, sensor: str) -> float:
        meter = self._meters.get(sensor)
        return meter.size / meter.seconds if meter else _UNHEARD_BYTES_S
