"""What each front end feeds the networks. Scoring and training both come here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scorer.dsp.order_table import OrderTable
from scorer.dsp.spectrum import Floats, Spectrum

WINDOW = 120


class Inputs(NamedTuple):
    """A batch of frames. The field names are those of the graph's inputs.

    Attributes:
        features: Shape (frames, windows, features), for the AE+FFNN.
        sequence: Shape (frames, channels, length), for the CNN.
    """

    features: Floats
    sequence: Floats


def envelope_inputs(channels: Sequence[OrderTable]) -> Inputs:
    """Return one frame, with its channels' tables one below the other."""
    return Inputs(
        features=np.concatenate([table.best for table in channels])[None, None],
        sequence=np.concatenate([table.columns for table in channels])[None],
    )


def raw_inputs(channels: Sequence[Spectrum]) -> Inputs:
    """Return one frame as the papers take it: z-scored, whole and in windows of 120 samples."""
    return waveform_inputs(np.stack([channel.standard for channel in channels]))


def waveform_inputs(signal: Floats) -> Inputs:
    """Return one frame of z-scored samples, shape (channels, length)."""
    count = signal.shape[1] // WINDOW
    windows = signal[:, : count * WINDOW].reshape(len(signal), count, WINDOW).swapaxes(0, 1)
    return Inputs(features=windows.reshape(1, count, -1), sequence=signal[None])
