"""Trains a bundle on a manifest's recordings, and tests the method on bearings held out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Literal, Protocol, TypeVar

import torch
from rich.progress import Progress

from bearingwatch.assessment import CLASSES, NORMAL
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry
from scorer.assessor import Assessor
from scorer.dsp.spectrum import Spectrum
from scorer.evaluation.evaluation import Evaluation, Result, assess_entry, labelled
from scorer.evaluation.metrics import in_order
from scorer.evaluation.provenance import provenance
from scorer.evaluation.wording import listed
from scorer.models.bundle import FRONT_END_VERSIONS, RATE_TOLERANCE, Bundle, Card, check_classes
from scorer.training.own_envelope import EnvelopeTrainer
from scorer.training.own_frames import Labelled, read_frames, survey
from scorer.training.own_raw import RawTrainer
from scorer.training.splits import folds_of, why_no_score

_MOST_CLASSES = 50
T = TypeVar("T")


class _Trainer(Protocol[T]):
    card: Card
    most_frames: int

    def read(self, spectra: Sequence[Spectrum], rate_hz: float, known: Kinematics, /) -> T: ...

    def fit(self, frames: Sequence[Labelled[T]], bars: Progress) -> Bundle: ...


@dataclass(frozen=True, slots=True)
class Trained:
    """A bundle trained on every bearing.

    Attributes:
        held_out: Each bearing as judged by a model trained without it; None if `no_score` says why.
        notes: What the user should know about the data.
    """

    bundle: Bundle
    held_out: Evaluation | None
    no_score: str
    notes: list[str]


def train_own(
    manifest: Sequence[ManifestEntry],
    front_end: Literal["envelope", "raw"],
    seed: int,
    bars: Progress,
) -> Trained:
    """Train on the labelled entries of a manifest."""
    entries = labelled(manifest)
    classes = labels = _classes_of(entries)
    if front_end == "envelope" and set(labels) <= set(CLASSES):
        classes = CLASSES  # or else a fault that the plant has not had yet gets another's name
    found = survey(entries, bars)
    card = Card(
        front_end=front_end,
        front_end_version=FRONT_END_VERSIONS[front_end],
        classes=classes,
        channels=found.channels,
        rate_hz=min(map(min, found.rates_hz.values())) if front_end == "raw" else None,
        made={
            "command": f"bearingwatch train MANIFEST --front-end {front_end} --seed {seed}",
            "data": f"{len(entries)} labelled recordings",
            "versions": {name: version(name) for name in ("bearingwatch", "numpy", "torch")},
            **provenance(entries),
        },
    )
    notes = _rate_notes(found.rates_hz, card.rate_hz) if card.rate_hz else []
    if skipped := len(manifest) - len(entries):
        notes.append(f"Rows skipped for a blank label: {skipped}.")
    if kept := [name for name in classes if name not in labels]:
        notes.append(f"No recording is labelled {listed(kept)}: kept from the default model.")
    if NORMAL not in classes:
        notes.append(f"No class is `{NORMAL}`, so this model calls every running bearing faulty.")
    torch.manual_seed(seed)
    if front_end == "raw":
        longest = max(entry.kinematics.frame_seconds for entry in entries)
        trained = _train(RawTrainer(card, longest), entries, bars)
    else:
        trained = _train(EnvelopeTrainer(card), entries, bars)
    return replace(trained, notes=notes + trained.notes)


def _classes_of(entries: Sequence[ManifestEntry]) -> tuple[str, ...]:
    classes = tuple(in_order(entry.label for entry in entries))
    if not 2 <= len(classes) <= _MOST_CLASSES:
        raise BearingwatchError(
            f"training takes 2 to {_MOST_CLASSES} classes, and the labels name {len(classes)}: "
            + listed(classes)
        )
    try:
        return check_classes(classes)
    except ValueError as error:
        raise BearingwatchError(f"in the manifest's labels: {error}") from error


def _rate_notes(rates_hz: dict[str, set[float]], lowest_hz: float) -> list[str]:
    highest_hz = lowest_hz * (1 + RATE_TOLERANCE)
    if all(max(rates) <= highest_hz for rates in rates_hz.values()):
        return []
    notes = [f"The sample rates differ, so all are resampled to the lowest, {lowest_hz:g} Hz."]
    if apart := [name for name, rates in rates_hz.items() if min(rates) > highest_hz]:
        notes.append(
            f"No recording of {listed(apart)} was made at that rate: "
            "the model may learn the recorder instead of the bearing."
        )
    return notes


def _train(trainer: _Trainer[T], entries: Sequence[ManifestEntry], bars: Progress) -> Trained:
    frames, unfit = read_frames(entries, trainer.read, trainer.most_frames, bars)
    notes = [f"Frames left out as {verdict}: {count}." for verdict, count in unfit.items()]
    usable = {(frame.label, frame.bearing) for frame in frames}
    no_score = why_no_score([each for each in entries if (each.label, each.bearing_id) in usable])
    folds = [] if no_score else folds_of(usable)
    overall = bars.add_task("Training", total=len(folds) + 1)
    with _passing_bars(bars):
        bundle = trainer.fit(frames, bars)
    bars.advance(overall)

    results: list[Result] = []
    for fold in folds:
        with _passing_bars(bars):
            assessor = Assessor(
                trainer.fit([each for each in frames if each.bearing not in fold], bars)
            )
            held = [entry for entry in entries if entry.bearing_id in fold]
            results += [
                assess_entry(entry, assessor) for entry in bars.track(held, description="Testing")
            ]
        bars.advance(overall)
    if results and (untested := len(entries) - len(results)):
        notes.append(f"Recordings not tested, as their bearing has no usable frame: {untested}.")
    return Trained(bundle, Evaluation.of(results) if results else None, no_score, notes)


@contextmanager
def _passing_bars(bars: Progress) -> Iterator[None]:
    """Clear one model's bars away, or several models' would overflow the terminal."""
    before = set(bars.task_ids)
    yield
    for task in set(bars.task_ids) - before:
        bars.remove_task(task)
