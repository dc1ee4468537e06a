"""What is particular to WAV, MATLAB, NumPy, Parquet and TDMS."""

import sys
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import pyarrow as pa
import pytest
import scipy
import soundfile
from nptdms import ChannelObject, TdmsWriter
from pyarrow import parquet
from scipy.io import savemat

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import open_recording

SIGNAL = np.random.default_rng(1).normal(0, 0.1, 40_000)
COUNT = np.arange(len(SIGNAL))
STAMPS = np.datetime64("2024-03-31T23:59:59", "us") + (COUNT * 1e6 / 12000).astype("m8[us]")


def samples(path, **options):
    return next(open_recording(path, **options).frames(60))[0]


def save_73(path, variables):
    hdf5storage.savemat(str(path), variables, store_python_metadata=False)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize(
    ("subtype", "bits"),
    [("PCM_U8", 8), ("PCM_16", 16), ("PCM_24", 24), ("PCM_32", 24), ("FLOAT", 24), ("DOUBLE", 24)],
)
def test_each_wav_reads_whole_and_cut_off(tmp_path, container, subtype, bits):
    soundfile.write(path := tmp_path / "a.wav", SIGNAL, 12000, subtype, format=container)
    assert not open_recording(path).warnings
    np.testing.assert_allclose(samples(path), SIGNAL, atol=2 / 2**bits)
    path.write_bytes(path.read_bytes()[:20_001])
    assert "cut off" in open_recording(path).warnings[0]
    found = samples(path)
    assert len(found) < 20_000
    np.testing.assert_allclose(found, SIGNAL[: len(found)], atol=2 / 2**bits)


def test_a_wav_that_was_never_closed_is_named(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", SIGNAL, 12000)
    path.write_bytes(path.read_bytes()[:40] + bytes(4) + path.read_bytes()[44:])
    with pytest.raises(BearingwatchError, match="never finished"):
        open_recording(path)


@pytest.mark.parametrize("write", [savemat, save_73])
def test_matlab_structs_cells_and_matrices(tmp_path, write):
    sensors = np.array([("de", SIGNAL), ("fe", -SIGNAL)], [("Name", "O"), ("Data", "O")])
    cells = np.empty(2, object)
    cells[:] = "text", 2 * SIGNAL
    pair = np.stack([SIGNAL, 3 * SIGNAL])
    rig = {"y": sensors, "cells": cells, "wide": pair, "tall": pair.T, "on": np.ones(10**5, bool)}
    timed = {name: {"t": COUNT / rate, "x": SIGNAL} for name, rate in (("a", 8e3), ("b", 16e3))}
    write(path := tmp_path / "a.mat", {"rig": {**rig, "none": np.zeros(0), "fs": 12000.0}, **timed})
    for channel, gain in {
        "rig.y.fe.Data": -1,
        "cells": 2,
        "rig.wide[1]": 3,
        "rig.tall[1]": 3,
    }.items():
        np.testing.assert_allclose(samples(path, channel=channel), gain * SIGNAL, atol=1e-6)
    assert [open_recording(path, channel=name).rate_hz for name in "ab"] == [8000, 16000]
    with pytest.raises(BearingwatchError, match="it has 9 channels"):
        open_recording(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.mat", savemat), ("a.mat", save_73), ("a.npz", lambda path, it: np.savez(path, **it))],
)
@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (SIGNAL[:30], "too short, with 30 samples"),
        (np.fft.rfft(SIGNAL), "complex"),
        (SIGNAL.reshape(100, 400), "100 by 400"),
    ],
    ids=["short", "complex", "wide"],
)
def test_an_array_that_is_no_signal_is_named(tmp_path, name, write, array, cause):
    write(tmp_path / name, {"x": array})
    with pytest.raises(BearingwatchError, match=f"no vibration signal: 'x' is {cause}"):
        open_recording(tmp_path / name, rate_hz=12000)


@pytest.mark.parametrize("name", ["testhdf5_7.4_GLNX86", "testfunc_7.4_GLNX86", "some_functions"])
def test_files_that_matlab_itself_wrote_are_understood(name):
    path = Path(scipy.__file__).parent / "io/matlab/tests/data" / f"{name}.mat"
    if not path.exists():
        pytest.skip("SciPy is installed without its sample files")
    with pytest.raises(BearingwatchError, match="holds no vibration signal"):
        open_recording(path)


def test_matlab_73_is_not_filled_in_nor_read_from_other_files(tmp_path):
    save_73(path := tmp_path / "a.mat", {"fs": 12000.0})
    save_73(other := tmp_path / "b.mat", {"x": SIGNAL})
    with h5py.File(path, "a") as file:
        file["linked"] = h5py.ExternalLink(other, "x")
        file.create_dataset("outside", (1, 500), "f8", external=[(other, 0, 4000)])
        file.create_dataset("x", (1, 40_000), "f8", chunks=(1, 1000))[0, :9000] = SIGNAL[:9000]
    with pytest.raises(
        BearingwatchError, match=r"signal: 'outside' .* another file; 'x' was never"
    ):
        open_recording(path)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("is_tall", [False, True])
def test_a_numpy_matrix_with_times_in_any_layout(tmp_path, order, is_tall):
    matrix = np.stack([COUNT / 12000, SIGNAL]).astype(">f8")
    np.save(path := tmp_path / "a.npy", np.array(matrix.T if is_tall else matrix, order=order))
    assert open_recording(path).rate_hz == 12000
    np.testing.assert_allclose(samples(path), SIGNAL, atol=1e-7)


def test_numpy_objects_are_never_unpickled(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return (tmp_path / "unpickled").mkdir, ()

    objects = np.array([MakesAFolder()])
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", x=SIGNAL, notes=objects, fs=12000)
    with pytest.raises(BearingwatchError, match="pickled"):
        open_recording(tmp_path / "a.npy")
    assert open_recording(tmp_path / "a.npz").channels == ("x",)
    assert not (tmp_path / "unpickled").exists()


def test_dates_and_durations_are_clocks_whatever_their_name(tmp_path):
    np.savez(tmp_path / "a.npz", when=STAMPS, x=SIGNAL)
    tables = [{"when": STAMPS}, {"when": STAMPS - STAMPS[0]}, {"time": STAMPS.astype(str)}]
    for index, table in enumerate(tables):
        parquet.write_table(pa.table({**table, "x": SIGNAL}), tmp_path / f"{index}.parquet")
    with TdmsWriter(str(tmp_path / "a.tdms")) as writer:
        writer.write_segment([ChannelObject("g", "when", STAMPS), ChannelObject("g", "x", SIGNAL)])
    assert [open_recording(path).rate_hz for path in tmp_path.iterdir()] == [12000] * 5


def test_parquet_from_pandas_with_a_null(tmp_path):
    x = pa.array(SIGNAL, mask=COUNT == 7)
    attributes = {"PANDAS_ATTRS": '{"fs": 12000, "unit": "g"}'}
    table = pa.table({"x": x, "y": SIGNAL, "__index_level_0__": COUNT}, metadata=attributes)
    parquet.write_table(table, path := tmp_path / "a.parquet")
    recording = open_recording(path, channel=1)
    assert (recording.channels, recording.rate_hz, recording.unit) == (("y",), 12000, "g")
    with pytest.raises(BearingwatchError, match=r"not a number at row 7\."):
        open_recording(path, channel="x")


def test_tdms_waveforms_as_labview_describes_them(tmp_path):
    waveform = {"wf_increment": 1 / 25600, "unit_string": "g"}
    scaled = {
        "NI_Scaling_Status": "unscaled",
        "NI_Number_Of_Scales": 1,
        "NI_Scale[0]_Scale_Type": "Linear",
        "NI_Scale[0]_Linear_Slope": 1e-4,
        "NI_Scale[0]_Linear_Y_Intercept": 0.0,
    }
    channels = {
        "shaft": (np.full(20, 1480.0), {"unit_string": "RPM"}),
        "hammer": (SIGNAL, waveform | {"unit_string": "N"}),
        "lines": (SIGNAL, waveform | {"wf_xname": "Frequency"}),
        "ai0": ((1e4 * SIGNAL).astype(np.int16), waveform | scaled),
    }
    with TdmsWriter(str(path := tmp_path / "a.tdms")) as writer:
        writer.write_segment([ChannelObject("run", name, *it) for name, it in channels.items()])
    recording = open_recording(path)
    assert (recording.rate_hz, recording.unit, recording.rpm) == (25600, "g", 1480)
    np.testing.assert_allclose(samples(path), SIGNAL, atol=1e-4)
    path.write_bytes(path.read_bytes()[:-1001])
    assert "cut off" in open_recording(path).warnings[0]
    np.testing.assert_allclose(samples(path), SIGNAL[:-501], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "library", "module"),
    [
        ("a.mat", "h5py", "matlab_hdf5"),
        ("a.parquet", "pyarrow", "parquet"),
        ("a.tdms", "nptdms", "tdms"),
        ("a.uff", "pyuff", "uff"),
    ],
)
def test_a_missing_library_names_the_extra(tmp_path, monkeypatch, name, library, module):
    save_73(tmp_path / "a.mat", {"x": 1.0})
    path = (tmp_path / "a.mat").rename(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"bearingwatch.recordings.{module}", raising=False)
    with pytest.raises(BearingwatchError, match=r"pip install .*\[formats\]"):
        open_recording(path)
