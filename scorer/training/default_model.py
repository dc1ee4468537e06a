"""Trains the default model, on simulated frames alone."""

import multiprocessing
from functools import partial
from importlib.metadata import version

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import Progress

from bearingwatch.assessment import CLASSES
from scorer.dsp.order_table import COLUMNS, ROWS
from scorer.models.bundle import FRONT_END_VERSIONS, Bundle, Card
from scorer.training.export import export_graph
from scorer.training.fit import Examples, Schedule, fit_ensemble
from scorer.training.simulated import simulated_inputs
from scorer.training.visibility import relabelled

_SCHEDULE = Schedule(epochs=10)
_VALIDATION_SHARE = 0.05


def simulate(seed: int, frames: int, bars: Progress) -> Examples:
    """Make the frames on every core. Each has its own seed, so the number of cores is no matter."""
    features = np.empty((frames, 1, ROWS), np.float32)
    sequence = np.empty((frames, ROWS, COLUMNS), np.float16)
    labels: NDArray[np.int64] = np.empty(frames, np.int64)
    with multiprocessing.get_context("spawn").Pool() as pool:
        made = pool.imap(partial(simulated_inputs, seed), range(frames), chunksize=100)
        for number, (inputs, label) in enumerate(
            bars.track(made, frames, description="Simulating")
        ):
            features[number], sequence[number] = inputs.features[0], inputs.sequence[0]
            labels[number] = label
    labels = relabelled(features[:, 0], labels)
    return Examples(*map(torch.from_numpy, (features, sequence, labels)))


def train_default(examples: Examples, seed: int, bars: Progress) -> Bundle:
    """Fit the ensemble to what `simulate` made with the same seed."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # sums round differently on another number of threads
    frames = len(examples.labels)
    held = round(_VALIDATION_SHARE * frames)
    ensemble = fit_ensemble(examples[held:], examples[:held], len(CLASSES), _SCHEDULE, bars)
    card = Card(
        front_end="envelope",
        front_end_version=FRONT_END_VERSIONS["envelope"],
        classes=CLASSES,
        made={
            "command": f"bearingwatch train --simulated {frames} --seed {seed}",
            "data": "simulated frames alone, one from each machine",
            "versions": {name: version(name) for name in ("bearingwatch", "numpy", "torch")},
        },
    )
    return Bundle(card, export_graph(ensemble, examples))
