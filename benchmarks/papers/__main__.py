"""Reproduces the two papers on one core, and prints the tables of docs/papers.md."""

import argparse
import os
import time
from importlib.util import find_spec
from pathlib import Path

from bearingwatch.errors import BearingwatchError

_LIBRARIES = {
    "cnn": ("torch", "onnxscript", "matplotlib", "timm"),
    "ae-ffnn": ("torch", "sklearn"),
    "unabridged": ("torch",),
}


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with cwru, uestc, hit and mfpt in it")
    parser.add_argument("--only", choices=_LIBRARIES, help="default: cnn, then ae-ffnn")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts = [arguments.only] if arguments.only else ["cnn", "ae-ffnn"]
    if missing := [name for part in parts for name in _LIBRARIES[part] if not find_spec(name)]:
        parser.error(f"{missing[0]} is missing: pip install -r benchmarks/requirements.txt")

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import torch

    from benchmarks.papers import across_loads, whole_frames

    torch.set_flush_denormal(True)  # Adam's moments decay into denormals, which are slow
    reports = {
        "cnn": whole_frames.report,
        "ae-ffnn": across_loads.report,
        "unabridged": across_loads.report_unabridged,
    }
    try:
        for part in parts:
            for table in reports[part](arguments.data, arguments.seed):
                print(f"{table}\n\n{time.process_time():.0f} s of CPU so far\n", flush=True)
    except (BearingwatchError, FileNotFoundError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
