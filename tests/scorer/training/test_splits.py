from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.manifest import ManifestEntry
from scorer.training.splits import folds_of, why_no_score


def entries(*pairs):
    return [ManifestEntry(path=Path(), label=label, bearing_id=each) for label, each in pairs]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sets(st.tuples(st.sampled_from("abc"), st.sampled_from("123456")), min_size=1))
def test_a_bearing_is_tested_once_by_a_model_that_knows_every_class(pairs):
    folds = folds_of(pairs)
    tested = sorted(bearing for fold in folds for bearing in fold)
    assert len(tested) == len(set(tested))
    for fold in folds:
        assert {label for label, each in pairs if each not in fold} == {label for label, _ in pairs}
    assert (not why_no_score(entries(*pairs))) == (set(tested) == {each for _, each in pairs})


def test_a_score_needs_two_named_bearings_of_each_class():
    enough = [("normal", "1"), ("normal", "2"), ("ball", "1"), ("ball", "3")]
    assert why_no_score(entries(*enough)) == ""
    assert why_no_score(entries(*enough[:3])).endswith("only one for ball")
    assert "blank in 1 of 5" in why_no_score(entries(*enough, ("ball", "")))
