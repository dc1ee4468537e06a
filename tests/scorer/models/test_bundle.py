import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.assessment import CLASSES
from bearingwatch.errors import BearingwatchError
from scorer.assessor import Assessor
from scorer.models.bundle import DEFAULT_BUNDLE, Bundle, Card, read_bundle, write_bundle

CARDS = st.builds(
    Card,
    front_end=st.sampled_from(["envelope", "raw"]),
    front_end_version=st.just(1),
    classes=st.lists(st.text("abzé_09", min_size=1, max_size=9), min_size=2, unique=True).map(
        tuple
    ),
    channels=st.integers(1, 3),
    rate_hz=st.none() | st.floats(1, 1e6),
    made=st.dictionaries(st.text(), st.text()),
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(CARDS, st.binary())
def test_a_bundle_reads_back_as_written(tmp_path_factory, card, graph):
    path = tmp_path_factory.getbasetemp() / "any.bwm"
    write_bundle(path, Bundle(card, graph))
    assert read_bundle(path) == Bundle(card, graph)


def test_the_default_bundle_is_small_and_says_how_it_was_made():
    bundle = read_bundle(DEFAULT_BUNDLE)
    assert DEFAULT_BUNDLE.stat().st_size < 2_000_000
    assert (bundle.card.front_end, bundle.card.classes) == ("envelope", CLASSES)
    assert bundle.card.made["command"].startswith("bearingwatch train --simulated")
    assert b".py" not in bundle.graph  # the exporter's stack traces


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2, "new_key": 1}, "newer bearingwatch"),
        ({"front_end_version": 99}, "newer bearingwatch"),
        ({"classes": ["normal", "a b,c=1"]}, "classes"),
        ({"classes": ["normal", "worn"]}, "not the one that its bundle describes"),
    ],
)
def test_a_card_that_does_not_fit_is_refused(tmp_path, change, message):
    bundle = read_bundle(DEFAULT_BUNDLE)
    with zipfile.ZipFile(tmp_path / "a.bwm", "w") as archive:
        archive.writestr("bundle.json", json.dumps(bundle.card.model_dump() | change))
        archive.writestr("ensemble.onnx", bundle.graph)
    with pytest.raises(BearingwatchError, match=message):
        Assessor(tmp_path / "a.bwm")


def test_a_damaged_bundle_is_refused(tmp_path):
    whole, rng = DEFAULT_BUNDLE.read_bytes(), np.random.default_rng(0)
    for cut in rng.integers(100, len(whole) - 300, 10):
        for damaged in (whole[:cut], whole[:cut] + bytes(50) + whole[cut + 50 :]):
            (tmp_path / "a.bwm").write_bytes(damaged)
            with pytest.raises(BearingwatchError, match="damaged"):
                read_bundle(tmp_path / "a.bwm")
