"""Units of acceleration."""

from enum import StrEnum

STANDARD_GRAVITY_M_S2 = 9.80665


class Unit(StrEnum):
    """What a signal's values mean. Fault probabilities do not depend on it; levels do."""

    UNKNOWN = "unknown"
    G = "g"
    M_S2 = "m/s2"

    @property
    def in_g(self) -> float | None:
        """One of this unit, in g; None where the signal is not calibrated."""
        return {Unit.G: 1.0, Unit.M_S2: 1.0 / STANDARD_GRAVITY_M_S2}.get(self)
