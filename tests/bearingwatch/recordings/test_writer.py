"""A written recording gives back the frames, and their scores, from the file alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry
from bearingwatch.recordings import open_recording
from bearingwatch.recordings.writer import unbroken_runs, wav_of
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.units import Unit
from bearingwatch.whole_files import write_whole
from edge_agent.clips import find_clips
from scorer.assessor import Assessor
from scorer.diagnose import diagnose

KNOWN = Kinematics(orders=parse_bearing("6205"), rpm_range=(900, 1800), ignore_orders=(17.0,))


def frames_of(blocks, rate_hz=1000.0, **fields):
    return [
        Frame(
            sensor="pump",
            boot_id=1,
            sequence=number,
            start_ns=round(number * block.shape[-1] / rate_hz * 1e9),
            rate_hz=rate_hz,
            samples=block,
            sample_format=SampleFormat.INT24,
            **fields,
        )
        for number, block in enumerate(blocks)
    ]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    shape=st.tuples(st.integers(1, 4), st.integers(1, 8), st.integers(1, 500)),
    rate_hz=st.floats(100, 1e6),
    scale=st.floats(1e-9, 1e9),
    unit=st.sampled_from(Unit),
    rpm=st.none() | st.floats(0, 120_000),
)
def test_frames_read_back_exactly(tmp_path_factory, *, shape, rate_hz, scale, unit, rpm):
    blocks = np.random.default_rng(0).integers(-(2**23), 2**23, shape, np.int32)
    frames = frames_of(blocks, rate_hz, scale=scale, unit=unit, rpm=rpm)
    path = tmp_path_factory.mktemp("written") / "a.wav"
    write_whole(path, wav_of(frames, KNOWN), durable=False)
    found = open_recording(path)
    assert (found.rate_hz, found.unit, found.rpm) == (rate_hz, unit, rpm)
    assert found.kinematics == replace(KNOWN, rpm=rpm)
    read = list(found.frames(found.frame_seconds))
    np.testing.assert_array_equal(read, [frame.signal() for frame in frames])


def test_diagnose_and_replay_need_no_options_to_repeat_the_live_frames(tmp_path):
    rate_hz, count = 12_800.5, 16_384
    machine = SimulatedMachine(
        seed=2, orders=KNOWN.orders, rpm=1500, rate_hz=rate_hz, count=count, fault="inner_race"
    )
    blocks = [np.int32(1e5 * machine.run(1500, 1500, 0.3))[None] for _ in range(3)]
    frames = frames_of(blocks, rate_hz, scale=1e-5, unit=Unit.G, rpm=1500.0)
    write_whole(path := tmp_path / "a.wav", wav_of(frames, KNOWN))
    assessor, known = Assessor(), replace(KNOWN, rpm=1500.0, rpm_range=None)
    live = [
        assessor.assess(each.signal(), rate_hz=rate_hz, unit=Unit.G, kinematics=known).probabilities
        for each in frames
    ]
    assert all(live)
    assert [each.probabilities for each in diagnose(path).frames] == live
    (clip,) = find_clips([ManifestEntry(path=path)])
    assert (clip.frame_count, clip.frame_s, clip.kinematics) == (3, count / rate_hz, known)


@pytest.mark.parametrize(
    "change",
    [
        {"sequence": 9},
        {"boot_id": 2},
        {"start_ns": 600 * 10**9},
        {"flags": Flags.OVERRUN},
        {"unit": Unit.G},
        {"rpm": 1520.0},
        {"rpm": None},
    ],
)
def test_a_break_is_never_spliced_over(change):
    frames = frames_of(np.zeros((3, 1, 1000), np.int32), rpm=1500.0)
    frames[2] = replace(frames[2], **change)
    assert [len(run) for run in unbroken_runs(frames)] == [2, 1]
    with pytest.raises(BearingwatchError, match="unbroken"):
        wav_of(frames, KNOWN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b'watch": 1', b'watch": 2', "newer"), (b'"unit"', b'"tinu"', "damaged")],
)
def test_a_description_that_cannot_be_read_is_refused(tmp_path, old, new, message):
    content = wav_of(frames_of(np.zeros((1, 1, 1000), np.int32)), KNOWN)
    (path := tmp_path / "a.wav").write_bytes(content.replace(old, new))
    with pytest.raises(BearingwatchError, match=message):
        open_recording(path)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "a.wav").mkdir()
    with pytest.raises(BearingwatchError):
        write_whole(tmp_path / "a.wav", b"samples")
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]
