"""Saves the same named columns in each format, with a writer that is not ours where one exists."""

import hdf5storage
import numpy as np
import pyarrow as pa
import pytest
from nptdms import ChannelObject, RootObject, TdmsWriter
from pyarrow import parquet
from scipy.io import savemat


def _csv(path, columns, stated):
    above = "".join(f"{name}: {value}\n" for name, value in stated.items()) + ",".join(columns)
    np.savetxt(path, np.transpose(list(columns.values())), "%.12g", ",", header=above, comments="")


def _mat(path, columns, stated):
    savemat(path, {"rig": {"run": columns, **stated}}, do_compression=True)


def _mat73(path, columns, stated):
    variables = {"rig": {"run": columns, **stated}}
    hdf5storage.savemat(str(path), variables, store_python_metadata=False, truncate_existing=True)


def _npy(path, columns, _stated):
    np.save(path, np.rec.fromarrays(list(columns.values()), names=list(columns)))


def _npz(path, columns, stated):
    np.savez_compressed(path, **columns, **stated)


def _parquet(path, columns, stated):
    metadata = {name: str(value) for name, value in stated.items()}
    parquet.write_table(pa.table(columns, metadata=metadata), path, row_group_size=1000)


def _tdms(path, columns, stated):
    with TdmsWriter(str(path)) as writer:
        writer.write_segment([RootObject(stated)])
        for start in range(0, len(next(iter(columns.values()))), 1000):
            parts = {name: values[start : start + 1000] for name, values in columns.items()}
            writer.write_segment([ChannelObject("run", *each) for each in parts.items()])


WRITERS = {
    "a.csv": _csv,
    "v7.mat": _mat,
    "v73.mat": _mat73,
    "a.npy": _npy,
    "a.npz": _npz,
    "a.parquet": _parquet,
    "a.tdms": _tdms,
}


@pytest.fixture(params=WRITERS)
def save(request, tmp_path):
    def write(columns, **stated):
        WRITERS[request.param](path := tmp_path / request.param, columns, stated)
        return path

    return write
