"""What holds for each format that has named columns."""

import numpy as np
import pytest

from bearingwatch.errors import BearingwatchError
from bearingwatch.recordings import find_recordings, open_recording

SIGNAL = np.random.default_rng(1).normal(0, 0.1, 3000)
COUNT = np.arange(len(SIGNAL))
TIMES = COUNT / 12000


def samples(path, **options):
    return next(open_recording(path, **options).frames(60))[0]


def test_rate_unit_and_speed_come_from_columns(save):
    path = save({"time_ms": 1000 * TIMES, "accel_mg": 1000 * SIGNAL, "rpm": 1480.0 + 0 * COUNT})
    recording = open_recording(path)
    assert (recording.rate_hz, recording.unit, recording.rpm) == (12000, "g", 1480)
    np.testing.assert_allclose(samples(path), SIGNAL, atol=1e-7)
    assert find_recordings(path.parent) == [path]


def test_rate_unit_and_speed_come_from_stated_values(save):
    path = save({"x": SIGNAL}, dt=8.33333e-05, unit="m/s^2", rpm=1480.0)
    if path.suffix == ".npy":  # it has no place for them
        with pytest.raises(BearingwatchError, match="--rate"):
            open_recording(path)
    else:
        recording = open_recording(path)
        assert (recording.rate_hz, recording.unit, recording.rpm) == (12000, "m/s2", 1480)


def test_two_speeds_give_none(save):
    path = save({"t": TIMES, "x": SIGNAL}, motor_rpm=1480.0, pump_rpm=740.0)
    assert open_recording(path).rpm is None


def test_a_choice_is_listed(save):
    path = save({"t": TIMES, "drive_end": SIGNAL, "fan_end": -SIGNAL})
    with pytest.raises(BearingwatchError, match=r"--channel: 0 .*drive_end.*1 .*fan_end"):
        open_recording(path)
    np.testing.assert_allclose(samples(path, channel="fan"), -SIGNAL, atol=1e-7)


@pytest.mark.parametrize(
    "beside",
    [{"czas": TIMES}, {"age": -TIMES}, {"n": COUNT}, {"tick": COUNT % 8}, {"wall": COUNT // 2000}],
    ids=lambda beside: next(iter(beside)),
)
def test_times_and_counters_are_never_scored(save, beside):
    with pytest.raises(BearingwatchError, match=r"no vibration signal: .* is a"):
        open_recording(save(beside), rate_hz=12000)
    path = save({**beside, "x": SIGNAL})
    np.testing.assert_allclose(samples(path, rate_hz=12000), SIGNAL, atol=1e-7)


def test_a_rising_temperature_gives_no_rate(save):
    with pytest.raises(BearingwatchError, match="--rate"):
        open_recording(save({"housing": 20 + COUNT // 100 / 10, "x": SIGNAL}))


@pytest.mark.parametrize(
    "times", [np.round(COUNT / 25600, 4), (100 + COUNT / 25600).astype(np.float32)], ids=["4", "f4"]
)
def test_rate_from_rounded_times(save, times):
    assert open_recording(save({"time": times, "x": SIGNAL})).rate_hz == 25600


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"t": TIMES, "velocity": SIGNAL}, "is a velocity"),
        ({"t": TIMES, "x_mm_s": SIGNAL}, "is a velocity"),
        ({"t": TIMES, "probe_um": SIGNAL}, "is a displacement"),
        ({"t": TIMES, "force": SIGNAL}, "is a force"),
        ({"freq": COUNT / 1000, "level_g": abs(SIGNAL)}, "is a spectrum"),
        ({"t": TIMES + (COUNT >= 700) / 100, "x": SIGNAL}, r"gap in time before \w+ 70[02]\."),
        ({"t": TIMES, "x": np.where(COUNT == 700, np.nan, SIGNAL)}, r"NaN.* at \w+ 70[02]\."),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "",
)
def test_what_cannot_be_scored_is_named(save, columns, cause):
    with pytest.raises(BearingwatchError, match=cause):
        open_recording(save(columns))


def test_the_only_acceleration_is_no_choice(save):
    path = save({"t": TIMES, "force": -SIGNAL, "x_g": SIGNAL}, unit="g")
    np.testing.assert_allclose(samples(path), SIGNAL, atol=1e-7)


def test_a_cut_off_file_is_refused_or_read_that_far(save):
    path = save({"t": TIMES, "x": SIGNAL})
    whole = path.read_bytes()
    for size in (3, 130, *np.random.default_rng(2).integers(200, len(whole) - 20, 12)):
        path.write_bytes(whole[:size])
        try:
            found = samples(path, rate_hz=12000)
        except BearingwatchError:
            continue
        assert path.suffix in (".csv", ".tdms")
        assert len(found) < len(SIGNAL)
        np.testing.assert_allclose(found[:-1], SIGNAL[: len(found) - 1], atol=1e-7)


def test_a_damaged_file_is_refused_in_plain_words(save):
    path = save({"t": TIMES, "x": SIGNAL})
    path.write_bytes(np.random.default_rng(3).bytes(5000))
    with pytest.raises(BearingwatchError, match=r"damaged|not UTF-8"):
        open_recording(path)
