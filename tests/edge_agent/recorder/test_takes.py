import tracemalloc
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings import open_recording
from bearingwatch.units import Unit
from edge_agent.recorder.takes import Takes


def frames(seed, count, length=None):
    random = np.random.default_rng(seed)
    shape = (random.integers(1, 4), length or random.integers(100, 3000))
    rate_hz = random.uniform(100, 48_000)
    for sequence in range(count):
        yield Frame(
            sensor="a",
            boot_id=1,
            sequence=sequence,
            start_ns=round(1e9 * sequence * shape[1] / rate_hz),
            rate_hz=rate_hz,
            samples=random.integers(-(2**23), 2**23, shape, np.int32),
            sample_format=SampleFormat.INT24,
            scale=3.1e-6,
            unit=Unit.G,
            rpm=round(random.uniform(0, 3000), random.integers(14)) if seed % 2 else None,
        )


@pytest.mark.parametrize("seed", range(12))
def test_a_file_reads_back_exactly_after_every_frame(tmp_path, seed):
    sent = []
    with closing(Takes(tmp_path / "a.wav", Kinematics())) as takes:
        for frame in frames(seed, 5):
            takes.add(frame)
            sent.append(frame)
            found = open_recording(tmp_path / "a.wav")
            assert (found.rate_hz, found.unit, found.warnings) == (frame.rate_hz, Unit.G, ())
            read = list(found.frames(found.frame_seconds))
            assert np.array_equal(read, [each.signal() for each in sent])
            assert found.frame_rpms == tuple(each.rpm for each in sent if each.rpm is not None)


def test_a_break_starts_a_new_file_and_none_is_replaced(tmp_path):
    (tmp_path / "a-2.wav").write_text("mine")
    one, _, three, four = frames(1, 4)
    with closing(Takes(tmp_path / "a.wav", Kinematics())) as takes:
        for frame in (one, three, replace(four, rpm=None)):
            takes.add(frame)
    assert [path.name for path in takes.paths] == ["a.wav", "a-3.wav", "a-4.wav"]
    assert (tmp_path / "a-2.wav").read_text() == "mine"
    with pytest.raises(BearingwatchError, match="exists already"):
        Takes(tmp_path / "a.wav", Kinematics())


def test_memory_does_not_grow_with_the_length(tmp_path):
    with closing(Takes(tmp_path / "a.wav", Kinematics())) as takes:
        tracemalloc.start()
        for frame in frames(1, 300, length=10_000):
            takes.add(frame)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak_bytes < (tmp_path / "a.wav").stat().st_size / 10
