"""The default model on real recordings, none of which it was trained on."""

from collections import Counter

import pytest

from bearingwatch.assessment import FAULTS
from bearingwatch.manifest import read_manifest
from scorer.assessor import Assessor
from scorer.evaluation.evaluation import Evaluation, assess_entry, labelled


@pytest.fixture(scope="module")
def results(real_data):
    def call(name, step=1):
        entries = labelled(read_manifest(real_data / name / "manifest.csv"))[::step]
        assessor = Assessor()
        return [assess_entry(entry, assessor) for entry in entries]

    return call


def test_cwru(results):
    found = results("cwru")
    pairs = [(each.entry, each.summary.verdict) for each in found]
    assert sum(entry.label == verdict for entry, verdict in pairs if entry.notes == "clear") >= 42
    assert sum(verdict in FAULTS and verdict != entry.label for entry, verdict in pairs) <= 1
    assert {verdict for entry, verdict in pairs if entry.label == "normal"} == {"normal"}
    assert Evaluation.of(found).models["ensemble"].auc >= 0.93


@pytest.mark.parametrize("name", ["mfpt", "hit"])
def test_frames_of_other_rigs(results, name):
    scores = Evaluation.of(results(name))
    assert scores.frame_verdicts.accuracy >= 0.98
    assert scores.recording_verdicts.accuracy == 1


def test_ims(results):
    found = Counter((each.entry.label, each.summary.verdict) for each in results("ims", step=3))
    totals = Counter(label for label, _ in found.elements())
    assert sum(found["normal", fault] for fault in FAULTS) <= 0.02 * totals["normal"]
    assert found["outer_race", "outer_race"] >= 0.98 * totals["outer_race"]


def test_uestc_with_no_geometry(results):
    for each in results("uestc"):
        if each.entry.label == "normal":
            assert each.summary.verdict == "normal"
        elif each.entry.label != "ball":  # these records show no line
            assert each.summary.verdict in {*FAULTS, "unclear"}
