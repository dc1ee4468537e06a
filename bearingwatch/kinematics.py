"""What turns at a measuring point: the shaft's speed and the bearing's fault orders."""

import math
from dataclasses import dataclass, replace

from bearingwatch.errors import BearingwatchError

MAX_RPM = 120_000.0
MAX_ORDER = 200.0
MAX_IGNORED_ORDER = 10_000.0
FRAME_REVOLUTIONS = 20
MAX_FRAME_SECONDS = 60


@dataclass(frozen=True, kw_only=True, slots=True)
class FaultOrders:
    """A bearing's fault rates as multiples of shaft speed.

    `bsf` is the ball's spin. A ball defect strikes at twice that, once on each race.
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        for name in ("bpfo", "bpfi", "bsf", "ftf"):
            if not 0 < (order := getattr(self, name)) <= MAX_ORDER:
                raise BearingwatchError(
                    f"{name} is {order:g}, but an order is a multiple of shaft speed "
                    f"above 0 and up to {MAX_ORDER:g}"
                )
        if self.ftf >= 1:
            raise BearingwatchError(
                f"ftf is {self.ftf:g}, but a cage turns slower than its shaft: "
                "give orders (multiples of shaft speed), not Hz"
            )
        if self.bpfo >= self.bpfi * 1.001:
            raise BearingwatchError(
                f"bpfo ({self.bpfo:g}) is above bpfi ({self.bpfi:g}): are the two swapped?"
            )

    @property
    def strikes(self) -> tuple[float, float, float]:
        """The orders at which an outer-race, an inner-race and a ball defect strike."""
        return self.bpfo, self.bpfi, 2 * self.bsf

    @classmethod
    def from_geometry(
        cls, *, balls: int, ball_diameter: float, pitch_diameter: float, contact_deg: float = 0.0
    ) -> "FaultOrders":
        """Work out the orders for a fixed outer ring. Both diameters are in the same unit."""
        if balls < 3 or not 0 < ball_diameter < pitch_diameter or not 0 <= contact_deg <= 90:
            raise BearingwatchError(
                "a bearing needs at least 3 rolling elements, a ball diameter below its pitch "
                "diameter and a contact angle from 0 to 90 degrees"
            )
        ratio = ball_diameter / pitch_diameter * math.cos(math.radians(contact_deg))
        return cls(
            bpfo=balls / 2 * (1 - ratio),
            bpfi=balls / 2 * (1 + ratio),
            bsf=pitch_diameter / (2 * ball_diameter) * (1 - ratio**2),
            ftf=(1 - ratio) / 2,
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class Kinematics:
    """What is known of a measuring point. None means unknown.

    Attributes:
        rpm: The stated speed; 0 says that the shaft stands still. It wins over `rpm_range`.
        rpm_range: Lowest and highest speed of a variable-speed machine.
        ignore_orders: Orders that are no bearing's, such as gear mesh and vane pass.
    """

    orders: FaultOrders | None = None
    rpm: float | None = None
    rpm_range: tuple[float, float] | None = None
    ignore_orders: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.rpm is not None and not 0 <= self.rpm <= MAX_RPM:
            raise BearingwatchError(f"a speed is from 0 to {MAX_RPM:g} rpm, not {self.rpm:g}")
        if self.rpm_range and not 0 < self.rpm_range[0] <= self.rpm_range[1] <= MAX_RPM:
            raise BearingwatchError(
                f"a speed range runs upwards, from above 0 to at most {MAX_RPM:g} rpm, "
                f"not from {self.rpm_range[0]:g} to {self.rpm_range[1]:g}"
            )
        for order in self.ignore_orders:
            if not 0 < order <= MAX_IGNORED_ORDER:
                raise BearingwatchError(
                    f"an order to ignore is above 0 and up to {MAX_IGNORED_ORDER:g}, not {order:g}"
                )

    def filled_from(self, other: "Kinematics") -> "Kinematics":
        """Take the bearing, the speed and the orders to ignore from `other` where unknown here."""
        speed = self if self.rpm is not None or self.rpm_range else other
        return replace(
            speed,
            orders=self.orders or other.orders,
            ignore_orders=self.ignore_orders or other.ignore_orders,
        )

    @property
    def frame_seconds(self) -> float:
        """One second, or about 20 revolutions where one second holds fewer than 8."""
        rpm = self.rpm or (self.rpm_range[0] if self.rpm_range else None)
        if rpm is None or rpm >= 8 * 60:
            return 1.0
        return float(min(math.ceil(FRAME_REVOLUTIONS * 60 / rpm), MAX_FRAME_SECONDS))
