"""The two papers' networks, and the ensemble of them. Each member returns logits."""

import itertools
import math

import torch
from torch import Tensor, nn

_FILTERS = 64
_NARROWEST = 60


def feed_forward(inputs: int, classes: int) -> nn.Sequential:
    """Return the first paper's classifier: for 121 inputs, 121-242-121-60-classes."""
    sizes = (inputs, 2 * inputs, inputs, _NARROWEST)
    hidden = [(nn.Linear(*pair), nn.ReLU()) for pair in itertools.pairwise(sizes)]
    return nn.Sequential(*itertools.chain(*hidden), nn.Linear(_NARROWEST, classes))


def autoencoder(inputs: int) -> nn.Sequential:
    """Return the first paper's autoencoder: for 120 inputs, 120-60-120."""
    return nn.Sequential(nn.Linear(inputs, inputs // 2), nn.ReLU(), nn.Linear(inputs // 2, inputs))


class AutoencoderFeedForward(nn.Module):
    """A classifier of windows, which also sees how badly an autoencoder rebuilds each."""

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.autoencoder = autoencoder(inputs)
        self.classifier = feed_forward(inputs + 1, classes)

    def forward(self, windows: Tensor) -> Tensor:
        """Take shape (..., inputs)."""
        error = (self.autoencoder(windows) - windows).square().mean(dim=-1, keepdim=True)
        logits: Tensor = self.classifier(torch.cat([windows, error], dim=-1))
        return logits


class Convolutional(nn.Module):
    """The second paper's 1D CNN: blocks of convolution, batch norm and ReLU, then a mean."""

    def __init__(self, channels: int, classes: int, blocks: int = 4) -> None:
        super().__init__()
        layers = [
            (nn.Conv1d(width, _FILTERS, 3, padding=1), nn.BatchNorm1d(_FILTERS), nn.ReLU())
            for width in [channels] + [_FILTERS] * (blocks - 1)
        ]
        self.blocks = nn.Sequential(*itertools.chain(*layers))
        self.classifier: nn.Module = nn.Linear(_FILTERS, classes)

    def forward(self, sequence: Tensor) -> Tensor:
        """Take shape (frames, channels, length)."""
        logits: Tensor = self.classifier(self.blocks(sequence).mean(dim=-1))
        return logits


class Ensemble(nn.Module):
    """A weighted mean of the members' log-probabilities. The weights also calibrate it."""

    def __init__(self, ae_ffnn: nn.Module, cnn: nn.Module) -> None:
        super().__init__()
        self.ae_ffnn, self.cnn = ae_ffnn, cnn
        self.log_weights = nn.Parameter(torch.full((2, 1), math.log(0.5)))

    def votes(self, features: Tensor, sequence: Tensor) -> Tensor:
        """Return log-probabilities, shape (frames, members, classes)."""
        by_window = self.ae_ffnn(features).log_softmax(dim=-1)
        return torch.stack([by_window.mean(dim=1), self.cnn(sequence)], dim=1).log_softmax(dim=-1)

    def pool(self, votes: Tensor) -> Tensor:
        """Return the ensemble's logits."""
        return (votes * self.log_weights.exp()).sum(dim=1)

    def forward(self, features: Tensor, sequence: Tensor) -> Tensor:
        """Return probabilities, shape (frames, the ensemble and then each member, classes)."""
        votes = self.votes(features, sequence)
        return torch.cat([self.pool(votes).unsqueeze(1), votes], dim=1).softmax(dim=-1)
