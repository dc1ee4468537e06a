"""A frame as bytes. docs/wire-format.md describes every one of them."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.kinematics import MAX_FRAME_SECONDS, MAX_RPM
from bearingwatch.topics import check_name
from bearingwatch.units import Unit

MAGIC = b"BWFR"
VERSION = 1
MAX_FRAME_BYTES = 16 * 1024 * 1024
MAX_CHANNELS = 8
MAX_SECONDS = 2 * MAX_FRAME_SECONDS
MIN_RATE_HZ = 100.0
MAX_RATE_HZ = 1_000_000.0
MAX_START_NS = 2**63 - 2  # InfluxDB's last time

# Every version keeps the magic, the ids and the name where they are, so that any scorer
# can name a frame that it cannot read.
_HEADER = struct.Struct("<4sBBBBqqqdddIBBH")
_CHECKSUM = struct.Struct("<I")
_START = struct.Struct("<q")
_FLAGS_AT, _START_AT = 7, 24
_NO_RPM = -1.0
_UNITS = (Unit.UNKNOWN, Unit.G, Unit.M_S2)
_SAMPLE_BYTES = {SampleFormat.INT16: 2, SampleFormat.INT24: 3, SampleFormat.FLOAT32: 4}
_SMALLEST_SCALE = float(np.finfo(np.float32).tiny)
_LARGEST_VALUE = 3.4e38  # just under float32's, which leaves room for rounding


class FrameError(BearingwatchError):
    """A frame that cannot travel or be stored. The message is the reason."""


def encode(frame: Frame) -> bytes:
    """Return the frame's payload. Whatever `decode` would refuse is refused here."""
    if frame.samples.ndim != 2:
        raise FrameError(f"samples have the shape (channels, count), not {frame.samples.shape}")
    channels, count = frame.samples.shape
    _check_size(channels * count * _SAMPLE_BYTES[frame.sample_format])
    _check_shape(channels, count, frame.rate_hz)
    _check_values(frame)
    name = frame.sensor.encode()
    try:
        header = _HEADER.pack(
            *(MAGIC, VERSION, frame.sample_format, _UNITS.index(frame.unit), frame.flags),
            *(frame.boot_id, frame.sequence, frame.start_ns, frame.rate_hz, frame.scale),
            *(_NO_RPM if frame.rpm is None else frame.rpm, count, channels, len(name), 0),
        )
    except struct.error as error:
        raise FrameError(f"the boot id, sequence or flags do not fit: {error}") from error
    body = header + name + _pack_samples(frame.samples, frame.sample_format)
    _check_size(len(body) + _CHECKSUM.size)
    return body + _CHECKSUM.pack(zlib.crc32(body))


def decode(payload: bytes) -> Frame:
    """Read a payload, or raise `FrameError`. The samples may be a read-only view of it."""
    _check_envelope(payload)
    fields = _HEADER.unpack_from(payload)
    format_code, unit_code, flags, boot_id, sequence, start_ns, rate_hz, scale = fields[2:10]
    rpm, count, channels, name_bytes, extension_bytes = fields[10:]
    if format_code not in _SAMPLE_BYTES:
        raise FrameError(f"unknown sample format {format_code}")
    if unit_code >= len(_UNITS):
        raise FrameError(f"unknown unit {unit_code}")
    _check_shape(channels, count, rate_hz)
    offset = _HEADER.size + name_bytes + extension_bytes
    expected = offset + channels * count * _SAMPLE_BYTES[format_code] + _CHECKSUM.size
    if len(payload) != expected:
        raise FrameError(f"the header announces {expected} bytes, but there are {len(payload)}")
    sample_format = SampleFormat(format_code)
    samples = _unpack_samples(payload, offset, channels * count, sample_format)
    frame = Frame(
        sensor=_name(payload, name_bytes),
        boot_id=boot_id,
        sequence=sequence,
        start_ns=start_ns,
        rate_hz=rate_hz,
        samples=np.require(samples.reshape(count, channels).T, requirements=["C", "A"]),
        sample_format=sample_format,
        scale=scale,
        unit=_UNITS[unit_code],
        rpm=None if rpm == _NO_RPM else rpm,
        flags=Flags(flags),
    )
    _check_values(frame)
    return frame


def peek_id(payload: bytes) -> tuple[str, int, int] | None:
    """Return the (sensor, boot id, sequence) that a payload claims, checking nothing else."""
    if len(payload) < _HEADER.size or not payload.startswith(MAGIC):
        return None
    fields = _HEADER.unpack_from(payload)
    if len(payload) < _HEADER.size + fields[13]:
        return None
    return _name(payload, fields[13]), fields[5], fields[6]


def peek_signal_s(payload: bytes) -> float:
    """Return the seconds that a payload claims to hold, over all channels; 0 if it claims none."""
    if len(payload) < _HEADER.size:
        return 0.0
    rate_hz, _, _, count, channels = _HEADER.unpack_from(payload)[8:13]
    return float(count * channels / rate_hz) if rate_hz >= MIN_RATE_HZ else 0.0


def is_undated(payload: bytes) -> bool:
    """Say whether a payload carries `Flags.UNDATED`."""
    return len(payload) > _HEADER.size and bool(payload[_FLAGS_AT] & Flags.UNDATED)


def dated(payload: bytes, offset_ns: int, flags: Flags) -> bytes:
    """Move an undated payload in time and add `flags`. A damaged one is left to be rejected."""
    try:
        _check_envelope(payload)
    except FrameError:
        return payload
    body = bytearray(payload[: -_CHECKSUM.size])
    body[_FLAGS_AT] = body[_FLAGS_AT] & ~Flags.UNDATED.value | flags
    (start_ns,) = _START.unpack_from(body, _START_AT)
    _START.pack_into(body, _START_AT, min(max(start_ns + offset_ns, 0), MAX_START_NS))
    return bytes(body) + _CHECKSUM.pack(zlib.crc32(body))


def _name(payload: bytes, length: int) -> str:
    return payload[_HEADER.size : _HEADER.size + length].decode(errors="replace")


def _check_size(size: int) -> None:
    if size > MAX_FRAME_BYTES:
        raise FrameError(f"oversized frame: {size} bytes, and the limit is {MAX_FRAME_BYTES}")


def _check_envelope(payload: bytes) -> None:
    _check_size(len(payload))
    if len(payload) < _HEADER.size + _CHECKSUM.size:
        raise FrameError(f"{len(payload)} bytes are too short for a frame")
    if not payload.startswith(MAGIC):
        raise FrameError(f"not a frame: it does not start with {MAGIC.decode()}")
    if payload[4] != VERSION:
        raise FrameError(f"frame format version {payload[4]}, but this release reads {VERSION}")
    end = len(payload) - _CHECKSUM.size
    if (zlib.crc32(memoryview(payload)[:end]),) != _CHECKSUM.unpack_from(payload, end):
        raise FrameError("wrong checksum: the frame is damaged or cut short")


def _check_shape(channels: int, count: int, rate_hz: float) -> None:
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise FrameError(
            f"a sample rate is from {MIN_RATE_HZ:.0f} to {MAX_RATE_HZ:.0f} Hz, not {rate_hz:g}"
        )
    if not 1 <= channels <= MAX_CHANNELS:
        raise FrameError(f"a frame has 1 to {MAX_CHANNELS} channels, not {channels}")
    if not 1 <= count <= MAX_SECONDS * rate_hz:
        raise FrameError(f"a frame holds from one sample to {MAX_SECONDS} s, not {count} samples")


def _check_values(frame: Frame) -> None:
    try:
        check_name(frame.sensor)
    except BearingwatchError as error:
        raise FrameError(str(error)) from error
    if not 0 <= frame.start_ns <= MAX_START_NS:
        raise FrameError(f"the start time {frame.start_ns} ns is not between 1970 and 2262")
    if frame.rpm is not None and not 0 <= frame.rpm <= MAX_RPM:
        raise FrameError(f"a speed is from 0 to {MAX_RPM:g} rpm, not {frame.rpm:g}")
    if not _SMALLEST_SCALE <= frame.scale <= _LARGEST_VALUE:
        raise FrameError(f"a scale is a positive number that float32 holds, not {frame.scale:g}")
    peak = max(float(frame.samples.max()), -float(frame.samples.min()))
    if not np.isfinite(peak):
        raise FrameError("non-finite samples (NaN or infinity)")
    if peak * frame.scale > _LARGEST_VALUE:
        raise FrameError(f"a sample of {peak:g} times the scale {frame.scale:g} overflows float32")


def _pack_samples(samples: NDArray[Any], sample_format: SampleFormat) -> bytes:
    if sample_format is SampleFormat.FLOAT32:
        if samples.dtype != np.float32 and float(np.abs(samples).max()) > _LARGEST_VALUE:
            raise FrameError("a sample overflows float32")
        return samples.T.astype("<f4", copy=False).tobytes()
    width = _SAMPLE_BYTES[sample_format]
    limit = 1 << (8 * width - 1)
    if samples.dtype.kind not in "iu" or int(samples.min()) < -limit or int(samples.max()) >= limit:
        raise FrameError(f"the samples are not whole numbers of {8 * width} bits")
    if sample_format is SampleFormat.INT16:
        return samples.T.astype("<i2", copy=False).tobytes()
    words = np.ascontiguousarray(samples.T, dtype="<i4")
    return words.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()


def _unpack_samples(
    payload: bytes, offset: int, total: int, sample_format: SampleFormat
) -> NDArray[Any]:
    if sample_format is SampleFormat.INT24:
        # Read each sample with the byte before it; the shift drops that byte and keeps the sign.
        words = np.ndarray((total,), "<i4", payload, offset - 1, (3,))
        return np.asarray(words >> 8)
    dtype = "<i2" if sample_format is SampleFormat.INT16 else "<f4"
    return np.frombuffer(payload, dtype, total, offset)
