"""Scores from true labels and assessments.

What got no answer counts as wrong in accuracy, recall and F-measure, and has a column of its own
in the confusion matrix. AUC and calibration need probabilities, so they cover what has them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from bearingwatch.assessment import CLASSES, MEMBERS, NOT_JUDGED, UNCLEAR, Assessment
from bearingwatch.errors import BearingwatchError

ENSEMBLE = "ensemble"
_CALIBRATION_BINS = 10


@dataclass(frozen=True, kw_only=True, slots=True)
class ClassScores:
    """One true class against the rest. `precision` is 0 if it was never the answer."""

    count: int
    precision: float
    recall: float
    f_measure: float
    auc: float | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Bin:
    """Answers of about one confidence: their mean probability, and the share that was right."""

    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True, slots=True)
class Scores:
    """Means are unweighted, over the classes among the true labels. None means undefined.

    Attributes:
        unanswered: How many got `unclear` or a verdict of `NOT_JUDGED`, for each that occurs.
        confusion: Counts, by true label and then by answer.
        calibration_error: The mean gap between confidence and accuracy over `reliability`.
    """

    count: int
    accuracy: float
    precision: float
    recall: float
    f_measure: float
    auc: float | None = None
    calibration_error: float | None = None
    unanswered: dict[str, int]
    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, int]]
    reliability: tuple[Bin, ...] = ()


def in_order(names: Iterable[str]) -> list[str]:
    """Return each name once: the usual classes, other classes, then the other verdicts."""
    found, last = set(names), (UNCLEAR, *NOT_JUDGED)
    own = sorted(found.difference(CLASSES, last))
    return [name for name in (*CLASSES, *own, *last) if name in found]


def score_verdicts(labels: Sequence[str], assessments: Sequence[Assessment]) -> Scores:
    """Score the verdicts, of frames or of whole recordings. `unclear` counts as wrong."""
    return _score_answers(labels, [each.verdict for each in assessments])


def score_models(labels: Sequence[str], assessments: Sequence[Assessment]) -> dict[str, Scores]:
    """Score the most probable class of `ENSEMBLE` and of each of `MEMBERS`."""
    return {name: _score_model(labels, assessments, name) for name in (ENSEMBLE, *MEMBERS)}


def probabilities_of(assessment: Assessment, model: str) -> dict[str, float]:
    """Return those of `ENSEMBLE` or of a member; empty where there are none."""
    return assessment.probabilities if model == ENSEMBLE else assessment.members.get(model, {})


def against_the_rest(
    labels: Sequence[str], assessments: Sequence[Assessment], model: str, name: str
) -> tuple[list[bool], list[float]] | None:
    """Return whether each is of class `name`, and its probability; None if no ROC exists."""
    truths, probabilities = [], []
    for label, assessment in zip(labels, assessments, strict=True):
        if name in (given := probabilities_of(assessment, model)):
            truths.append(label == name)
            probabilities.append(given[name])
    return (truths, probabilities) if len(set(truths)) == 2 else None


def _score_answers(labels: Sequence[str], answers: Sequence[str]) -> Scores:
    if not labels:
        raise BearingwatchError("there is nothing to score")
    present, columns = in_order(labels), in_order([*labels, *answers])
    # Not scikit-learn's matrix, which is square: no true label is `unclear`.
    confusion = {label: dict.fromkeys(columns, 0) for label in present}
    for label, answer in zip(labels, answers, strict=True):
        confusion[label][answer] += 1
    precision, recall, f_measure, counts = precision_recall_fscore_support(
        labels, answers, labels=present, zero_division=0
    )
    return Scores(
        count=len(labels),
        accuracy=sum(confusion[name][name] for name in present) / len(labels),
        precision=float(precision.mean()),
        recall=float(recall.mean()),
        f_measure=float(f_measure.mean()),
        unanswered={
            name: answers.count(name) for name in (UNCLEAR, *NOT_JUDGED) if name in answers
        },
        classes={
            name: ClassScores(
                count=int(counts[index]),
                precision=float(precision[index]),
                recall=float(recall[index]),
                f_measure=float(f_measure[index]),
            )
            for index, name in enumerate(present)
        },
        confusion=confusion,
    )


def _score_model(labels: Sequence[str], assessments: Sequence[Assessment], model: str) -> Scores:
    answers, confidences, right = [], [], []
    for label, assessment in zip(labels, assessments, strict=True):
        given = probabilities_of(assessment, model)
        answers.append(max(given, key=given.__getitem__, default=assessment.verdict))
        if given:
            confidences.append(given[answers[-1]])
            right.append(answers[-1] == label)
    scores = _score_answers(labels, answers)
    aucs = {
        name: float(roc_auc_score(*sides))
        for name in scores.classes
        if (sides := against_the_rest(labels, assessments, model, name))
    }
    bins = _reliability(confidences, right)
    gaps = sum(each.count * abs(each.confidence - each.accuracy) for each in bins)
    return replace(
        scores,
        auc=sum(aucs.values()) / len(aucs) if aucs else None,
        calibration_error=gaps / len(right) if right else None,
        classes={name: replace(each, auc=aucs.get(name)) for name, each in scores.classes.items()},
        reliability=bins,
    )


def _reliability(confidences: Sequence[float], right: Sequence[bool]) -> tuple[Bin, ...]:
    said, was_right = np.array(confidences), np.array(right)
    places = np.minimum(said * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return tuple(
        Bin(
            count=int(inside.sum()),
            confidence=float(said[inside].mean()),
            accuracy=float(was_right[inside].mean()),
        )
        for inside in (places == place for place in np.unique(places))
    )
