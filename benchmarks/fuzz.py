"""Fuzz what comes from the network: frames (on through scoring), acks and statuses.

pip install atheris
python -m benchmarks.fuzz frame|ack|status -max_total_time=60

Under atheris, memory grows by some 50 kB for each frame, so add -runs=30000 and start again.
"""

import json
import math
import struct
import sys
import tempfile
import warnings
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from bearingwatch import wire
from bearingwatch.ack import Ack, AckStatus
from bearingwatch.agent_status import AgentStatus
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import Register, RegisterEntry
from bearingwatch.simulator import Scenario
from bearingwatch.topics import frame_topic
from bearingwatch.units import Unit
from monitor.series.pipeline import status_fields
from scorer.assessor import Assessor
from scorer.worker.inbox import Message
from scorer.worker.rows import score_message

_HEADER_BYTES = 64
_MOST_FILLED_BYTES = 200_000
_SENSORS = ("known", "other")


@cache
def _scoring() -> tuple[Assessor, Register]:
    kinematics = Kinematics(orders=parse_bearing("6205"))
    return Assessor(), Register([RegisterEntry(sensor="known", kinematics=kinematics)])


def repaired(data: bytes) -> bytes:
    """Repeat or cut the samples to the length that the header announces, and add the checksum."""
    if len(data) > _HEADER_BYTES:
        count, channels, name_bytes, extension_bytes = struct.unpack_from("<IBBH", data, 56)
        first, wanted = (
            _HEADER_BYTES + name_bytes + extension_bytes,
            count * channels * (data[5] + 1),
        )
        if (samples := data[first:]) and wanted <= _MOST_FILLED_BYTES:
            data = data[:first] + (samples * (wanted // len(samples) + 1))[:wanted]
    return data + struct.pack("<I", zlib.crc32(data))


def check_frame(data: bytes) -> None:
    """A payload is refused with a reason that an ack can carry, or gives a row of real numbers."""
    for payload in (data, repaired(data)):
        wire.peek_signal_s(payload)
        wire.dated(payload, 1, Flags.NONE)
        claimed = wire.peek_id(payload)
        topic = frame_topic("agent", _SENSORS[not claimed or claimed[0] != "known"])
        try:
            _, row = score_message(Message(topic, payload), *_scoring())
        except BearingwatchError as error:
            Ack.decode(Ack.rejecting(payload, str(error)).encode())
        else:
            _check_fields(row.fields)


def check_ack(data: bytes) -> None:
    """An ack is refused, or can be written again."""
    try:
        ack = Ack.decode(data)
    except BearingwatchError:
        return
    Ack.decode(ack.encode())
    _check_fields({"time_s": ack.time_s})


def check_status(data: bytes) -> None:
    """A status is refused, or gives fields that InfluxDB takes."""
    with suppress(ValidationError):
        _check_fields(status_fields(data))


def _check_fields(fields: dict) -> None:
    json.dumps(fields, ensure_ascii=False).encode()
    for name, value in fields.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise ArithmeticError(f"{name} is {value}")


def seeds(kind: str) -> list[bytes]:
    """Return sound inputs to start from."""
    if kind == "ack":
        stored = Ack(boot_id=1, sequence=2, status=AckStatus.STORED, time_s=1.8e9)
        return [stored.encode(), Ack.rejecting(b"", "no").encode()]
    if kind == "status":
        status = AgentStatus(state="online", gaps=1, clock_error_s=0.5, troubles={"a": "b"})
        return [status.encode()]
    signal = next(Scenario(sensor="s", fault="outer_race").frames())[0][np.newaxis]
    frames = [
        Frame(
            sensor=sensor,
            boot_id=1,
            sequence=0,
            start_ns=10**18,
            rate_hz=12000.0,
            samples=signal if form is SampleFormat.FLOAT32 else (signal * 1000).astype(np.int32),
            sample_format=form,
            unit=Unit.G,
            rpm=rpm,
        )
        for sensor in _SENSORS
        for form in SampleFormat
        for rpm in (None, 1797.0)
    ]
    # Short ones, so that mutations often hit the header.
    return [wire.encode(frame)[:length] for frame in frames for length in (101, 1669)]


CHECKS = {"frame": check_frame, "ack": check_ack, "status": check_status}


def main() -> None:
    """Run libFuzzer. It leaves a failing input in the working directory."""
    import atheris

    kind, *options = sys.argv[1:]
    warnings.simplefilter("error", RuntimeWarning)
    for name, module in list(sys.modules.items()):
        if name.startswith(("bearingwatch.", "scorer.", "monitor.series.pipeline")):
            for member in vars(module).values():
                if getattr(member, "__module__", None) == name:
                    for each in vars(member).values() if isinstance(member, type) else [member]:
                        if hasattr(function := getattr(each, "__func__", each), "__code__"):
                            atheris.instrument_func(function)
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(kind)):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *options], CHECKS[kind])
        atheris.Fuzz()


if __name__ == "__main__":
    main()
