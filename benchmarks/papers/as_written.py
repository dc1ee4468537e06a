"""Trains the AE+FFNN as its paper's Table 3 says, in place of the product's schedule."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from bearingwatch.assessment import CLASSES
from benchmarks.papers.records import Labelled
from scorer.models.inputs import WINDOW
from scorer.training.networks import AutoencoderFeedForward, feed_forward

_BATCH = 8


@dataclass(frozen=True, kw_only=True, slots=True)
class Stopping:
    """The most epochs to run, and how many may pass without a lower validation loss."""

    epochs: int
    patience: int


UNABRIDGED = Stopping(epochs=500, patience=100)
SHORTENED = Stopping(epochs=100, patience=20)


def fit_until_stale(
    network: nn.Module,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    training: tuple[Tensor, Tensor],
    validation: Labelled | None,
    stopping: Stopping,
) -> int:
    """Run Adam at 0.001, and return the number of epochs.

    Without validation data, every epoch is run. The last weights are kept, not the best: the paper
    does not say, and that is Keras's default.
    """
    for layer in network.modules():
        if isinstance(layer, nn.Linear) and layer.weight.requires_grad:  # as Keras starts them
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, eps=1e-7, fused=True)
    lowest, best_epoch = math.inf, 0
    for epoch in range(1, stopping.epochs + 1):
        order = torch.randperm(len(training[0]))
        for inputs, targets in zip(*(each[order].split(_BATCH) for each in training), strict=True):
            optimiser.zero_grad()
            loss_of(network(inputs), targets).backward()
            optimiser.step()
        if validation is not None:
            with torch.no_grad():
                loss = float(loss_of(network(validation[0]), validation[1]))
            if loss < lowest:
                lowest, best_epoch = loss, epoch
            if epoch - best_epoch >= stopping.patience:
                return epoch
    return stopping.epochs


def fit_as_written(
    training: Labelled, validation: Labelled, stopping: Stopping
) -> tuple[nn.Module, nn.Module]:
    """Return the plain FFNN and the AE+FFNN."""
    windows, labels = training
    plain = feed_forward(WINDOW, len(CLASSES))
    fit_until_stale(plain, cross_entropy, training, validation, stopping)
    missed = validation[1][plain(validation[0]).argmax(dim=1) != validation[1]]
    hardest = windows[labels == missed.bincount(minlength=len(CLASSES)).argmax()]

    network = AutoencoderFeedForward(WINDOW, len(CLASSES))
    fit_until_stale(network.autoencoder, mse_loss, (hardest, hardest), None, stopping)
    network.autoencoder.requires_grad_(requires_grad=False)
    fit_until_stale(network, cross_entropy, training, validation, stopping)
    return plain, network
