"""How often a `raw` model says `unclear`: on its own bearings at other loads, and on strangers.

Run: python benchmarks/unfamiliar.py DATA_FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

from rich.progress import Progress

from bearingwatch.assessment import NOT_JUDGED, UNCLEAR
from bearingwatch.manifest import ManifestEntry, read_manifest
from scorer.assessor import Assessor
from scorer.evaluation.evaluation import labelled
from scorer.training.own_model import train_own

FRAMES = 3  # of each recording, as the CNN is slow


def report(title: str, entries: list[ManifestEntry], assessor: Assessor) -> None:
    """Print how the first frames of each recording fare."""
    outcomes = Counter()
    for entry in entries:
        recording = entry.open()
        for _, signal in zip(range(FRAMES), recording.frames(1), strict=False):
            verdict = assessor.assess(
                signal, rate_hz=recording.rate_hz, unit=recording.unit, kinematics=entry.kinematics
            ).verdict
            outcome = "right" if verdict == entry.label else "wrong"
            outcomes[verdict if verdict in (UNCLEAR, *NOT_JUDGED) else outcome] += 1
    print(f"  {title}: {outcomes.total()} frames, {dict(outcomes)}")


def main(data: Path) -> None:
    """Train on part of CWRU, then on part of UESTC."""
    sets = {
        name: labelled(read_manifest(data / name / "manifest.csv"))
        for name in ("cwru", "mfpt", "hit", "ims", "uestc")
    }
    sets["ims"] = sets["ims"][::41]
    own = [each for each in sets["cwru"] if each.bearing_id.endswith(("021", "normal"))]
    trials = {
        "cwru": (own, [each for each in own if each.load in ("0 hp", "1 hp")]),
        "uestc": (sets["uestc"], [each for each in sets["uestc"] if each.kinematics.rpm != 1200]),
    }
    for name, (bearings, training) in trials.items():
        assessor = Assessor(train_own(training, "raw", 0, Progress(disable=True)).bundle)
        print(f"Trained on {len(training)} {name} recordings")
        rest = [each for each in bearings if each not in training]
        report("its own bearings, at another load or speed", rest, assessor)
        for other, entries in sets.items():
            strangers = [
                each
                for each in entries
                if each not in bearings and each.rate_hz >= assessor.card.rate_hz
            ]
            if strangers:
                report(f"other bearings, {other}", strangers, assessor)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
