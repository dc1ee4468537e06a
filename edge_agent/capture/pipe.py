"""Raw samples from a named pipe or standard input, for any hardware that a program can read."""

import fcntl
import math
import os
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.sensor_settings import STANDARD_INPUT, SensorSettings
from edge_agent.capture.inputs import (
    BLOCK_S,
    ENCODINGS,
    Block,
    ByteReader,
    Input,
    channel_count,
    decode,
)


def is_standard_input(sensor: SensorSettings) -> bool:
    """Say whether a sensor reads standard input, which cannot be opened again once it ends."""
    return sensor.pipe == Path(STANDARD_INPUT)


@contextmanager
def open_pipe(sensors: Sequence[SensorSettings], stop: threading.Event) -> Iterator[Input]:
    """Open the pipe that the sensors share. Its blocks end when its writer closes it."""
    first, channels = sensors[0], channel_count(sensors)
    path, encoding = Path(first.input), str(first.format)
    with ExitStack() as stack:
        if is_standard_input(first):
            descriptor, place = 0, "standard input"
        else:
            with reading(path):
                if not stat.S_ISFIFO(path.stat().st_mode):
                    raise BearingwatchError(f"{path} is not a named pipe: make one with mkfifo")
                descriptor, place = os.open(path, os.O_RDONLY | os.O_NONBLOCK), f"the pipe {path}"
            stack.callback(os.close, descriptor)
            try:  # a second reader would take samples out of the first one's frames
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BearingwatchError(f"{path} is in use: stop the agent that reads it") from None
        yield Input(
            description=f"{place}, {channels} x {encoding} at {first.rate_hz:g} Hz",
            encoding=ENCODINGS[encoding],
            blocks=_blocks(ByteReader(descriptor, stop), encoding, channels, first.rate_hz),
        )


def _blocks(
    reader: ByteReader, encoding: str, channels: int, rate_hz: float
) -> Iterator[Block | None]:
    unit = ENCODINGS[encoding].width * channels
    with suppress(EOFError):
        while True:
            if raw := reader.read(math.ceil(BLOCK_S * rate_hz) * unit, unit=unit):
                yield Block(decode(raw, encoding, channels))
            else:
                reader.forget(unit)
                yield None
