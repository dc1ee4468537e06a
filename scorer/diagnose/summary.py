"""One verdict from the frames of a recording, which need not fit in memory."""

import math
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from bearingwatch.assessment import BALL, NORMAL, STOPPED, UNCLEAR, Assessment
from bearingwatch.recordings.series import Scratch
from scorer.verdict import decide

_A_FEW = 5
_LEVEL_BYTES_IN_MEMORY = 2**16


def summarise(frames: Sequence[Assessment]) -> Assessment:
    """Judge a recording by its frames' mean probabilities. Levels and speed are medians."""
    every, judged, others = _Tally(), _Tally(), _Tally()
    for frame in frames:
        every.count(frame)
        group = judged if frame.probabilities else others
        group.count(frame)
        group.keep_levels(frame)
    counted = judged if judged.total else others
    verdict, reason = every.commonest()
    summary = Assessment(
        verdict=verdict,
        reason=reason,
        indicators={name: _median(levels) for name, levels in counted.levels.items()},
        rpm=_median(counted.speeds) if counted.speeds.size else None,
        scoring_ms=every.scoring_ms,
    )
    # Frames unlike a `raw` model's training data are unclear, and have no probabilities.
    if others.verdicts[UNCLEAR] >= max(judged.total, 1):
        return replace(summary, verdict=UNCLEAR, reason=others.reasons[UNCLEAR])
    stops = every.verdicts[STOPPED] if judged.total >= _A_FEW else 0
    if 3 * judged.total < every.total - stops or not judged.total:
        verdict, reason = others.commonest()
        return replace(summary, verdict=verdict, reason=reason)
    probabilities, members = _means(each for each in frames if each.probabilities)
    verdict, reason = decide(probabilities)
    if verdict == UNCLEAR == summary.verdict:
        reason = summary.reason
    if verdict in (NORMAL, UNCLEAR) and judged.total >= _A_FEW:
        # A ball's defect meets the races only now and then, so it may show in just some frames.
        worse = _means(_worse_half(frames, judged.total))
        if decide(worse[0])[0] == BALL:
            verdict, (probabilities, members) = BALL, worse
            reason = "it comes and goes; the probabilities are of the worse half of the frames"
    return replace(
        summary, verdict=verdict, reason=reason, probabilities=probabilities, members=members
    )


class _Tally:
    """What a summary needs of some frames, so that the frames need not stay in memory."""

    def __init__(self) -> None:
        self.total, self.scoring_ms = 0, 0.0
        self.verdicts = Counter[str]()
        self.reasons: dict[str, str] = {}
        self.levels = defaultdict[str, Scratch](partial(Scratch, _LEVEL_BYTES_IN_MEMORY))
        self.speeds = Scratch(_LEVEL_BYTES_IN_MEMORY)

    def count(self, frame: Assessment) -> None:
        self.total += 1
        self.scoring_ms += frame.scoring_ms
        self.verdicts[frame.verdict] += 1
        self.reasons.setdefault(frame.verdict, frame.reason)

    def keep_levels(self, frame: Assessment) -> None:
        for name, level in frame.indicators.items():
            self.levels[name].append(struct.pack("d", level))
        if frame.rpm is not None:
            self.speeds.append(struct.pack("d", frame.rpm))

    def commonest(self) -> tuple[str, str]:
        verdict, _ = self.verdicts.most_common(1)[0]
        return verdict, self.reasons[verdict]


def _median(values: Scratch) -> float:
    return float(np.median(np.frombuffer(values.read(0, values.size))))


def _worse_half(frames: Sequence[Assessment], judged: int) -> Iterable[Assessment]:
    """Return the half of the judged frames in which a ball fault is likeliest."""
    ball = np.fromiter(
        (each.probabilities.get(BALL, 0) if each.probabilities else -1 for each in frames), float
    )
    chosen = np.zeros(len(ball), bool)
    chosen[np.argsort(-ball, kind="stable")[: math.ceil(judged / 2)]] = True
    return compress(frames, chosen)


def _means(frames: Iterable[Assessment]) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """Return the ensemble's mean probabilities, and each member's."""
    count, sums = 0, defaultdict[str, defaultdict[str, float]](lambda: defaultdict(float))
    for frame in frames:
        count += 1
        for member, probabilities in (("", frame.probabilities), *frame.members.items()):
            for name, probability in probabilities.items():
                sums[member][name] += probability
    means = {
        member: {name: total / count for name, total in totals.items()}
        for member, totals in sums.items()
    }
    return means.pop(""), means
