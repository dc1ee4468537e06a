"""A `raw` model for own recordings: the papers' networks, trained from nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor

from bearingwatch.kinematics import Kinematics
from scorer.dsp.spectrum import Floats, Spectrum
from scorer.front_ends.raw import at_rate
from scorer.models.bundle import Bundle, Card
from scorer.models.familiar import remember, signature_of
from scorer.models.inputs import WINDOW, raw_inputs, waveform_inputs
from scorer.training.export import export_graph
from scorer.training.fit import Examples, Schedule, calibrate, fit_ae_ffnn, fit_classifier
from scorer.training.networks import Convolutional, Ensemble
from scorer.training.own_frames import Labelled, balancing_weights, by_bearing, evenly
from scorer.training.quantise import is_as_good, quantised

_MOST_SAMPLES = 48_000_000
_HOP, _MOST_WINDOWS = 7, 60_000
_CROP, _MOST_CROPS = 256, 4800
_FEWEST_CROPS = 640
_WINDOWS = Schedule(epochs=4, weight_decay=0.01)
_CROPS = Schedule(epochs=1, batch=16, learning_rate=5e-3, weight_decay=0.01)
_VALIDATION_STEP = 8
_VALIDATION_FRAMES, _VALIDATION_SAMPLES = 48, 40 * WINDOW
_RANGE_FRAMES, _RANGE_SAMPLES = 48, 100 * WINDOW
_CHECKED_FRAMES = 500


class Waveform(NamedTuple):
    """A frame at the model's rate: its z-scored channels, and their signatures."""

    samples: Floats
    signature: Floats


class RawTrainer:
    """Reads frames and fits bundles for one card."""

    def __init__(self, card: Card, longest_frame_seconds: float) -> None:
        self.card = card
        frame_samples = card.channels * (card.rate_hz or 1) * longest_frame_seconds
        self.most_frames = max(round(_MOST_SAMPLES / frame_samples), 1)

    def read(self, spectra: Sequence[Spectrum], rate_hz: float, _: Kinematics) -> Waveform:
        """Resample a frame as scoring will."""
        fitted = at_rate(spectra, rate_hz, self.card.rate_hz or rate_hz)
        return Waveform(raw_inputs(fitted).sequence[0], signature_of(fitted))

    def fit(self, frames: Sequence[Labelled[Waveform]], bars: Progress) -> Bundle:
        """Train a bundle, and make its graph as fast as its accuracy allows."""
        plain = self.fit_plain(frames, bars)
        return replace(plain, graph=self.fastest(plain.graph, frames))

    def fit_plain(self, frames: Sequence[Labelled[Waveform]], bars: Progress) -> Bundle:
        """Train the AE+FFNN on overlapping windows, and the CNN on short crops."""
        training, validation = self._split(frames)
        classes = len(self.card.classes)
        samples = sum(each.content.samples.shape[1] for each in training)
        length = min(_VALIDATION_SAMPLES, *(each.content.samples.shape[1] for each in validation))
        crops, labels = self._crops(validation, _VALIDATION_FRAMES, length // WINDOW * WINDOW)
        windows = crops.unfold(2, WINDOW, WINDOW).transpose(1, 2).flatten(2)
        held = Examples(windows, crops, labels)

        windows, labels = self._crops(training, min(samples // _HOP, _MOST_WINDOWS), WINDOW)
        ae_ffnn = fit_ae_ffnn((windows.flatten(1), labels), held.windows(), classes, _WINDOWS, bars)
        cnn = Convolutional(self.card.channels, classes)
        count = min(max(2 * samples // _CROP, _FEWEST_CROPS), _MOST_CROPS)
        fit_classifier(cnn, self._crops(training, count, _CROP), _CROPS, (bars, "CNN"))
        # It answers only on frames like its own, so those are the ones to calibrate on.
        ensemble = Ensemble(ae_ffnn, cnn).eval()
        calibrate(ensemble, held)
        familiar = remember(
            {
                key: np.stack([each.content.signature for each in group])
                for key, group in by_bearing(frames).items()
            }
        )
        return Bundle(self.card, export_graph(ensemble, held), familiar)

    def fastest(self, graph: bytes, frames: Sequence[Labelled[Waveform]]) -> bytes:
        """Return the graph in integers, unless the validation frames show that to be worse."""
        training, validation = self._split(frames)
        ranging, checked = (
            [part[index] for index in evenly(len(part), most)]
            for part, most in ((training, _RANGE_FRAMES), (validation, _CHECKED_FRAMES))
        )
        # Finding the ranges keeps every layer's output, so long frames are cut.
        fast = quantised(
            graph, [waveform_inputs(each.content.samples[:, :_RANGE_SAMPLES]) for each in ranging]
        )
        inputs = [waveform_inputs(each.content.samples) for each in checked]
        labels = [self.card.classes.index(each.label) for each in checked]
        return fast if is_as_good(fast, graph, inputs, labels) else graph

    def _split(
        self, frames: Sequence[Labelled[Waveform]]
    ) -> tuple[list[Labelled[Waveform]], list[Labelled[Waveform]]]:
        """Set frames aside to choose the autoencoder's class and the weights; never for a score."""
        training, validation = [], []
        for name in self.card.classes:
            own = [each for each in frames if each.label == name]
            validation += own[_VALIDATION_STEP - 1 :: _VALIDATION_STEP] or own
            del own[_VALIDATION_STEP - 1 :: _VALIDATION_STEP]
            training += own
        return training, validation

    def _crops(
        self, frames: Sequence[Labelled[Waveform]], count: int, length: int
    ) -> tuple[Tensor, Tensor]:
        """Cut at random places, evenly from each class. The shape is (count, channels, length)."""
        draws = torch.multinomial(torch.tensor(balancing_weights(frames)), count, replacement=True)
        crops, labels = [], []
        for frame, drawn in zip(frames, draws.bincount(minlength=len(frames)), strict=True):
            every = torch.from_numpy(frame.content.samples).unfold(1, length, 1).transpose(0, 1)
            crops.append(every[torch.randint(len(every), (int(drawn),))])
            labels += [self.card.classes.index(frame.label)] * int(drawn)
        return torch.cat(crops), torch.tensor(labels)
