"""Reads a manifest's frames for training: an even share of each bearing, within a budget."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
from rich.progress import Progress

from bearingwatch.assessment import NORMAL, STOPPED
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry
from scorer.dsp.quality import NotJudgedError, check_running, check_signal
from scorer.dsp.spectrum import Spectrum, spectrum_of
from scorer.models.bundle import MAX_CHANNELS

T = TypeVar("T")
Reader = Callable[[Sequence[Spectrum], float, Kinematics], T]
"""Takes a frame's channels, their rate and what is known of the machine."""


@dataclass(frozen=True, slots=True)
class Labelled(Generic[T]):
    """A frame as a front end keeps it."""

    label: str
    bearing: str
    content: T


@dataclass(frozen=True, slots=True)
class Survey:
    """What the recordings have in common.

    Attributes:
        rates_hz: The sample rates found in each class.
    """

    channels: int
    rates_hz: dict[str, set[float]]


def survey(entries: Sequence[ManifestEntry], bars: Progress) -> Survey:
    """Open every recording, so that a bad one is refused before any training."""
    channels, rates_hz = 0, defaultdict(set)
    described: dict[object, tuple[str, str]] = {}
    for entry in bars.track(entries, description="Checking"):
        recording = entry.open()
        count = len(recording.channels)
        channels = channels or count
        if count > MAX_CHANNELS:
            raise BearingwatchError(
                f"{entry.path}: a model takes up to {MAX_CHANNELS} channels, not {count}"
            )
        if count != channels:
            raise BearingwatchError(
                f"every row must choose as many channels: {entries[0].path} has {channels}, "
                f"and {entry.path} has {count}"
            )
        said = (entry.label, entry.bearing_id)
        if described.setdefault((entry.path.resolve(), recording.channels), said) != said:
            raise BearingwatchError(f"{entry.path} is listed with two labels or two bearing_ids")
        rates_hz[entry.label].add(recording.rate_hz)
    return Survey(channels, dict(rates_hz))


def read_frames(
    entries: Sequence[ManifestEntry], reader: Reader[T], most: int, bars: Progress
) -> tuple[list[Labelled[T]], Counter[str]]:
    """Return about `most` frames at most, and count the verdicts of those unfit to learn from."""
    frames, unfit = [], Counter[str]()
    reasons: dict[str, str] = {}
    for entry, quota in bars.track(list(_quotas(entries, most)), description="Reading"):
        for found in _read_entry(entry, quota, reader):
            if isinstance(found, NotJudgedError):
                unfit[found.verdict] += 1
                reasons[entry.label] = f"In {entry.path}: {found.reason}"
            else:
                frames.append(Labelled(entry.label, entry.bearing_id, found))
    for label in sorted(reasons.keys() - {frame.label for frame in frames}):
        raise BearingwatchError(f"no frame of {label} is fit to learn from. {reasons[label]}")
    return frames, unfit


def by_bearing(frames: Sequence[Labelled[T]]) -> dict[tuple[str, str], list[Labelled[T]]]:
    """Group frames by (class, bearing)."""
    groups = defaultdict(list)
    for frame in frames:
        groups[frame.label, frame.bearing].append(frame)
    return groups


def balancing_weights(frames: Sequence[Labelled[T]]) -> list[float]:
    """Weigh frames so that each class counts alike, and each bearing within its class."""
    sizes = Counter((frame.label, frame.bearing) for frame in frames)
    bearings = Counter(label for label, _ in sizes)
    return [1 / (sizes[each.label, each.bearing] * bearings[each.label]) for each in frames]


def evenly(count: int, most: int) -> list[int]:
    """Choose at most `most` indices, spread over `count`."""
    chosen: list[int] = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return chosen


def _quotas(entries: Sequence[ManifestEntry], most: int) -> Iterator[tuple[ManifestEntry, int]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.label, entry.bearing_id].append(entry)
    share = math.ceil(most / len(groups))
    for group in groups.values():
        chosen = evenly(len(group), share)
        yield from ((group[index], share // len(chosen)) for index in chosen)


def _read_entry(
    entry: ManifestEntry, quota: int, reader: Reader[T]
) -> Iterator[T | NotJudgedError]:
    recording = entry.open()
    kinematics = replace(entry.kinematics, rpm=recording.rpm)
    seconds = kinematics.frame_seconds
    chosen = set(evenly(recording.sample_count // recording.frame_length(seconds), quota))
    for number, signal in enumerate(recording.frames(seconds)):
        if number not in chosen:
            continue
        if kinematics.rpm == 0:
            yield NotJudgedError(STOPPED, "the speed is 0")
            continue
        spectra = [spectrum_of(channel, recording.rate_hz) for channel in signal]
        try:
            for channel, spectrum in zip(signal, spectra, strict=True):
                check_signal(channel, spectrum)
            if entry.label == NORMAL:  # as in scoring: a fault may show only in the envelope
                check_running(spectra[0], recording.unit)
            yield reader(spectra, recording.rate_hz, kinematics)
        except NotJudgedError as refusal:
            yield refusal
