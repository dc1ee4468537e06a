"""Runs a model over a manifest's recordings, just as `diagnose` would, and scores it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from bearingwatch.assessment import Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.manifest import ManifestEntry
from scorer.assessor import Assessor
from scorer.diagnose import diagnose_recording
from scorer.evaluation.metrics import Scores, score_models, score_verdicts


@dataclass(frozen=True, slots=True)
class Result:
    """What a model said of one labelled recording, and of each of its frames."""

    entry: ManifestEntry
    summary: Assessment
    frames: tuple[Assessment, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class Evaluation:
    """The scores of some results.

    Attributes:
        models: By frame, for the ensemble and each member.
    """

    results: Sequence[Result]
    models: dict[str, Scores]
    frame_verdicts: Scores
    recording_verdicts: Scores

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Evaluation":
        """Score them."""
        labels, frames = frames_of(results)
        return cls(
            results=results,
            models=score_models(labels, frames),
            frame_verdicts=score_verdicts(labels, frames),
            recording_verdicts=score_verdicts(
                [each.entry.label for each in results], [each.summary for each in results]
            ),
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the scores as `evaluate --json` prints them."""
        return {
            "models": {name: asdict(scores) for name, scores in self.models.items()},
            "frame_verdicts": asdict(self.frame_verdicts),
            "recording_verdicts": asdict(self.recording_verdicts),
            "recordings": [
                {
                    "file": str(each.entry.path),
                    "channel": each.entry.channel,
                    "bearing_id": each.entry.bearing_id,
                    "label": each.entry.label,
                    "verdict": each.summary.verdict,
                    "reason": each.summary.reason,
                    "probabilities": each.summary.probabilities,
                }
                for each in self.results
            ],
        }


def labelled(entries: Iterable[ManifestEntry]) -> list[ManifestEntry]:
    """Return the entries that have a label, or refuse if none has."""
    if found := [entry for entry in entries if entry.label]:
        return found
    raise BearingwatchError("no recording in the manifest has a label. Fill in its `label` column")


def assess_entry(entry: ManifestEntry, assessor: Assessor) -> Result:
    """Judge every frame of a recording."""
    recording = entry.open()
    try:
        assessor.check_fit(len(recording.channels), recording.rate_hz)
    except BearingwatchError as error:
        raise BearingwatchError(f"{entry.path}: {error}") from error
    found = diagnose_recording(recording, entry.kinematics, assessor)
    return Result(
        entry, found.summary, tuple(replace(each, indicators={}) for each in found.frames)
    )


def frames_of(results: Sequence[Result]) -> tuple[list[str], list[Assessment]]:
    """Return every frame's true label, and its assessment."""
    return (
        [each.entry.label for each in results for _ in each.frames],
        [frame for each in results for frame in each.frames],
    )
