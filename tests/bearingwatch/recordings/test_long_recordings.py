"""Recordings that are longer than a block, a chunk, or what is kept in memory."""

import tracemalloc

import numpy as np
import pytest
from scipy.io import savemat

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import open_recording
from bearingwatch.recordings.series import BLOCK

SIGNAL = np.random.default_rng(1).normal(0, 0.1, 150_000).round(4)
LINES = [f"{index / 12000:.6f},{value}" for index, value in enumerate(SIGNAL)]


def saved(tmp_path, lines):
    (path := tmp_path / "a.csv").write_text("\n".join(lines) + "\n")
    return path


def samples(path, **options):
    return np.concatenate(list(open_recording(path, **options).frames(0.5)), axis=1)


def test_text_with_some_blank_lines_reads_whole(tmp_path):
    path = saved(tmp_path, [*LINES[:50_000], "", ",", *LINES[50_000:], ""])
    assert open_recording(path).rate_hz == 12000
    np.testing.assert_allclose(samples(path), [SIGNAL], atol=1e-7)


@pytest.mark.parametrize("row", [BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK + 49])
def test_a_gap_is_found_at_the_edge_of_a_block(tmp_path, row):
    lines = [*LINES[:9], "", *LINES[9:row], *LINES[row + 3 : 2 * BLOCK + 53]]
    with pytest.raises(BearingwatchError, match=rf"gap in time before line {row + 2}\."):
        open_recording(saved(tmp_path, lines))


@pytest.mark.parametrize("compressed", [False, True])
def test_long_matlab_arrays_read_as_saved(tmp_path, compressed):
    pair = np.stack([SIGNAL, -SIGNAL])
    whole = (1000 * np.tile(SIGNAL, 4)).astype(np.int16)
    cells = np.empty(2, object)
    cells[:] = SIGNAL, "text"
    rig = {"wide": pair, "note": "odd", "tall": pair.T, "cells": cells, "none": [], "fs": 12000}
    variables = {"rig": rig, "i": whole, "z": 1j * SIGNAL, "fs": 12000}
    savemat(path := tmp_path / "a.mat", variables, do_compression=compressed)
    expected = {"rig.wide[1]": -SIGNAL, "rig.tall[1]": -SIGNAL, "rig.cells[0]": SIGNAL, "i": whole}
    for channel, values in expected.items():
        np.testing.assert_allclose(samples(path, channel=channel), [values], atol=1e-7)
    path.write_bytes(path.read_bytes()[:200_000])
    with pytest.raises(BearingwatchError, match="cut off"):
        open_recording(path)


def test_a_matlab_array_is_never_in_memory_whole(tmp_path):
    savemat(path := tmp_path / "a.mat", {"rig": {"x": np.tile(SIGNAL, 20), "fs": 12000}})
    open_recording(path)  # imports the reader
    tracemalloc.start()
    frames = sum(1 for _ in open_recording(path).frames(1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert frames == 250
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize("hour", ["{:02d}", "{}"])
def test_stamps_pass_midnight_beside_a_column_of_text(tmp_path, hour):
    times = (86_395 + np.arange(60_000) / 6000) % 86_400
    lines = [
        f"{hour.format(int(t // 3600))}:{int(t // 60 % 60):02d}:{t % 60:09.6f},ok,{x}"
        for t, x in zip(times, SIGNAL, strict=False)
    ]
    path = saved(tmp_path, ["time,state,x", *lines])
    assert open_recording(path).rate_hz == 6000
    np.testing.assert_allclose(samples(path), [SIGNAL[:60_000]], atol=1e-7)
