"""Text recordings after a spreadsheet or a logger has had its way with them."""

import numpy as np
import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import open_recording

SIGNAL = np.random.default_rng(1).normal(0, 2000, 200).round(1)
TIMES = np.arange(len(SIGNAL)) / 2000
GERMAN = str.maketrans(",.", ".,")


@pytest.fixture
def opened(tmp_path):
    def open_lines(*lines, end="\n", **options):
        (path := tmp_path / "a.csv").write_text("\n".join(lines) + end, encoding="utf-8")
        return open_recording(path, **options)

    return open_lines


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("t,x (g)", lambda t, x: f'{t},"{x:,}"'),
        ("t;x (g)", lambda t, x: f"{t};{x:,}".translate(GERMAN)),
        ("t;x (g)", lambda t, x: f"{t};{x:,}".replace(",", "\u202f").replace(".", ",")),
        ("t,x (g),comment", lambda t, x: f"{t},{x},"),
        ("time (s)  x (g)", lambda t, x: f"{t}  {x}"),
        ("time,x (g)", lambda t, x: f"5 Mar 2024 10:00:{t:07.4f},{x}"),
        ("x (g),sample rate", lambda _, x: f"{x},2000"),
        ("t,x (g),T (\u00b0C)", lambda t, x: f"{t},{x},{20 + x % 1}"),
    ],
)
def test_it_reads_like_the_clean_file(opened, header, line):
    recording = opened(header, *map(line, TIMES, SIGNAL))
    assert (recording.rate_hz, recording.unit) == (2000, "g")
    np.testing.assert_allclose(next(recording.frames(1)), [SIGNAL], rtol=1e-6)


@pytest.mark.parametrize(("cell", "rpm"), [("1,480", None), ("1.480", None), ("1 480", 1480)])
def test_a_speed_with_a_thousands_mark_is_not_a_thousandth(opened, cell, rpm):
    recording = opened("t;x;rpm", *(f"{t};{x};{cell}" for t, x in zip(TIMES, SIGNAL, strict=True)))
    assert recording.rpm == rpm
    assert bool(recording.warnings) == (rpm is None)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["n;x", *(f"{n};{x:,.0f}" for n, x in enumerate(SIGNAL))], "thousands mark"),
        ([";0.5;0.5", *(f"{x};{x};{x}" for x in SIGNAL)], "not a number at line 1"),
        (["x", "n/a", *map(str, SIGNAL)], "not a number at line 2"),
        (["x", "#DIV/0!", *map(str, SIGNAL)], "not a number at line 2"),
        (["x", '""', *map(str, SIGNAL)], "not a number at line 2"),
        (["x", *map(str, SIGNAL), '""', "1.5"], "not a number at line 202"),
        (["x;y", *(f"{x};{x if x > 300 else f'({abs(x)})'}" for x in SIGNAL)], "2 channels"),
    ],
)
def test_no_sample_or_column_is_lost_in_silence(opened, lines, cause):
    with pytest.raises(BearingwatchError, match=cause):
        opened(*lines, rate_hz=2000, channel=None if "channels" in cause else 0)


def test_a_blank_line_in_a_single_column_is_named(opened):
    assert "above line 202" in opened(*map(str, SIGNAL), "", "1.5", rate_hz=2000).warnings[0]
    assert not opened(*map(str, SIGNAL), "", rate_hz=2000).warnings


@pytest.mark.parametrize(("last", "count"), [("-", 200), ("1.25", 200), ("1.250e-03", 201)])
def test_a_number_that_is_cut_off_is_left_out(opened, last, count):
    recording = opened(*(f"{x:.3e}" for x in SIGNAL), last, end="", rate_hz=2000)
    assert (recording.sample_count, bool(recording.warnings)) == (count, count == 200)


def test_a_stated_rate_that_the_times_contradict_is_refused(opened):
    with pytest.raises(
        BearingwatchError, match="states a rate of 4000 Hz, but its times give 2000"
    ):
        opened("Sample rate: 4 kHz", "t,x", *map("{},{}".format, TIMES, SIGNAL))


def test_a_statement_below_a_single_heading_does_not_replace_it(opened):
    recording = opened("x (g)", "Sample rate: 2000", *map(str, SIGNAL))
    assert (recording.rate_hz, recording.unit) == (2000, "g")


@pytest.mark.parametrize(("header", "line"), [("0,1", "{1},{1}"), (",0,1", "{0},{1},{1}")])
def test_the_numbers_that_pandas_puts_above_columns_are_no_samples(opened, header, line):
    recording = opened(header, *map(line.format, range(200), SIGNAL), channel=1, rate_hz=2000)
    np.testing.assert_allclose(next(recording.frames(1)), [SIGNAL], rtol=1e-6)
