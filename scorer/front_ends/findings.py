"""What both front ends do with their numbers."""

from collections.abc import Iterable, Sequence

from bearingwatch.assessment import MEMBERS, Assessment
from scorer.dsp.spectrum import Floats
from scorer.verdict import decide


def assessment_of(probabilities: Floats, classes: Sequence[str]) -> Assessment:
    """Take one frame of `Runtime.probabilities`."""
    ensemble, *members = (dict(zip(classes, row, strict=True)) for row in probabilities.tolist())
    verdict, reason = decide(ensemble)
    return Assessment(
        verdict=verdict,
        reason=reason,
        probabilities=ensemble,
        members=dict(zip(MEMBERS, members, strict=True)),
    )


def highest(channels: Iterable[dict[str, float]]) -> dict[str, float]:
    """Return each indicator's highest level."""
    found, *others = channels
    for levels in others:
        found = found | {name: max(level, found.get(name, level)) for name, level in levels.items()}
    return found
