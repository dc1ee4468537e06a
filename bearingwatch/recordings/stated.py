"""What a WAV header has no field for. Our own recordings state it as JSON in their comment."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.units import Unit

VERSION = 1
_MARK = "bearingwatch"


@dataclass(frozen=True, kw_only=True, slots=True)
class Stated:
    """How the frames were sent.

    Attributes:
        rate_hz: Exact, where the header holds only a whole number.
        kinematics: As they were then: the register changes when another bearing is fitted.
        frame_length: Samples in each frame, so that they are scored as they were live.
    """

    rate_hz: float
    unit: Unit
    kinematics: Kinematics
    frame_length: int

    def as_comment(self) -> str:
        """Return the text that `stated_in` reads."""
        return json.dumps({_MARK: VERSION, **asdict(self)})


def stated_in(comment: str, path: Path) -> Stated | None:
    """Read a file's comment; None where it is someone else's."""
    if not comment.startswith(f'{{"{_MARK}":'):
        return None
    try:
        fields = json.loads(comment)
        if fields[_MARK] > VERSION:
            raise BearingwatchError(f"{path} was written by a newer bearingwatch. Upgrade")
        stated = Stated(
            rate_hz=float(fields["rate_hz"]),
            unit=Unit(fields["unit"]),
            kinematics=_kinematics(fields["kinematics"]),
            frame_length=int(fields["frame_length"]),
        )
    except (ValueError, TypeError, KeyError, OverflowError):
        stated = None
    if not stated or stated.frame_length < 1 or not 0 < stated.rate_hz < math.inf:
        raise BearingwatchError(f"{path}: the description in its comment is damaged")
    return stated


def _kinematics(fields: dict[str, Any]) -> Kinematics:
    orders, speeds = fields["orders"], fields["rpm_range"]
    return Kinematics(
        orders=FaultOrders(**orders) if orders else None,
        rpm=fields["rpm"],
        rpm_range=tuple(speeds) if speeds else None,
        ignore_orders=tuple(fields["ignore_orders"]),
    )
