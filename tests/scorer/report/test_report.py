import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import soundfile

from bearingwatch.errors import BearingwatchError
from bearingwatch.simulator import Scenario
from scorer.report.report import MOST_RECORDINGS, Report

DIAGNOSE = ["-m", "bearingwatch", "diagnose", "--rpm", "1797", "--bearing", "6205"]


@pytest.fixture
def faulty(tmp_path):
    frames = islice(Scenario(sensor="x", fault="inner_race", seed=1, onset_s=1).frames(), 5)
    soundfile.write(tmp_path / "a.wav", np.hstack([each for each, _ in frames]), 12000, "FLOAT")
    return tmp_path / "a.wav"


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def test_a_report_holds_every_file_and_names_those_not_read(faulty, tmp_path):
    soundfile.write(flat := tmp_path / "flat.wav", np.zeros(12000), 12000)
    soundfile.write(tiny := tmp_path / "tiny.wav", np.ones(5), 12000)
    result = run(*DIAGNOSE, faulty, flat, tiny, "gone.wav", "--report", tmp_path / "out.html")
    assert result.returncode == 1
    assert result.stderr == "bearingwatch: gone.wav: No such file or directory\n"
    html = (tmp_path / "out.html").read_text()
    assert html.count("<section") == 3
    for words in ("Inner race fault", "The impacts are at 5.", "signal is flat", "gone.wav"):
        assert words in html


def test_a_path_that_will_not_do_is_refused_at_once(faulty, tmp_path):
    for path, count, complaint in (
        (faulty, 1, r"ends in \.html"),
        (tmp_path / "gone" / "out.html", 1, "no folder"),
        (tmp_path / f"{'x' * 300}.html", 1, "too long"),
        (tmp_path / "out.html", MOST_RECORDINGS + 1, "up to 200"),
    ):
        with pytest.raises(BearingwatchError, match=complaint):
            Report(path, recordings=count)


def test_without_a_report_nothing_is_loaded_for_one(faulty):
    imported = run("-X", "importtime", *DIAGNOSE, faulty).stderr
    assert "scorer.assessor" in imported
    assert not any(name in imported for name in ("matplotlib", "jinja2", "scorer.report"))


def test_a_read_only_folder_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, _: path != tmp_path)  # root may write anywhere
    with pytest.raises(BearingwatchError, match="permission denied"):
        Report(tmp_path / "out.html", recordings=1)


@pytest.mark.parametrize(("given", "speed"), [((), "rpm, estimated"), (("--rpm", "1797"), "rpm")])
def test_an_estimated_speed_is_called_so(faulty, tmp_path, given, speed):
    run("-m", "bearingwatch", "diagnose", faulty, *given, "--report", tmp_path / "out.html")
    assert f" {speed}</dd>" in (tmp_path / "out.html").read_text()
