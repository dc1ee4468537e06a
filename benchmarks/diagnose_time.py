"""Times `--help` and `diagnose` as a user runs them, on simulated recordings at 12 kHz.

Run: python benchmarks/diagnose_time.py
The longest recording takes 1.6 GB of temporary files for a moment.
"""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

RATE_HZ = 12_000
SECONDS = (10, 600, 3600)
FILES = (
    "a.wav",
    "a.flac",
    "a.mat",
    "v73.mat",
    "a.npy",
    "a.parquet",
    "a.tdms",
    "one-column.csv",
    "with-times.csv",
)
OPTIONS = ("--rate", str(RATE_HZ), "--rpm", "1797", "--bearing", "6205", "--json")


def write(path: Path, seconds: int) -> None:
    """Save ten seconds of an outer race fault, over and over."""
    import hdf5storage
    import numpy as np
    import pyarrow as pa
    import soundfile
    from nptdms import ChannelObject, TdmsWriter
    from pyarrow import parquet
    from scipy.io import savemat

    from bearingwatch.simulator import Scenario

    frames = islice(Scenario(sensor="s", fault="outer_race").frames(), 10)
    signal = np.stack([each.ravel() for each, _ in frames])
    signal /= 2 * np.abs(signal).max()
    if path.suffix == ".csv":
        line = "@.{0},{1:.5f}\n" if "times" in path.name else "{1:.5f}\n"
        fractions = [f"{round(1e6 * index / RATE_HZ):06d}" for index in range(RATE_HZ)]
        texts = ["".join(map(line.format, fractions, each)) for each in signal]
        with path.open("w") as file:
            file.writelines(texts[each % 10].replace("@", str(each)) for each in range(seconds))
        return
    values = np.tile(signal.ravel().astype(float), seconds // 10)
    if path.name == "v73.mat":
        hdf5storage.savemat(str(path), {"x": values})
    elif path.suffix == ".mat":
        savemat(path, {"x": values})
    elif path.suffix == ".npy":
        np.save(path, values)
    elif path.suffix == ".parquet":
        parquet.write_table(pa.table({"x": values}), path)
    elif path.suffix == ".tdms":
        with TdmsWriter(str(path)) as writer:
            for second in values.reshape(-1, RATE_HZ):
                writer.write_segment([ChannelObject("run", "x", second)])
    else:
        soundfile.write(path, values, RATE_HZ)


def measure(*arguments: str, runs: int) -> tuple[float, ...]:
    """Return the median seconds on the clock, seconds of CPU, and peak megabytes."""
    found = []
    for _ in range(runs):
        began = time.perf_counter()
        command = [Path(sys.executable).with_name("bearingwatch"), *arguments]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:  # noqa: S603
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        cpu_s = used.ru_utime + used.ru_stime
        found.append((time.perf_counter() - began, cpu_s, used.ru_maxrss * 1024 / 1e6))
    return tuple(map(statistics.median, zip(*found, strict=True)))


def main() -> None:
    """Print a row for each format and length."""
    print(f"--help: {measure('--help', runs=5)[0]:.2f} s\n")
    print("| File | Signal, s | Clock, s | CPU, s | x real time | Peak MB |\n" + "|---" * 6 + "|")
    for name in sys.argv[1:] or FILES:
        for seconds in SECONDS:
            with TemporaryDirectory() as folder:
                path = Path(folder, name)
                # In a process of its own: a child's peak memory starts from its parent's.
                writer = multiprocessing.Process(target=write, args=(path, seconds))
                writer.start()
                writer.join()
                runs = 3 if seconds == SECONDS[0] else 1
                clock_s, cpu_s, megabytes = measure("diagnose", str(path), *OPTIONS, runs=runs)
            print(
                f"| {name} | {seconds} | {clock_s:.2f} | {cpu_s:.2f} | {seconds / clock_s:.0f} "
                f"| {megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
