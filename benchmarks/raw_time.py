"""Sets a trained `raw` bundle beside the plain export of the same weights, for speed and accuracy.

Run: python benchmarks/raw_time.py CWRU_MANIFEST [SEED]
It trains on the healthy and the 0.021 in bearings at 0 to 2 hp, and tests on all the rest.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress

from bearingwatch.assessment import CLASSES
from bearingwatch.manifest import read_manifest
from scorer.models.bundle import Card
from scorer.models.inputs import waveform_inputs
from scorer.models.runtime import Runtime
from scorer.training.own_frames import read_frames
from scorer.training.own_raw import RawTrainer


def main(manifest: Path, seed: int) -> None:
    """Give each frame to both graphs in turn, and count CPU time, which a busy machine spares."""
    entries, bars = read_manifest(manifest), Progress(disable=True)
    known = [each for each in entries if each.bearing_id.endswith(("normal", "021"))]
    tests = {
        "Trained bearings, at 3 hp": [each for each in known if each.load == "3 hp"],
        "Unseen bearings": [each for each in entries if each not in known],
    }
    card = Card(front_end="raw", front_end_version=1, classes=CLASSES, rate_hz=12_000)
    trainer = RawTrainer(card, 1)
    training = [each for each in known if each.load != "3 hp"]
    frames, _ = read_frames(training, trainer.read, trainer.most_frames, bars)
    torch.manual_seed(seed)
    plain = trainer.fit_plain(frames, bars)
    runtimes = Runtime(plain), Runtime(replace(plain, graph=trainer.fastest(plain.graph, frames)))

    times_ms: tuple[list[float], ...] = ([], [])
    print("| Test | Frames | Plain | As trained | Changed class | Mean move | Largest move |")
    print("|---" * 7 + "|")
    for title, chosen in tests.items():
        tested, _ = read_frames(chosen, trainer.read, trainer.most_frames, bars)
        found = np.empty((len(runtimes), len(tested), len(CLASSES)))
        for number, frame in enumerate(tested):
            inputs = waveform_inputs(frame.content.samples)
            for side, runtime in enumerate(runtimes):
                began = time.process_time()
                found[side, number] = runtime.probabilities(inputs)[0, 0]
                times_ms[side].append(1000 * (time.process_time() - began))
        named, moves = found.argmax(axis=2), np.abs(found[0] - found[1]).max(axis=1)
        right = (named == [CLASSES.index(each.label) for each in tested]).mean(axis=1)
        print(
            f"| {title} | {len(tested)} | {right[0]:.2%} | {right[1]:.2%} "
            f"| {np.sum(named[0] != named[1])} | {moves.mean():.4f} | {moves.max():.4f} |"
        )
    plain_ms, fast_ms = map(statistics.median, times_ms)
    print(f"\nPlain {plain_ms:.2f} ms, as trained {fast_ms:.2f} ms: {plain_ms / fast_ms:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
