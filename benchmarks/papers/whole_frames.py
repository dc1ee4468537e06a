"""The second paper's experiment: four models name one-second frames, and are timed on them."""

import itertools
import logging
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from rich.progress import Progress
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from bearingwatch.assessment import CLASSES
from benchmarks.papers.records import Labelled, Record, cut, read_records
from benchmarks.papers.rivals import SpectrogramModel, parameter_count, perceptron
from benchmarks.papers.tables import percent_right, table
from scorer.models.runtime import open_session
from scorer.training.fit import Schedule, descend, fit_classifier
from scorer.training.networks import Convolutional

RATE_HZ = 11_025
LABELS = CLASSES[:3]  # the paper has no ball faults
TRAINING_SETS = ("cwru", "uestc")
UNSEEN_SETS = {"hit": LABELS, "mfpt": LABELS[1:]}
_TEST_SHARE = 0.2
_CROP = 256
_TIMING_ROUNDS = 15
_TIMED_FRAMES = 10
_SILENT = (Progress(disable=True), "")

Scorer = Callable[[Tensor], int]  # from one frame, of shape (1, 1, RATE_HZ), to its class


def frames_of(records: list[Record]) -> Labelled:
    """Return z-scored seconds at the paper's rate, shape (frames, 1, RATE_HZ)."""
    frames, labels = cut([record.resampled(RATE_HZ) for record in records], RATE_HZ, hop=RATE_HZ)
    std, mean = torch.std_mean(frames, dim=1, keepdim=True)
    return ((frames - mean) / std)[:, None], labels


def split_at_random(examples: Labelled) -> tuple[Labelled, Labelled]:
    """Return training and test frames as the paper does: they share their recordings."""
    frames, labels = examples
    order, count = torch.randperm(len(labels)), round(_TEST_SHARE * len(labels))
    training, test = order[count:], order[:count]
    return (frames[training], labels[training]), (frames[test], labels[test])


def fit_cnn(training: Labelled, blocks: int, epochs: int = 60) -> nn.Module:
    """Train on short crops. The CNN ends in a mean over time, so it still takes whole frames."""
    frames, labels = training
    network, crops = Convolutional(1, len(LABELS), blocks), frames.unfold(2, _CROP, 1)

    def loss_of(chosen: Tensor) -> Tensor:
        starts = torch.randint(crops.shape[2], chosen.shape)
        return cross_entropy(network(crops[chosen, :, starts]), labels[chosen])

    schedule = Schedule(epochs=epochs, batch=32, learning_rate=1e-2)
    descend(network, loss_of, len(labels), schedule, _SILENT)
    return network


def fit_perceptron(training: Labelled) -> nn.Module:
    """Train the MLP on whole frames."""
    network = perceptron(RATE_HZ, len(LABELS))
    fit_classifier(network, training, Schedule(epochs=30, batch=32, learning_rate=1e-3), _SILENT)
    return network


def fit_spectrogram_model(training: Labelled) -> SpectrogramModel:
    """Train the last layer. The rest is frozen, so each frame goes through it only once."""
    frames, labels = training
    network = SpectrogramModel(len(LABELS))
    features = torch.cat([network.body(network.draw(batch)) for batch in frames.split(8)])
    fit_classifier(network.head, (features, labels), Schedule(epochs=80, batch=32), _SILENT)
    return network.eval()


def scorer_of(network: nn.Module) -> Scorer:
    """Run the network as the product would, in ONNX Runtime, after drawing what it must see."""
    prepare = network.draw if isinstance(network, SpectrogramModel) else nn.Identity()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    example = prepare(torch.randn(1, 1, RATE_HZ))
    program = torch.onnx.export(network, (example,), input_names=["frame"], verbose=False)
    session = open_session(program.model_proto.SerializeToString())
    return lambda frame: int(session.run(None, {"frame": prepare(frame).numpy()})[0].argmax())


def frame_times_ms(scorers: dict[str, Scorer], frames: Tensor) -> dict[str, float]:
    """Return median CPU times. The models take turns, so that a busy moment hits them alike."""
    times_ms: dict[str, list[float]] = {name: [] for name in scorers}
    for _, (name, score) in itertools.product(range(_TIMING_ROUNDS), scorers.items()):
        began = time.process_time()
        for frame in frames.split(1):
            score(frame)
        times_ms[name].append(1000 * (time.process_time() - began) / len(frames))
    return {name: statistics.median(each) for name, each in times_ms.items()}


def report(data: Path, seed: int) -> Iterator[str]:
    """Yield the table of the four models."""
    torch.manual_seed(seed)
    seen = [each for name in TRAINING_SETS for each in read_records(data / name, "label", LABELS)]
    training, held_out = split_at_random(frames_of(seen))
    tests = {"Same recordings": held_out} | {
        name.upper(): frames_of(read_records(data / name, "label", labels))
        for name, labels in UNSEEN_SETS.items()
    }
    networks = {
        "MobileNet-v2 on spectrograms": fit_spectrogram_model(training),
        "MLP": fit_perceptron(training),
        "CNN, three blocks": fit_cnn(training, blocks=3),
        "CNN, four blocks": fit_cnn(training, blocks=4),
    }
    scorers = {name: scorer_of(network) for name, network in networks.items()}
    times_ms = frame_times_ms(scorers, held_out[0][:_TIMED_FRAMES])
    rows = [
        [
            name,
            f"{parameter_count(networks[name]):,}",
            *(f"{_accuracy(score, test):.1f}" for test in tests.values()),
            f"{times_ms[name]:.2f}",
        ]
        for name, score in scorers.items()
    ]
    commonest = training[1].mode().values
    guesses = [f"{percent_right(commonest, labels):.1f}" for _, labels in tests.values()]
    rows.insert(0, [f"Always `{LABELS[commonest]}`", "", *guesses, ""])
    columns = [f"{name}, {len(labels)} frames" for name, (_, labels) in tests.items()]
    yield table(["Model", "Parameters", *columns, "ms a frame"], rows)


def _accuracy(score: Scorer, test: Labelled) -> float:
    frames, labels = test
    return percent_right(torch.tensor([score(frame) for frame in frames.split(1)]), labels)
