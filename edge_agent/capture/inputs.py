"""What devices and pipes have in common: bytes that come in time, and what they stand for."""

import os
import selectors
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bearingwatch.digiducer import Calibration
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import SampleFormat
from bearingwatch.sensor_settings import SensorSettings
from edge_agent.clock import now_s

BLOCK_S = 0.1
STALL_S = 2.0


class Encoding(NamedTuple):
    """A sample's bytes as they come, how it travels, and its value at full scale."""

    width: int
    sample_format: SampleFormat
    full_scale: float


ENCODINGS = {
    "s16le": Encoding(2, SampleFormat.INT16, 2**15),
    "s24le": Encoding(3, SampleFormat.INT24, 2**23),
    "s32le": Encoding(4, SampleFormat.FLOAT32, 2**31),
    "f32le": Encoding(4, SampleFormat.FLOAT32, 1.0),
    "s24in32": Encoding(4, SampleFormat.INT24, 2**23),
}


class Block(NamedTuple):
    """Unbroken samples, shape (channels, count). `after_loss` says that some are missing before."""

    samples: NDArray[Any]
    after_loss: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class Input:
    """An open device or pipe. `blocks` yields None for a stall that it may come back from."""

    description: str
    encoding: Encoding
    blocks: Iterator[Block | None]
    calibration: Calibration | None = None


class StoppedError(Exception):
    """Capture was stopped while an input was being waited for."""


def channel_count(sensors: Sequence[SensorSettings]) -> int:
    """Return how many channels the sensors' common input has."""
    return max(each.input_channels or max(each.channels) + 1 for each in sensors)


def decode(raw: bytes, encoding: str, channels: int) -> NDArray[Any]:
    """Return interleaved samples in the shape (channels, count)."""
    values: NDArray[Any]
    match encoding:
        case "s16le":
            values = np.frombuffer(raw, "<i2")
        case "s24le":
            values = np.ndarray((len(raw) // 3,), "<i4", b"\0" + raw, 0, (3,)) >> 8
        case "s24in32":
            values = np.frombuffer(raw, "<i4") >> 8
        case "s32le":
            values = np.frombuffer(raw, "<i4").astype(np.float32)
        case _:
            values = np.frombuffer(raw, "<f4")
    return values.reshape(-1, channels).T


class ByteReader:
    """Reads a descriptor without ever waiting long. Bytes of an unfinished read are kept."""

    def __init__(self, descriptor: int, stop: threading.Event) -> None:
        self._descriptor = descriptor
        self._stop = stop
        self._held = bytearray()
        self._selector = selectors.PollSelector()
        self._selector.register(descriptor, selectors.EVENT_READ)

    def read(self, size: int, timeout_s: float = STALL_S, *, unit: int = 0) -> bytes | None:
        """Return `size` bytes; None after a silence. Raise `EOFError` at the end.

        With a `unit`, the last bytes before the end are returned too, in whole units.
        """
        deadline_s = now_s() + timeout_s
        while len(self._held) < size:
            if self._stop.is_set():
                raise StoppedError
            if not self._selector.select(2 * BLOCK_S):
                if now_s() > deadline_s:
                    return None
            elif chunk := self._read_some(size - len(self._held)):
                self._held += chunk
                deadline_s = now_s() + timeout_s
            elif not unit or not (size := len(self._held) // unit * unit):
                raise EOFError
        whole, self._held = bytes(self._held[:size]), self._held[size:]
        return whole

    def forget(self, unit: int) -> None:
        """Drop the whole units that are held, and keep the rest, so that bytes stay in step."""
        del self._held[: len(self._held) // unit * unit]

    def _read_some(self, size: int) -> bytes:
        try:
            return os.read(self._descriptor, size)
        except OSError as error:
            raise BearingwatchError(f"cannot read the input: {error.strerror}") from error
