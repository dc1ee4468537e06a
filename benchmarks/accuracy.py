"""Scores the default model on real rigs that it was not trained on, and prints the tables.

Run: python benchmarks/accuracy.py DATA_FOLDER [BUNDLE]
The folder holds cwru/, mfpt/, hit/, uestc/ and ims/, each with a manifest.csv.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.signal import resample

from bearingwatch.assessment import FAULTS, NORMAL, NOT_JUDGED, UNCLEAR
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import ManifestEntry, read_manifest
from bearingwatch.units import Unit
from scorer.assessor import Assessor
from scorer.diagnose.summary import summarise
from scorer.evaluation.evaluation import Result, frames_of, labelled
from scorer.evaluation.metrics import score_models

SETS = ("cwru", "mfpt", "hit", "uestc", "ims")


@dataclass(frozen=True)
class Condition:
    """What is done to each frame, and to what is stated about it."""

    stated: Callable[[Kinematics], Kinematics] = lambda known: known
    snr_db: float | None = None
    rate_hz: int | None = None


def speed_times(factor: float) -> Condition:
    """Misstate the speed."""
    return Condition(lambda known: replace(known, rpm=known.rpm * factor))


def speed_within(low: float, high: float) -> Condition:
    """State only a range about the speed."""
    return Condition(
        lambda known: replace(known, rpm=None, rpm_range=(low * known.rpm, high * known.rpm))
    )


CONDITIONS = {
    "As recorded": Condition(),
    **{f"Speed off by {off:+.0%}": speed_times(1 + off) for off in (-0.03, 0.03, -0.1, 0.1)},
    # These put one fault's rate exactly on another's.
    **{f"Speed off by {off:+.0%}": speed_times(1 + off) for off in (-0.34, -0.13, 0.15, 0.51)},
    "Speed within 0.8 to 1.15 times": speed_within(0.8, 1.15),
    "Speed within 0.5 to 1.6 times": speed_within(0.5, 1.6),
    "Speed not stated": Condition(lambda known: replace(known, rpm=None)),
    "Bearing not stated": Condition(lambda known: replace(known, orders=None)),
    **{f"White noise, {snr_db} dB": Condition(snr_db=snr_db) for snr_db in (10, 4, 0, -4)},
    **{f"Resampled to {khz} kHz": Condition(rate_hz=1000 * khz) for khz in (6, 100)},
}


def assess(assessor: Assessor, entries: Iterable[ManifestEntry], how: Condition) -> list[Result]:
    """Judge each recording's one-second frames."""
    rng, results = np.random.default_rng(0), []
    for entry in entries:
        recording, frames = entry.open(), []
        for recorded in recording.frames(1.0):
            signal = resample(recorded, how.rate_hz, axis=1) if how.rate_hz else recorded
            if how.snr_db is not None:
                signal = signal + rng.normal(
                    0, signal.std() / 10 ** (how.snr_db / 20), signal.shape
                )
            frames.append(
                assessor.assess(
                    signal.astype(np.float32),
                    rate_hz=how.rate_hz or recording.rate_hz,
                    unit=Unit.UNKNOWN,
                    kinematics=how.stated(entry.kinematics),
                )
            )
        results.append(Result(entry, summarise(frames), tuple(frames)))
    return results


def by_frame(results: Sequence[Result]) -> list[tuple[str, str]]:
    """Return each frame's label and verdict."""
    return [(each.entry.label, frame.verdict) for each in results for frame in each.frames]


def by_record(results: Sequence[Result]) -> list[tuple[str, str]]:
    """Return each recording's label and verdict."""
    return [(each.entry.label, each.summary.verdict) for each in results]


def outcome(label: str, verdict: str) -> str:
    """Name what became of one label."""
    if verdict == label:
        return "right"
    if verdict in (UNCLEAR, *NOT_JUDGED):
        return UNCLEAR if verdict == UNCLEAR else "not judged"
    return "missed" if verdict == NORMAL else "false fault" if label == NORMAL else "wrong type"


def count(pairs: Sequence[tuple[str, str]], *outcomes: str, labels: Sequence[str] = ()) -> str:
    """Say how many of the pairs, or of those with one of `labels`, had one of `outcomes`."""
    found = Counter(outcome(*pair) for pair in pairs if not labels or pair[0] in labels)
    hits = sum(found[name] for name in outcomes)
    return f"{hits} of {found.total()} ({hits / found.total():.1%})"


def headline(sets: dict[str, list[Result]]) -> Iterator[Sequence[str]]:
    """Yield the figures on the recordings as they are."""
    cwru, ims, uestc = sets["cwru"], by_frame(sets["ims"]), by_record(sets["uestc"])
    clear = [each for each in cwru if each.entry.notes == "clear"]
    others = by_record([each for name in SETS if name != "ims" for each in sets[name]])
    flagged, healthy = ("false fault", UNCLEAR), [NORMAL]
    yield "Test", "Result"
    yield "CWRU, clear records named right", count(by_record(clear), "right")
    yield "CWRU, fault records of a wrong type", count(by_record(cwru), "wrong type", labels=FAULTS)
    yield "CWRU, fault records called `normal`", count(by_record(cwru), "missed", labels=FAULTS)
    yield "MFPT, frames right", count(by_frame(sets["mfpt"]), "right")
    yield "HIT, frames right", count(by_frame(sets["hit"]), "right")
    yield "IMS, healthy frames named as a fault", count(ims, "false fault", labels=healthy)
    yield "IMS, healthy frames `unclear`", count(ims, UNCLEAR, labels=healthy)
    yield "IMS, outer-race frames right", count(ims, "right", labels=["outer_race"])
    yield "Healthy records flagged, all but IMS", count(others, *flagged, labels=healthy)
    yield "UESTC, race records called `normal`", count(uestc, "missed", labels=FAULTS[:2])
    yield "UESTC, race records named right", count(uestc, "right", labels=FAULTS[:2])
    yield "UESTC, ball records called `normal`", count(uestc, "missed", labels=FAULTS[2:])


def members(sets: dict[str, list[Result]]) -> Iterator[Sequence[str]]:
    """Yield the ensemble beside its members, by frame."""
    yield "Frames", "Model", "Accuracy", "Macro AUROC", "Calibration error"
    everything = [each for results in sets.values() for each in results]
    for name, results in (("CWRU", sets["cwru"]), ("All five sets", everything)):
        for model, scores in score_models(*frames_of(results)).items():
            figures = f"{scores.accuracy:.1%}", f"{scores.auc:.3f}"
            yield name, model, *figures, f"{scores.calibration_error:.3f}"


def conditions(assessor: Assessor, entries: Sequence[ManifestEntry]) -> Iterator[Sequence[str]]:
    """Yield each condition's share of frames by outcome."""
    outcomes = ("right", UNCLEAR, "not judged", "missed", "wrong type", "false fault")
    yield "Condition", *(name.capitalize() for name in outcomes)
    for name, how in CONDITIONS.items():
        found = Counter(outcome(*pair) for pair in by_frame(assess(assessor, entries, how)))
        yield name, *(f"{found[each] / found.total():.1%}" for each in outcomes)


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Print Markdown. The first row is the header."""
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |" + ("" if number else "\n" + "|---" * len(row) + "|"))
    print(flush=True)


def main(folder: Path, model: Path | None = None) -> None:
    """Print the three tables of docs/accuracy.md."""
    assessor = Assessor(model)
    entries = {name: labelled(read_manifest(folder / name / "manifest.csv")) for name in SETS}
    sets = {name: assess(assessor, each, Condition()) for name, each in entries.items()}
    print(assessor.model_id, end="\n\n")
    print_table(headline(sets))
    print_table(members(sets))
    clear = [each for each in entries["cwru"] if each.notes == "clear" or each.label == NORMAL]
    print_table(
        conditions(assessor, [*clear, *entries["mfpt"], *entries["hit"], *entries["ims"][::9]])
    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
