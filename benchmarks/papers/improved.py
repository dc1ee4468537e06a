"""Trains the same FFNN and AE+FFNN on the same records, with the product's training."""

import torch
from rich.progress import Progress
from torch import nn

from bearingwatch.assessment import CLASSES
from benchmarks.papers.records import Labelled, Record, cut
from scorer.models.inputs import WINDOW
from scorer.training.fit import Schedule, fit_ae_ffnn, fit_classifier
from scorer.training.networks import feed_forward

WINDOWS_SEEN = 2_400_000  # by each classifier, so that longer records do not lengthen the run
_GAIN_SPREAD = 0.1
_OFFSET_SPREAD_G = 0.02


def varied_windows(records: list[Record]) -> Labelled:
    """Return a window from every sample on, each with a random sign, gain and offset.

    The records' offsets differ by up to 0.02 g, and a network would take that for a symptom.
    """
    windows, labels = cut(records, WINDOW, hop=1)
    each = (len(windows), 1)
    windows *= (2 * torch.randint(2, each) - 1) * (_GAIN_SPREAD * torch.randn(each)).exp()
    windows += _OFFSET_SPREAD_G * torch.randn(each)
    return windows, labels


def fit_improved(
    records: list[Record], validation: Labelled, windows_seen: int = WINDOWS_SEEN
) -> tuple[nn.Module, nn.Module]:
    """Return the plain FFNN and the AE+FFNN."""
    training = varied_windows(records)
    schedule = Schedule(epochs=max(windows_seen // len(training[1]), 1))
    silent = Progress(disable=True)
    plain = feed_forward(WINDOW, len(CLASSES))
    fit_classifier(plain, training, schedule, (silent, "FFNN"))
    return plain, fit_ae_ffnn(training, validation, len(CLASSES), schedule, silent)
