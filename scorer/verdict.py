"""From probabilities to a verdict, for a frame and for a whole recording."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median

from bearingwatch.assessment import BALL, NORMAL, STOPPED, UNCLEAR, Assessment

# A fault is named once it is more likely than not, and holds this share of the faults' total.
_CLEAR_SHARE = 0.6
_A_FEW = 5


def decide(probabilities: dict[str, float]) -> tuple[str, str]:
    """Return the verdict, and the reason where it is no class."""
    healthy = probabilities.get(NORMAL, 0.0)
    if healthy >= 0.5:
        return NORMAL, ""
    likeliest = max(
        (name for name in probabilities if name != NORMAL), key=probabilities.__getitem__
    )
    if probabilities[likeliest] >= max(_CLEAR_SHARE * (1 - healthy), 0.5):
        return likeliest, ""
    return UNCLEAR, "the evidence fits no single fault; check the speed and the bearing"


def summarise(frames: Sequence[Assessment]) -> Assessment:
    """Judge a recording by its frames' mean probabilities. Levels and speed are medians."""
    judged = [frame for frame in frames if frame.probabilities]
    verdict, reason = _commonest(frames)
    counted = judged or frames
    names = dict.fromkeys(name for frame in counted for name in frame.indicators)
    speeds = [frame.rpm for frame in counted if frame.rpm is not None]
    summary = Assessment(
        verdict=verdict,
        reason=reason,
        indicators={
            name: median(frame.indicators[name] for frame in counted if name in frame.indicators)
            for name in names
        },
        rpm=median(speeds) if speeds else None,
        scoring_ms=sum(frame.scoring_ms for frame in frames),
    )
    # Frames unlike a `raw` model's training data are unclear, and have no probabilities.
    unfamiliar = [each for each in frames if each.verdict == UNCLEAR and not each.probabilities]
    if unfamiliar and len(unfamiliar) >= len(judged):
        return replace(summary, verdict=UNCLEAR, reason=unfamiliar[0].reason)
    stops = sum(frame.verdict == STOPPED for frame in frames) if len(judged) >= _A_FEW else 0
    if 3 * len(judged) < len(frames) - stops or not judged:
        others = [each for each in frames if not each.probabilities]
        verdict, reason = _commonest(others)
        return replace(summary, verdict=verdict, reason=reason)
    verdict, reason = decide(_mean([frame.probabilities for frame in judged]))
    if verdict == UNCLEAR == summary.verdict:
        reason = summary.reason
    if verdict in (NORMAL, UNCLEAR) and len(judged) >= _A_FEW:
        # A ball's defect meets the races only now and then, so it may show in just some frames.
        worst_first = sorted(judged, key=lambda frame: -frame.probabilities.get(BALL, 0))
        worse_half = worst_first[: math.ceil(len(judged) / 2)]
        if decide(_mean([frame.probabilities for frame in worse_half]))[0] == BALL:
            verdict, judged = BALL, worse_half
            reason = "it comes and goes; the probabilities are of the worse half of the frames"
    return replace(
        summary,
        verdict=verdict,
        reason=reason,
        probabilities=_mean([frame.probabilities for frame in judged]),
        members={
            name: _mean([each.members[name] for each in judged]) for name in judged[0].members
        },
    )


def _commonest(frames: Sequence[Assessment]) -> tuple[str, str]:
    verdict, _ = Counter(frame.verdict for frame in frames).most_common(1)[0]
    return verdict, next(frame.reason for frame in frames if frame.verdict == verdict)


def _mean(each: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(probabilities[name] for probabilities in each) for name in each[0]}
