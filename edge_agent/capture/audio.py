"""An audio device, read through a child process that holds PortAudio."""

import json
import logging
import math
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, cast

from bearingwatch.errors import BearingwatchError
from bearingwatch.sensor_settings import SensorSettings
from edge_agent.capture.devices import Device, choose
from edge_agent.capture.inputs import (
    BLOCK_S,
    ENCODINGS,
    STALL_S,
    Block,
    ByteReader,
    Input,
    channel_count,
    decode,
)

LISTING_S = 20.0
OPENING_S = 5.0
_SCRIPT = Path(__file__).with_name("portaudio_child.py")
_PIPE_BYTES = 2**19
# Listing opens every free device for a moment, which would hide it from another child.
_ONE_AT_A_TIME = threading.Lock()

log = logging.getLogger(__name__)


class _Child:
    def __init__(self, stack: ExitStack, stop: threading.Event) -> None:
        self._errors = stack.enter_context(TemporaryFile())  # noqa: SIM115
        process = subprocess.Popen(  # noqa: S603
            [sys.executable, "-P", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
            pipesize=_PIPE_BYTES,
            process_group=0,  # Ctrl-C is for the agent
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        self._requests = cast("IO[bytes]", process.stdin)
        self._reader = ByteReader(cast("IO[bytes]", process.stdout).fileno(), stop)

    def devices(self) -> list[Device]:
        line = bytearray()
        while not line.endswith(b"\n"):
            line += self._read(1, LISTING_S, "cannot list the audio inputs")
        return [Device(**each) for each in json.loads(line)]

    def blocks(self, device: Device, rate_hz: float, channels: int, name: str) -> Iterator[Block]:
        length, width = math.ceil(BLOCK_S * rate_hz), ENCODINGS[name].width
        request = {"device": device.index, "samplerate": rate_hz, "channels": channels}
        request |= {"blocksize": length, "dtype": f"int{8 * width}"}  # type: ignore[dict-item]
        with suppress(BrokenPipeError):  # the read says why it has gone
            self._requests.write(json.dumps(request).encode() + b"\n")
        timeout_s, failure = OPENING_S, f"cannot read {device.name!r} at {rate_hz:g} Hz"
        while True:
            raw = self._read(1 + length * channels * width, timeout_s, failure)
            yield Block(decode(raw[1:], name, channels), after_loss=bool(raw[0]))
            timeout_s, failure = STALL_S, f"lost {device.name!r}; check its cable"

    def _read(self, size: int, timeout_s: float, failure: str) -> bytes:
        try:
            raw = self._reader.read(size, timeout_s)
        except EOFError:
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").splitlines() or ["PortAudio ended"]
            raise BearingwatchError(f"{failure} ({said[-1]})") from None
        if raw is None:
            raise BearingwatchError(f"{failure} (nothing came for {timeout_s:g} s)")
        return raw


def list_devices() -> list[Device]:
    """Return the inputs that are plugged in and free now."""
    with ExitStack() as stack, _ONE_AT_A_TIME:
        return _Child(stack, threading.Event()).devices()


@contextmanager
def open_device(sensors: Sequence[SensorSettings], stop: threading.Event) -> Iterator[Input]:
    """Open the device that the sensors share. Its blocks raise when it fails or stalls."""
    first = sensors[0]
    encoding = "s16le" if first.bits == 16 else "s24in32"
    with ExitStack() as stack:
        with _ONE_AT_A_TIME:
            child = _Child(stack, stop)
            device = choose(child.devices(), first.device, first.rate_hz)
            channels = _channels_to_open(device, sensors)
            blocks = child.blocks(device, first.rate_hz, channels, encoding)
            earliest = next(blocks)
        if device.is_plugin:
            log.warning("%r is an ALSA plugin: make sure that it does not resample", device.name)
        yield Input(
            description=f"{device.describe()}, {first.bits} bit at {first.rate_hz:g} Hz",
            encoding=ENCODINGS[encoding],
            blocks=chain([earliest], blocks),
            calibration=device.calibration,
        )


def _channels_to_open(device: Device, sensors: Sequence[SensorSettings]) -> int:
    calibration, wanted = device.calibration, channel_count(sensors)
    if wanted > (present := 2 if calibration else device.channels):
        raise BearingwatchError(f"{device.name!r} has {present} channels, counted from 0")
    if calibration and calibration.is_accelerometer and sum(len(s.channels) for s in sensors) > 1:
        raise BearingwatchError(
            "a Digiducer's two channels are one signal at two gains: take channel 0 or 1"
        )
    return 2 if calibration else wanted
