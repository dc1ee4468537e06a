import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import Kinematics
from bearingwatch.recordings import open_recording
from bearingwatch.units import STANDARD_GRAVITY_M_S2, Unit
from scorer.report.chart import Chart, Line, linear_axis, time_axis
from scorer.report.pages import templates
from scorer.report.plots import plots_of
from scorer.report.views import spikiest_channel, views_of

KNOWN = Kinematics(orders=parse_bearing("6205"), rpm=1797)
TIME_S = np.arange(12000) / 12000
NOISE = np.random.default_rng(0).normal(size=12000).astype(np.float32)


def test_a_tone_stands_at_its_frequency_with_its_rms_in_g():
    tone = STANDARD_GRAVITY_M_S2 * np.sqrt(2) * np.sin(2 * np.pi * 1500 * TIME_S)
    views = views_of(tone.astype(np.float32), 12000, Unit.M_S2, KNOWN)
    assert views.hz[views.amplitudes.argmax()] == 1500
    assert views.amplitudes.max() == pytest.approx(1, rel=0.02)
    assert views.spectrogram_db.mean(axis=1).argmax() / 128 * 6000 == 1500


def test_a_modulation_stands_at_its_order():
    signal = (1 + 0.8 * np.sin(2 * np.pi * 4 * 1797 / 60 * TIME_S)) * NOISE
    envelope = views_of(signal.astype(np.float32), 12000, Unit.G, KNOWN).envelope
    assert envelope.orders[envelope.amplitudes.argmax()] == pytest.approx(4, abs=0.03)


@pytest.mark.parametrize(("file", "fault"), [("209", "inner_race"), ("130", "outer_race")])
def test_a_real_faults_line_stands_on_its_mark(real_data, file, fault):
    frame = next(open_recording(real_data / "cwru" / f"{file}.flac").frames(1))
    views = views_of(frame[0], 12000, Unit.G, KNOWN)
    chart = plots_of([views], KNOWN.orders, fault)[0][0]
    (line,), first = chart.lines, next(m for m in chart.marks if m.style == f"family {fault}")
    assert line.x[np.where(line.x > 2.5, line.y, 0).argmax()] == pytest.approx(first.at, rel=0.005)
    sidebands = [m.at - first.at for m in chart.marks if m.style == f"family sideband {fault}"]
    assert sidebands[:4] == pytest.approx([-2, -1, 1, 2] if fault == "inner_race" else [])


@pytest.mark.parametrize("signal", [0 * NOISE, NOISE[:256], 1e-25 * NOISE, 1e15 * NOISE])
@pytest.mark.parametrize("kinematics", [KNOWN, Kinematics(), Kinematics(rpm=0)])
def test_odd_frames_are_drawn(signal, kinematics):
    views = views_of(signal, 12000, Unit.UNKNOWN, kinematics)
    figure = templates().get_template("chart.html").module.figure
    for (chart,) in plots_of([views], kinematics.orders, ""):
        assert not re.search(r"\b(nan|inf)\b", re.sub(r"data:[^\"]+", "", figure(chart)))


def test_frames_that_are_drawn_together_share_their_scales():
    frames = [views_of(gain * NOISE, 12000, Unit.G, KNOWN) for gain in (10, 1)]
    assert all(now.y == before.y for now, before in plots_of(frames, KNOWN.orders, ""))


def test_the_channel_with_impacts_is_chosen():
    assert spikiest_channel(np.stack([100 * NOISE, NOISE**3, 0 * NOISE])) == 1


@settings(max_examples=25, derandomize=True, deadline=None)
@given(count=st.integers(2, 200_000), share=st.floats(0, 1))
def test_a_path_is_short_and_keeps_a_lone_peak(count, share):
    y = np.zeros(count)
    y[peak := round(share * (count - 1))] = 1
    chart = Chart(title="", x=linear_axis("", 0, count - 1), y=linear_axis("", 0, 1))
    points = re.findall(r"[ML](\d+) (\d+)", chart.path(Line(np.arange(count), y, "")))
    assert len(points) < 1500
    (across,) = {int(x) for x, down in points if down == "0"}
    assert across == pytest.approx(2000 * peak / (count - 1), abs=4)


@pytest.mark.filterwarnings("error")
def test_any_span_of_time_has_a_few_labels():
    for span_s in np.geomspace(30, 1e9, 150):
        assert 1 <= len(time_axis(1.8e9 - span_s, 1.8e9).labels) <= 7


def test_a_label_stays_text():
    line = Line(np.arange(2), np.arange(2), '"><script>', "<script>")
    axis = linear_axis("<script>", 0, 1)
    chart = Chart(title="<script>", x=axis, y=axis, lines=[line], note="<script>")
    assert "<script>" not in templates().get_template("chart.html").module.figure(chart)
