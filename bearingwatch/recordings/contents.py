"""What a format's reader finds in a file, before any channel is chosen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bearingwatch.kinematics import Kinematics
from bearingwatch.units import Unit

RATE_TOLERANCE = 0.01

Samples = NDArray[np.float32]
BlockReader = Callable[[Sequence[int], int], Iterator[Samples]]


@dataclass(frozen=True, kw_only=True, slots=True)
class Channel:
    """One signal, and what the file says of it. None means that the file does not say.

    Attributes:
        flaw: Why it cannot be scored, such as a gap in time; empty where it can.
        quantity: What it is, such as "a force"; empty where it may be acceleration.
    """

    name: str
    sample_count: int
    rate_hz: float | None = None
    unit: Unit = Unit.UNKNOWN
    rpm: float | None = None
    flaw: str = ""
    quantity: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Contents:
    """A file's signals. Time and speed columns are not among them.

    Attributes:
        read_blocks: Given channel indices and a length, yields arrays (channels, length) from
            the file's start. The last may be shorter.
        find_holes: Given a channel index, names its missing samples; empty where it has none.
        passed_over: Why each other array or column is no signal.
        warnings: What is wrong with the file although it can be scored.
        kinematics: The bearing and speed that one of our own recordings states.
        frame_seconds: Known where the file holds one sensor's frames, with all their channels.
        frame_rpms: The measured speed of each of those frames, where the file holds it.
        own_channel: The one to take, where the channels are one signal at several gains.
    """

    channels: Sequence[Channel]
    read_blocks: BlockReader
    find_holes: Callable[[int], str] = lambda _: ""
    passed_over: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    frame_seconds: float | None = None
    frame_rpms: tuple[float, ...] = ()
    own_channel: int | None = None
    kinematics: Kinematics = field(default_factory=Kinematics)
