"""Too large a file is refused by what it states, before it is unpacked."""

import os
import tracemalloc

import h5py
import hdf5storage
import numpy as np
import pyarrow as pa
import pytest
import soundfile
from pyarrow import parquet
from scipy.io import savemat

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import open_recording, unpacking
from bearingwatch.recordings.series import Scratch

ZEROS = np.zeros(1_000_000)
PARTS = {f"x{index}": ZEROS[:100_000] for index in range(10)}


def hdf5_bomb(path):
    hdf5storage.savemat(str(path), {"fs": 12000.0})
    with h5py.File(path, "a") as file:
        for name, part in (PARTS | {"z": ZEROS}).items():
            file.create_dataset(name, data=part[None], chunks=(1, 10**4), compression="gzip")


@pytest.mark.parametrize("suffix", ["csv", "mat", "npy", "npz", "parquet", "tdms", "uff"])
def test_a_file_past_its_limit_is_not_read(tmp_path, suffix):
    (path := tmp_path / f"a.{suffix}").touch()
    os.truncate(path, 2001 * 10**6)
    with pytest.raises(BearingwatchError, match=r"too large: the limit .* is \d+ MB"):
        open_recording(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.flac", lambda path: soundfile.write(path, ZEROS, 12000)),
        ("v7.mat", lambda path: savemat(path, {"a": {"x": ZEROS}}, do_compression=True)),
        ("complex.mat", lambda path: savemat(path, {"x": 1j * ZEROS}, do_compression=True)),
        ("many.mat", lambda path: savemat(path, PARTS, do_compression=True)),
        ("v73.mat", hdf5_bomb),
        ("a.npz", lambda path: np.savez_compressed(path, x=ZEROS)),
        ("a.parquet", lambda path: parquet.write_table(pa.table({"x": ZEROS}), path)),
    ],
)
def test_a_compression_bomb_is_not_unpacked(tmp_path, monkeypatch, name, write):
    write(tmp_path / name)
    monkeypatch.setattr(unpacking, "ANY_RATIO_MEGABYTES", 1)  # so that a small one will do
    monkeypatch.setattr(Scratch, "append", lambda *_: pytest.fail("it was unpacked"))
    with pytest.raises(BearingwatchError, match="times its size"):
        open_recording(tmp_path / name)


@pytest.mark.parametrize("rows_above", [0, 2000])
def test_an_endless_line_is_not_read_whole(tmp_path, rows_above):
    (path := tmp_path / "a.txt").write_text("0.5\n-0.5\n" * rows_above + "0.5 " * 5_000_000)
    tracemalloc.start()
    with pytest.raises(BearingwatchError, match="lines are too long"):
        open_recording(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4
