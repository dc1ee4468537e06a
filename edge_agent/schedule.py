"""Frames with the moments at which they are due, as every source yields them."""

import heapq
import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bearingwatch.frame import Frame


class Due(NamedTuple):
    """A frame, and the time of `clock.now_s` at which its last sample exists."""

    at_s: float
    frame: Frame


class Trouble(NamedTuple):
    """What is wrong with a sensor, in words for the user. A blank text says that it is over."""

    sensor: str
    text: str


def interleave(streams: Iterable[Iterator[Due]]) -> Iterator[Due]:
    """Merge several sensors' frames in the order in which they are due."""
    # Without the sequence, sensors that are all overdue would not take turns.
    return heapq.merge(*streams, key=lambda due: (due.at_s, due.frame.sequence))


def new_boot_id() -> int:
    """Name a run. 53 bits survive every JSON reader."""
    return secrets.randbits(53)


def to_ns(seconds: float) -> int:
    """Return whole nanoseconds."""
    return round(seconds * 1e9)
