import pytest

from bearingwatch.assessment import Assessment
from scorer.evaluation.metrics import score_models, score_verdicts


def said(verdict, normal):
    given = {"normal": normal, "ball": 1 - normal, "cage": 0.0}
    opposite = {"normal": 1 - normal, "ball": normal, "cage": 0.0}
    return Assessment(
        verdict=verdict, probabilities=given, members={"ae_ffnn": given, "cnn": opposite}
    )


LABELS = ["normal", "normal", "ball", "ball", "ball"]
FOUND = [
    said("normal", 0.95),
    said("ball", 0.25),
    said("ball", 0.05),
    said("unclear", 0.35),
    Assessment(verdict="stopped"),
]


def test_scores_match_those_worked_out_on_paper():
    scores = score_models(LABELS, FOUND)
    ensemble = scores["ensemble"]
    assert ensemble.accuracy == 3 / 5
    assert ensemble.precision == pytest.approx((1 + 2 / 3) / 2)
    assert ensemble.recall == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert ensemble.f_measure == pytest.approx(2 / 3)
    assert (ensemble.auc, scores["cnn"].auc) == (0.75, 0.25)
    assert ensemble.calibration_error == pytest.approx((2 * 0.05 + 0.75 + 0.35) / 4)
    assert ensemble.confusion["ball"] == {"normal": 0, "ball": 2, "stopped": 1}


def test_unclear_and_unjudged_verdicts_count_as_wrong():
    scores = score_verdicts(LABELS, FOUND)
    assert (scores.accuracy, scores.unanswered) == (2 / 5, {"unclear": 1, "stopped": 1})


def test_what_is_undefined_is_none():
    one_class = score_models(LABELS[:2], FOUND[:2])["ensemble"]
    assert (one_class.auc, one_class.recall) == (None, 0.5)
    unjudged = score_models(LABELS[4:], FOUND[4:])["ensemble"]
    assert (unjudged.accuracy, unjudged.calibration_error) == (0, None)
