"""What a bearing's levels are when it is sound: learned for each speed band, and then frozen."""

import math
from dataclasses import dataclass, field

from monitor.decision.reading import Reading

_BAND = math.log(1.06)
_MOST_BANDS = 48
_FEWEST_FRAMES = 100


@dataclass(slots=True)
class Spread:
    """A running mean and variance (Welford's)."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        """Take in one more value."""
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)

    @property
    def deviation(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.squares / self.count)


@dataclass(slots=True)
class Band:
    """The baseline within 6% of one speed. `rpm` is None for frames with no sure speed."""

    setup: str
    rpm: float | None
    began_ns: int
    frames: int = 0
    running_s: float = 0.0
    complete: bool = False
    levels_db: dict[str, Spread] = field(default_factory=dict)

    def learn(self, reading: Reading, running_s: float, learning_s: float) -> None:
        """Take in a sound frame. Once complete it is frozen, so slow wear is not absorbed."""
        for name, level_db in reading.levels_db.items():
            self.levels_db.setdefault(name, Spread()).add(level_db)
        self.frames += 1
        self.running_s += running_s
        # A short `learning_s` is a wish for a quick baseline, so it also lowers the frames needed.
        enough_frames = self.frames >= min(_FEWEST_FRAMES, max(learning_s, 5))
        self.complete = enough_frames and self.running_s >= learning_s

    def rise_db(self, reading: Reading, name: str) -> float | None:
        """Return how far a level stands above its mean; None where either is unknown."""
        if name in reading.levels_db and name in self.levels_db:
            return reading.levels_db[name] - self.levels_db[name].mean
        return None


def nearest_band(bands: list[Band], reading: Reading) -> Band | None:
    """Return the band that a frame falls in, if there is one."""

    def distance(band: Band) -> float:
        if band.setup != reading.setup or bool(band.rpm) != bool(reading.rpm):
            return math.inf
        return abs(math.log(band.rpm / reading.rpm)) if band.rpm and reading.rpm else 0.0

    nearest = min(bands, key=distance, default=None)
    return nearest if nearest and distance(nearest) <= _BAND else None


def band_for(bands: list[Band], reading: Reading) -> Band:
    """Return the nearest band, or add a new one."""
    if band := nearest_band(bands, reading):
        return band
    if len(bands) >= _MOST_BANDS:
        bands.remove(min(bands, key=lambda band: (band.complete, band.frames)))
    bands.append(Band(reading.setup, reading.rpm, reading.time_ns))
    return bands[-1]
