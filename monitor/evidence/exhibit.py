"""A recording that is kept as evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bearingwatch.units import Unit
from monitor.status import Key

Kind = Literal["baseline", "snapshot", "alarm"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Exhibit:
    """An unbroken run of one sensor's frames.

    Attributes:
        path: A recording that `open_recording` opens with no options. It goes when room is needed.
        rpm: The frames' speed, or else the register's; None where neither states one.
    """

    key: Key
    kind: Kind
    start_ns: int
    seconds: float
    path: Path
    rate_hz: float
    unit: Unit
    rpm: float | None
