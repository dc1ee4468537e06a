"""Where each fault's lines would stand, in orders of shaft speed."""

from typing import NamedTuple

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE
from bearingwatch.kinematics import FaultOrders
from scorer.report.chart import Mark
from scorer.report.views import strike_orders

SHAFT = "shaft"
_HARMONICS = 6


class Family(NamedTuple):
    """The harmonics of one order. `spacing` is that of their sidebands, or 0."""

    name: str
    symbol: str
    order: float
    spacing: float = 0.0

    def harmonics(self, scale: float = 1.0, count: int = _HARMONICS) -> list[Mark]:
        """Return its lines, times `scale`. The first has its symbol, the others their number."""
        return [
            Mark(n * self.order * scale, f"family {self.name}", str(n) if n > 1 else self.symbol)
            for n in range(1, count + 1)
        ]

    def sidebands(self) -> list[Mark]:
        """Return two to each side of each harmonic."""
        return [
            Mark(harmonic.at + side * self.spacing, f"family sideband {self.name}")
            for harmonic in self.harmonics()
            for side in (-2, -1, 1, 2)
            if self.spacing
        ]


def families_of(orders: FaultOrders | None, found: dict[str, float] | None = None) -> list[Family]:
    """Return the faults' families, where the bearing is known, and the shaft's.

    An inner race's defect passes through the load once a turn of the shaft, and a ball's once a
    turn of the cage. A fault in `found` stands at that order: slip moves it a percent or two.
    """
    shaft = Family(SHAFT, "1X", 1.0)
    if orders is None:
        return [shaft]
    strikes = strike_orders(orders) | (found or {})
    return [
        Family(OUTER_RACE, "BPFO", strikes[OUTER_RACE]),
        Family(INNER_RACE, "BPFI", strikes[INNER_RACE], 1.0),
        Family(BALL, "2 BSF", strikes[BALL], orders.ftf),
        shaft,
    ]
