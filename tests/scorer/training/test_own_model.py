"""Training on a manifest, and using the result. All recordings are simulated."""

import itertools
import json
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest
import soundfile
import torch
from rich.progress import Progress

from bearingwatch.assessment import CLASSES
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.cli import main
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import read_manifest
from bearingwatch.simulator import Scenario
from bearingwatch.units import Unit
from scorer.assessor import Assessor
from scorer.diagnose.summary import summarise
from scorer.dsp.spectrum import spectrum_of
from scorer.front_ends.envelope import tables_of
from scorer.models.bundle import DEFAULT_BUNDLE, read_bundle
from scorer.models.inputs import envelope_inputs
from scorer.models.runtime import Runtime
from scorer.training.own_frames import read_frames
from scorer.training.pretrained import pretrained

KNOWN, UNKNOWN = Kinematics(orders=parse_bearing("6205"), rpm=1797), Kinematics()


def signal(fault, seed, start=0, seconds=1, rate_hz=8000):
    frames = Scenario(sensor="s", seed=seed, fault=fault, rate_hz=rate_hz).frames()
    chosen = itertools.islice(frames, start, start + seconds)
    return np.concatenate([each.ravel() for each, _ in chosen])[None]


def manifest(folder, rows):
    lines = ["file,channel,label,bearing_id,rpm,bearing"]
    for number, (label, bearing, samples, rate_hz) in enumerate(rows):
        soundfile.write(folder / f"{number}.wav", samples.T, rate_hz, "FLOAT")
        channels = ",".join(map(str, range(len(samples))))
        lines.append(f'{number}.wav,"{channels}",{label},{bearing},1797,6205')
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder / "manifest.csv"


def run(*arguments):
    out, err = StringIO(), StringIO()
    with pytest.raises(SystemExit) as ended, redirect_stdout(out), redirect_stderr(err):
        main([str(each) for each in arguments])
    return ended.value.code, out.getvalue(), err.getvalue()


def assess(assessor, samples, rate_hz=8000, kinematics=UNKNOWN):
    return assessor.assess(samples, rate_hz=rate_hz, unit=Unit.G, kinematics=kinematics)


def noise(channels):
    return 0.01 * np.random.default_rng(0).standard_normal((channels, 8000), np.float32)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    """The folder, what training printed, and the model. One recording has twice the rate."""
    folder = tmp_path_factory.mktemp("raw")
    rows = [
        ("normal", "a", signal("normal", 1, seconds=4), 8000),
        ("worn", "b", signal("outer_race", 2, seconds=4, rate_hz=16000), 16000),
        ("", "c", signal("ball", 3), 8000),
    ]
    _, printed, _ = run(
        "train", manifest(folder, rows), "--front-end", "raw", "--out", folder / "m.bwm"
    )
    return folder, printed, Assessor(folder / "m.bwm")


def test_too_few_bearings_get_no_score(raw):
    _, printed, _ = raw
    assert "too few bearings" in printed
    assert "%" not in printed
    assert "blank label: 1" in printed
    assert "may learn the recorder" in printed


def test_a_raw_model_names_its_own_bearings_with_no_speed(raw):
    *_, model = raw
    assert assess(model, signal("normal", 1, start=5)).verdict == "normal"
    worn = signal("outer_race", 2, start=5, rate_hz=16000)
    assert assess(model, worn, 16000).verdict == "worn"
    assert assess(model, worn, 16000, KNOWN).indicators["comb_bpfo_db"] > 6


def test_a_raw_model_is_unclear_on_a_stranger(raw):
    *_, model = raw
    own, strange = signal("normal", 1, start=5), signal("inner_race", 9)
    known, unknown = assess(model, own), assess(model, strange)
    assert (unknown.verdict, unknown.probabilities) == ("unclear", {})
    assert summarise([known, unknown, unknown]).reason == unknown.reason
    assert summarise([known, known, unknown]).verdict == "normal"
    assert assess(model, np.concatenate([own, strange])).verdict == "unclear"
    assert assess(model, noise(1)).verdict == "stopped"


def test_a_raw_model_refuses_what_does_not_fit(raw):
    folder, _, model = raw
    with pytest.raises(BearingwatchError, match="8000 Hz or more, not 6000"):
        assess(model, signal("normal", 1), 6000)
    bundle = read_bundle(folder / "m.bwm")
    damaged = bundle.familiar.model_copy(update={"signatures": {"normal": [[[0.0]]]}})
    with pytest.raises(BearingwatchError, match="signatures"):
        Assessor(replace(bundle, familiar=damaged))


def test_evaluate_knows_training_data_that_was_renamed(raw, tmp_path):
    folder, *_ = raw
    shutil.copy(folder / "0.wav", tmp_path / "new.wav")
    (tmp_path / "m.csv").write_text(
        f"file,label,bearing_id\nnew.wav,normal,\n{folder}/2.wav,worn,b"
    )
    found = json.loads(
        run("evaluate", tmp_path / "m.csv", "--model", folder / "m.bwm", "--json")[1]
    )
    assert found["seen_in_training"] == {"bearings": ["b"], "files": [str(tmp_path / "new.wav")]}
    assert found["notes"][0].startswith("NOT A FAIR TEST")


def test_an_envelope_model_learns_own_classes_from_two_channels(tmp_path, monkeypatch):
    monkeypatch.setattr("scorer.training.own_envelope._FEWEST_DRAWS", 800)  # for speed

    def pair(fault, seed):
        return np.concatenate([signal("normal", 50 + seed, 0, 3), signal(fault, seed, 0, 3)])

    faults = {"Cup": "outer_race", "Cone spall": "inner_race"}
    rows = [
        (label, seed, pair(fault, seed), 8000)
        for seed, (label, fault) in enumerate(list(faults.items()) * 2)
    ]
    _, printed, _ = run("train", manifest(tmp_path, rows), "--out", tmp_path / "m.bwm")
    assert "each of 4 bearings was judged by a model trained without it" in printed
    model = Assessor(tmp_path / "m.bwm")
    for name, fault in (("cup", "outer_race"), ("cone_spall", "inner_race")):
        assert assess(model, pair(fault, 20)[:, :8000], kinematics=KNOWN).verdict == name
    assert assess(model, noise(2), kinematics=KNOWN).verdict == "stopped"
    with pytest.raises(BearingwatchError, match="2 channels, not 1"):
        assess(model, signal("normal", 1))


def test_an_envelope_model_keeps_the_faults_that_its_recordings_lack(tmp_path, monkeypatch):
    monkeypatch.setattr("scorer.training.own_envelope._FEWEST_DRAWS", 800)  # for speed
    rows = [(label, 1, signal(label, 1, 0, 2), 8000) for label in ("normal", "inner_race")]
    _, printed, _ = run("train", manifest(tmp_path, rows), "--out", tmp_path / "m.bwm")
    assert "outer_race, ball: kept" in printed
    model = Assessor(tmp_path / "m.bwm")
    for fault in CLASSES:
        assert assess(model, signal(fault, 4), kinematics=KNOWN).verdict == fault


def test_tuning_starts_from_the_default_model():
    spectrum = spectrum_of(signal("ball", 4)[0], 8000)
    inputs = envelope_inputs(tables_of([spectrum], 1797 / 60, KNOWN))
    shipped = Runtime(read_bundle(DEFAULT_BUNDLE)).probabilities(inputs)
    with torch.no_grad():
        rebuilt = pretrained(CLASSES, 1)(*map(torch.from_numpy, inputs)).numpy()
    np.testing.assert_allclose(rebuilt[:, 1:], shipped[:, 1:], rtol=1e-3, atol=1e-9)


def test_a_long_recording_takes_no_more_than_its_share(tmp_path):
    rows = [("a", 1, signal("ball", 1, 0, 20), 8000), ("b", 2, signal("ball", 2, 0, 2), 8000)]
    entries = read_manifest(manifest(tmp_path, rows))
    frames, _ = read_frames(entries, lambda *_: None, 6, Progress(disable=True))
    assert [each.label for each in frames] == ["a"] * 3 + ["b"] * 2


@pytest.mark.parametrize(
    ("label", "change", "message"),
    [
        ("Stopped", np.copy, "a verdict of its own"),
        ("a=1", np.copy, "letters, digits"),
        ("normal", np.copy, "2 to 50 classes"),
        ("ball", np.zeros_like, "no frame of ball"),
        ("ball", lambda each: each.repeat(2, axis=0), "as many channels"),
        ("ball", lambda each: each.repeat(4, axis=0), "up to 3 channels"),
    ],
)
def test_a_manifest_that_cannot_be_learnt_is_refused(tmp_path, label, change, message):
    samples = signal("normal", 1)
    path = manifest(tmp_path, [("normal", 1, samples, 8000), (label, 2, change(samples), 8000)])
    code, _, error = run("train", path, "--out", tmp_path / "m.bwm")
    assert (code, (tmp_path / "m.bwm").exists()) == (1, False)
    assert message in error


def test_the_bundle_never_overwrites_the_manifest(tmp_path):
    path = manifest(tmp_path, [("normal", 1, signal("normal", 1), 8000)])
    assert "would overwrite" in run("train", path, "--out", path)[2]
