"""Times one frame through the scorer, beside the papers' ensemble, on one core in one run.

Run: python benchmarks/frame_time.py
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import itertools
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch

from bearingwatch.assessment import CLASSES, NOT_JUDGED
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import Register, RegisterEntry
from bearingwatch.simulator import Scenario
from bearingwatch.topics import frame_topic
from bearingwatch.units import Unit
from bearingwatch.wire import encode
from scorer.assessor import Assessor
from scorer.dsp.spectrum import spectrum_of
from scorer.models.inputs import WINDOW, raw_inputs
from scorer.models.runtime import open_session
from scorer.training.export import export_graph
from scorer.training.fit import Examples
from scorer.training.networks import AutoencoderFeedForward, Convolutional, Ensemble
from scorer.worker.inbox import Message
from scorer.worker.rows import score_message

ROUNDS = 15
CALLS = 24
BASELINE = "Papers' ensemble, plain ONNX export, networks only, 12 kHz"


def default_path(rate_hz: float) -> Callable[[], object]:
    """Return a call that takes the next of 24 simulated machines from message bytes to a row."""
    messages, entries = [], []
    for seed in range(CALLS):
        sensor, rpm = f"s{seed}", 900.0 + 100 * seed
        story = Scenario(
            sensor=sensor, seed=seed, fault=CLASSES[seed % 4], rpm=rpm, rate_hz=rate_hz
        )
        signal, _ = next(story.frames())
        scale = float(np.abs(signal).max()) / 30000
        frame = Frame(
            sensor=sensor,
            boot_id=1,
            sequence=0,
            start_ns=time.time_ns(),
            rate_hz=rate_hz,
            samples=np.round(signal / scale).astype(np.int16)[None],
            sample_format=SampleFormat.INT16,
            scale=scale,
            unit=Unit.G,
        )
        messages.append(Message(frame_topic("agent", sensor), encode(frame)))
        kinematics = Kinematics(orders=parse_bearing("6205"), rpm=rpm)
        entries.append(RegisterEntry(sensor=sensor, kinematics=kinematics))
    assessor, register, turns = Assessor(), Register(entries), itertools.cycle(messages)
    rows = [score_message(each, assessor, register)[1] for each in messages]
    if any(row.fields["verdict"] in NOT_JUDGED for row in rows):
        raise SystemExit("a frame was not judged, so its time would flatter the scorer")
    return lambda: score_message(next(turns), assessor, register)


def papers_paths() -> dict[str, Callable[[], object]]:
    """Return the papers' ensemble two ways. It is untrained: weights do not change its cost."""
    signal, _ = next(Scenario(sensor="s").frames())
    inputs = raw_inputs([spectrum_of(signal, 12000)])
    tensors = [torch.from_numpy(each) for each in inputs]
    classes = len(CLASSES)
    ensemble = Ensemble(AutoencoderFeedForward(WINDOW, classes), Convolutional(1, classes)).eval()
    session = open_session(export_graph(ensemble, Examples(*tensors, torch.zeros(1))))
    return {
        BASELINE: lambda: session.run(None, inputs._asdict()),
        "The same in eager torch": lambda: ensemble(*tensors),
    }


def main() -> None:
    """Take the paths in turn, so that a busy moment hits them alike, and print the medians."""
    paths = papers_paths() | {
        f"Default ensemble, message bytes to row, {khz} kHz": default_path(1000 * khz)
        for khz in (12, 48)
    }
    times_ms: dict[str, list[float]] = {name: [] for name in paths}
    with torch.no_grad():
        for _, (name, call) in itertools.product(range(ROUNDS), paths.items()):
            began = time.perf_counter()
            for _ in range(CALLS):
                call()
            times_ms[name].append(1000 * (time.perf_counter() - began) / CALLS)
    baseline_ms = statistics.median(times_ms[BASELINE])
    print("| One-second frame | ms | Speed-up |\n|---|---|---|")
    for name, each in times_ms.items():
        median_ms = statistics.median(each)
        print(f"| {name} | {median_ms:.2f} | {baseline_ms / median_ms:.1f}x |")


if __name__ == "__main__":
    main()
