"""The frame that an exhibit shows: its plots, and its sound."""

import io
from collections import deque
from dataclasses import replace
from functools import lru_cache

import numpy as np
import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings import open_recording
from monitor.evidence import Exhibit
from scorer.dsp.spectrum import Floats
from scorer.report.chart import Chart
from scorer.report.plots import plots_of
from scorer.report.views import FEWEST_SAMPLES, Views, spikiest_channel, views_of

_LONGEST_SOUND_S = 30.0
_PLAYABLE_HZ = (3000, 384_000)


@lru_cache(maxsize=8)
def exhibit_plots(
    exhibits: tuple[Exhibit, ...], kinematics: Kinematics, fault: str
) -> tuple[list[list[Chart]], int | None]:
    """Draw each one's last frame. Of several channels, also return which was drawn."""
    views: list[Views] = []
    channel = channels = 0
    for exhibit in exhibits:
        known = kinematics if exhibit.rpm is None else replace(kinematics, rpm=exhibit.rpm)
        frame = _last_frame(exhibit, known.frame_seconds)
        if not views:
            channel, channels = spikiest_channel(frame), len(frame)
        signal = frame[min(channel, len(frame) - 1)]
        views.append(views_of(signal, exhibit.rate_hz, exhibit.unit, known))
    return plots_of(views, kinematics.orders, fault), channel if channels > 1 else None


def sound_of(exhibit: Exhibit) -> bytes:
    """Return a WAV file that any browser plays, at a set loudness: most vibration is faint."""
    frame = next(open_recording(exhibit.path).frames(_LONGEST_SOUND_S))
    signal = frame[spikiest_channel(frame)].astype(np.float64)
    signal -= signal.mean()
    signal *= 0.5 / (np.abs(signal).max() or 1)
    wav = io.BytesIO()
    rate_hz = round(np.clip(exhibit.rate_hz, *_PLAYABLE_HZ))
    soundfile.write(wav, signal, rate_hz, subtype="PCM_16", format="WAV")
    return wav.getvalue()


def _last_frame(exhibit: Exhibit, seconds: float) -> Floats:
    recording = open_recording(exhibit.path)
    (frame,) = deque(recording.frames(recording.frame_seconds or seconds), maxlen=1)
    if frame.shape[-1] < FEWEST_SAMPLES:
        raise BearingwatchError(f"the frame has only {frame.shape[-1]} samples")
    return frame
