"""A frame on its way to a scorer."""

from typing import NamedTuple


class FrameId(NamedTuple):
    """What names a frame."""

    sensor: str
    boot_id: int
    sequence: int


class Parcel(NamedTuple):
    """An encoded frame, and when its last sample was taken, on `clock.now_s`'s scale."""

    id: FrameId
    payload: bytes
    captured_s: float
