"""An `envelope` model for own recordings: the default model, tuned on them.

A few bearings cannot teach what a fault looks like; the default model's simulated machines did.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor
from torch.nn.functional import cross_entropy

from bearingwatch.assessment import CLASSES
from bearingwatch.kinematics import Kinematics
from scorer.dsp.spectrum import Spectrum
from scorer.front_ends.envelope import mended, tables_of
from scorer.models.bundle import Bundle, Card
from scorer.models.inputs import Inputs, envelope_inputs
from scorer.speeds import speeds_of
from scorer.training.export import export_graph
from scorer.training.fit import Examples, Schedule, calibrate, descend
from scorer.training.networks import Ensemble
from scorer.training.own_frames import Labelled, balancing_weights, by_bearing, evenly
from scorer.training.pretrained import pretrained
from scorer.training.splits import folds_of

_MOST_TABLES = 12_000
_KNOWN_CLASSES = Schedule(epochs=1, batch=32, learning_rate=1e-4, weight_decay=0)
_NEW_CLASSES = replace(_KNOWN_CLASSES, learning_rate=2e-3)
_FEWEST_DRAWS, _DRAWS_PER_FRAME = 3200, 4
_NOISE = 0.15
_SMOOTHING = 0.05
_CALIBRATION_FRAMES = 8  # of one bearing and class: more would say little that is new


class EnvelopeTrainer:
    """Reads frames and fits bundles for one card."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.most_frames = _MOST_TABLES // card.channels

    def read(self, spectra: Sequence[Spectrum], rate_hz: float, kinematics: Kinematics) -> Inputs:
        """Lay out a frame at its likeliest speed."""
        spectra = mended(spectra, rate_hz, kinematics)
        shaft_hz = speeds_of(spectra[0], rate_hz, kinematics)[0].shaft_hz
        return envelope_inputs(tables_of(spectra, shaft_hz, kinematics))

    def fit(self, frames: Sequence[Labelled[Inputs]], bars: Progress) -> Bundle:
        """Tune on all frames. The members are weighed by how they do on bearings held out."""
        ensemble = self.tune(frames, bars)
        fitted = []
        for fold in folds_of((each.label, each.bearing) for each in frames):
            trial = self.tune([each for each in frames if each.bearing not in fold], bars)
            calibrate(trial, self.examples(_few([each for each in frames if each.bearing in fold])))
            fitted.append(trial.log_weights.detach())
        if fitted:
            weights = torch.stack(fitted).mean(dim=0).exp()
            # A few bearings that went well are no ground for more confidence.
            ensemble.log_weights.data = (weights / weights.sum().clamp(min=1)).log()
        return Bundle(self.card, export_graph(ensemble, self.examples(frames[:1])))

    def tune(self, frames: Sequence[Labelled[Inputs]], bars: Progress) -> Ensemble:
        """Train both members a little further, on balanced and noisy draws of the frames."""
        ensemble = pretrained(self.card.classes, self.card.channels)
        count = max(_FEWEST_DRAWS, _DRAWS_PER_FRAME * len(frames))
        draws = torch.multinomial(torch.tensor(balancing_weights(frames)), count, replacement=True)
        # Classes with no frame stay out of the loss, which would teach that they never occur.
        taught = torch.tensor(sorted({self.card.classes.index(each.label) for each in frames}))

        def loss_of(chosen: Tensor) -> Tensor:
            batch = self.examples([frames[index] for index in draws[chosen].tolist()])
            noisy = (
                each + _NOISE * torch.randn_like(each) for each in (batch.features, batch.sequence)
            )
            votes = ensemble.votes(*noisy)[..., taught]
            labels = torch.searchsorted(taught, batch.labels).repeat_interleave(votes.shape[1])
            return cross_entropy(votes.flatten(0, 1), labels, label_smoothing=_SMOOTHING)

        schedule = _KNOWN_CLASSES if set(self.card.classes) <= set(CLASSES) else _NEW_CLASSES
        descend(ensemble, loss_of, count, schedule, (bars, "Tuning"))
        return ensemble

    def examples(self, frames: Sequence[Labelled[Inputs]]) -> Examples:
        """Stack frames."""
        return Examples(
            torch.from_numpy(np.concatenate([each.content.features for each in frames])).float(),
            torch.from_numpy(np.concatenate([each.content.sequence for each in frames])).float(),
            torch.tensor([self.card.classes.index(each.label) for each in frames]),
        )


def _few(frames: Sequence[Labelled[Inputs]]) -> list[Labelled[Inputs]]:
    return [
        group[index]
        for group in by_bearing(frames).values()
        for index in evenly(len(group), _CALIBRATION_FRAMES)
    ]
