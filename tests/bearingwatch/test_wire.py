import re
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.units import Unit
from bearingwatch.wire import MAX_FRAME_BYTES, MAX_START_NS, FrameError, decode, encode, peek_id

EXAMPLE = Frame(
    sensor="pump",
    boot_id=7,
    sequence=42,
    start_ns=1_700_000_000_000_000_000,
    rate_hz=12000.0,
    samples=np.array([[1, -2, 300], [4, 5, -6]], np.int16),
    sample_format=SampleFormat.INT16,
    scale=0.5,
    unit=Unit.G,
    rpm=1800.0,
    flags=Flags.REPLAY,
)
FLOATS = replace(EXAMPLE, samples=np.ones((1, 4), np.float32), sample_format=SampleFormat.FLOAT32)
FIELDS = [name for name in Frame.__slots__ if name != "samples"]
INT64 = st.integers(-(2**63), 2**63 - 1)
SAMPLES = {
    SampleFormat.INT16: (np.int16, st.integers(-(2**15), 2**15 - 1)),
    SampleFormat.INT24: (np.int32, st.integers(-(2**23), 2**23 - 1)),
    SampleFormat.FLOAT32: (np.float32, st.floats(-(2.0**60), 2.0**60, width=32)),
}
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@st.composite
def frames(draw):
    sample_format = draw(st.sampled_from(SampleFormat))
    dtype, elements = SAMPLES[sample_format]
    shape = draw(st.tuples(st.integers(1, 8), st.integers(1, 9)))
    return Frame(
        sensor=draw(st.sampled_from(["a", "Pumpe Süd 1", "泵-2.de"])),
        boot_id=draw(INT64),
        sequence=draw(INT64),
        start_ns=draw(st.integers(0, MAX_START_NS)),
        rate_hz=draw(st.floats(100, 1e6)),
        samples=draw(arrays(dtype, shape, elements=elements)),
        sample_format=sample_format,
        scale=draw(st.floats(1e-9, 1e9)),
        unit=draw(st.sampled_from(Unit)),
        rpm=draw(st.none() | st.floats(0, 120_000)),
        flags=Flags(draw(st.integers(0, 255))),
    )


def sealed(body):
    return bytes(body) + struct.pack("<I", zlib.crc32(body))


def patched(offset, layout, value):
    body = bytearray(encode(FLOATS)[:-4])
    struct.pack_into(layout, body, offset, value)
    return sealed(body)


@seeded
@given(frames())
def test_a_frame_survives_the_wire(frame):
    back = decode(encode(frame))
    assert [getattr(back, name) for name in FIELDS] == [getattr(frame, name) for name in FIELDS]
    np.testing.assert_array_equal(back.samples, frame.samples, strict=True)


@seeded
@given(frames(), st.integers(0, 10_000), st.binary(min_size=1, max_size=8))
def test_any_bytes_give_a_finite_frame_or_a_reason(frame, where, junk):
    body = bytearray(encode(frame)[:-4])
    where %= len(body)
    body[where : where + len(junk)] = junk
    try:
        signal = decode(sealed(body)).signal()
    except FrameError:
        return
    assert np.isfinite(signal).all()


def test_the_documented_example_is_exact():
    page = (Path(__file__).parents[2] / "docs" / "wire-format.md").read_text()
    dump = re.search(r"```hex\n(.*?)```", page, re.DOTALL)[1]
    assert bytes.fromhex(re.sub("#.*", "", dump)) == encode(EXAMPLE)


def test_every_flipped_bit_and_every_cut_is_noticed():
    payload = encode(EXAMPLE)
    number = int.from_bytes(payload)
    damaged = [(number ^ 1 << bit).to_bytes(len(payload)) for bit in range(8 * len(payload))]
    for each in damaged + [payload[:end] for end in range(len(payload))]:
        with pytest.raises(FrameError):
            decode(each)


@pytest.mark.parametrize(
    ("offset", "layout", "value", "reason"),
    [
        (0, "4s", b"RIFF", "not a frame"),
        (4, "B", 2, "version 2"),
        (5, "B", 9, "sample format 9"),
        (6, "B", 3, "unit 3"),
        (24, "<q", -1, "start time"),
        (24, "<q", 2**63 - 1, "start time"),
        (32, "<d", 1e12, "sample rate"),
        (32, "<d", np.nan, "sample rate"),
        (40, "<d", 1e39, "scale"),
        (40, "<d", 0.0, "scale"),
        (48, "<d", np.inf, "speed"),
        (56, "<I", 5, "announces"),
        (56, "<I", 0, "one sample"),
        (60, "B", 0, "channels"),
        (64, "4s", b"a/#b", "name"),
        (64, "4s", b"a\xff\xfeb", "name"),
        (72, "<f", np.nan, "non-finite"),
        (72, "<f", -np.inf, "non-finite"),
    ],
)
def test_a_bad_field_is_rejected_with_its_reason(offset, layout, value, reason):
    with pytest.raises(FrameError, match=reason):
        decode(patched(offset, layout, value))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"scale": 1e37}, "overflows"),
        ({"samples": np.array([[40_000]])}, "16 bits"),
        ({"samples": np.array([[0.5]])}, "whole numbers"),
        ({"samples": np.zeros(3, np.int16)}, "shape"),
        ({"samples": np.zeros((8, 1_200_000), np.int16)}, "oversized"),
        ({"boot_id": 2**63}, "do not fit"),
    ],
)
def test_encode_refuses_what_would_not_arrive(changes, reason):
    with pytest.raises(FrameError, match=reason):
        encode(replace(EXAMPLE, **changes))


def test_limits_admit_ten_triaxial_seconds_at_100_khz_and_refuse_more_bytes():
    large = replace(FLOATS, rate_hz=1e5, samples=np.zeros((3, 1_000_000), np.float32))
    assert decode(encode(large)).seconds == 10
    with pytest.raises(FrameError, match="oversized"):
        decode(bytes(MAX_FRAME_BYTES + 1))


def test_an_extension_is_skipped():
    body = bytearray(patched(62, "<H", 3)[:-4])
    body[68:68] = b"new"
    np.testing.assert_array_equal(decode(sealed(body)).samples, FLOATS.samples)


def test_a_frame_of_a_later_version_can_still_be_named():
    assert peek_id(patched(4, "B", 2)) == ("pump", 7, 42)
    assert peek_id(b"junk" * 30) is None
