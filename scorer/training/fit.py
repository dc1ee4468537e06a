"""Fits the ensemble to examples, whatever front end made them."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from rich.progress import Progress
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from scorer.training.networks import AutoencoderFeedForward, Convolutional, Ensemble, feed_forward

_CHUNK = 1_000_000  # values that go through a network at once, outside training


@dataclass(frozen=True, slots=True)
class Examples:
    """Frames as a front end gives them (see `Inputs`), and the index of each one's class."""

    features: Tensor
    sequence: Tensor
    labels: Tensor

    def __getitem__(self, chosen: Tensor | slice) -> "Examples":
        return Examples(self.features[chosen], self.sequence[chosen], self.labels[chosen])

    def windows(self) -> tuple[Tensor, Tensor]:
        """Return every window on its own, with its frame's class."""
        return self.features.flatten(0, 1), self.labels.repeat_interleave(self.features.shape[1])


@dataclass(frozen=True, kw_only=True, slots=True)
class Schedule:
    """How long and how hard one network is trained."""

    epochs: int
    batch: int = 256
    learning_rate: float = 3e-3
    weight_decay: float = 0.1


def descend(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    count: int,
    schedule: Schedule,
    progress: tuple[Progress, str],
) -> None:
    """Train on `count` examples. `loss_of` takes the indices of a batch."""
    batch = min(schedule.batch, count)
    steps = schedule.epochs * (count // batch)
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, schedule.learning_rate, steps + 1)
    bars, title = progress
    bar = bars.add_task(title, total=steps)
    network.train()
    for _ in range(schedule.epochs):
        for chosen in torch.split(torch.randperm(count), batch)[: count // batch]:
            optimiser.zero_grad()
            torch.autograd.backward(loss_of(chosen))
            optimiser.step()
            rates.step()
            bars.advance(bar)
    network.eval()


def fit_classifier(
    network: nn.Module,
    examples: tuple[Tensor, Tensor],
    schedule: Schedule,
    progress: tuple[Progress, str],
) -> None:
    """Train a network on inputs and their classes."""
    inputs, labels = examples

    def loss_of(chosen: Tensor) -> Tensor:
        return cross_entropy(network(inputs[chosen].float()), labels[chosen])

    descend(network, loss_of, len(labels), schedule, progress)


def fit_ae_ffnn(
    training: tuple[Tensor, Tensor],
    validation: tuple[Tensor, Tensor],
    classes: int,
    schedule: Schedule,
    bars: Progress,
) -> AutoencoderFeedForward:
    """Follow the first paper: the autoencoder learns the class that a plain FFNN misses most."""
    windows, labels = training
    plain = feed_forward(windows.shape[1], classes)
    fit_classifier(plain, training, schedule, (bars, "Plain FFNN"))
    with torch.no_grad():
        missed = validation[1][plain(validation[0]).argmax(dim=1) != validation[1]]
    hardest = windows[labels == missed.bincount(minlength=classes).argmax()]

    network = AutoencoderFeedForward(windows.shape[1], classes)

    def loss_of(chosen: Tensor) -> Tensor:
        return mse_loss(network.autoencoder(hardest[chosen]), hardest[chosen])

    descend(network.autoencoder, loss_of, len(hardest), schedule, (bars, "Autoencoder"))
    network.autoencoder.requires_grad_(requires_grad=False)
    fit_classifier(network, training, schedule, (bars, "AE+FFNN"))
    return network


def calibrate(ensemble: Ensemble, validation: Examples) -> None:
    """Set the members' weights to those that best predict the validation frames."""
    size = max(_CHUNK // validation.sequence[0].numel() // 16, 1)
    chunks = zip(
        torch.split(validation.features, size), torch.split(validation.sequence, size), strict=True
    )
    with torch.no_grad():
        votes = torch.cat([ensemble.votes(features, each.float()) for features, each in chunks])
    start = ensemble.log_weights.detach().clone()
    optimiser = torch.optim.Adam([ensemble.log_weights], lr=0.05)
    for _ in range(200):
        optimiser.zero_grad()
        # With few frames, or all of them right, the weights stay near an even mean.
        drift = (ensemble.log_weights - start).square().sum()
        loss = cross_entropy(ensemble.pool(votes), validation.labels, reduction="sum") + drift
        torch.autograd.backward(loss)
        optimiser.step()


def fit_ensemble(
    training: Examples, validation: Examples, classes: int, schedule: Schedule, bars: Progress
) -> Ensemble:
    """Train both members, and weigh them."""
    ae_ffnn = fit_ae_ffnn(training.windows(), validation.windows(), classes, schedule, bars)
    cnn = Convolutional(training.sequence.shape[1], classes)
    fit_classifier(cnn, (training.sequence, training.labels), schedule, (bars, "CNN"))
    ensemble = Ensemble(ae_ffnn, cnn).eval()
    calibrate(ensemble, validation)
    return ensemble
