"""The default model on untidy input. Signals here are simulated."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfilt

from bearingwatch.assessment import CLASSES, FAULTS
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import Kinematics
from bearingwatch.simulator import Scenario
from bearingwatch.units import Unit
from scorer.assessor import Assessor
from scorer.diagnose.summary import summarise

ORDERS = parse_bearing("6205")
STATED = Kinematics(orders=ORDERS, rpm=1797)
TIME_S = np.arange(12000) / 12000
SEEDS = range(100, 110)


@pytest.fixture(scope="module")
def assess():
    assessor = Assessor()

    def call(signal, kinematics=STATED, rate_hz=12000, unit=Unit.G):
        frame = np.atleast_2d(signal).astype(np.float32)
        return assessor.assess(frame, rate_hz=rate_hz, unit=unit, kinematics=kinematics)

    return call


def frame(seconds=1.0, **story):
    return next(Scenario(sensor="x", **story).frames(seconds))[0]


def outcomes(judge):
    """Count what becomes of ten machines of each class."""
    found = Counter()
    for fault in CLASSES:
        for seed in SEEDS:
            verdict = judge(fault=fault, seed=seed).verdict
            named_wrong = verdict in FAULTS and verdict != fault
            found["right" if verdict == fault else "wrong" if named_wrong else verdict] += 1
    return found


@pytest.mark.parametrize(
    ("rpm", "rate_hz"), [(1797, 6000), (1797, 12000), (1797, 100_000), (120, 12000), (6000, 48000)]
)
def test_any_speed_and_sample_rate(assess, rpm, rate_hz):
    stated = Kinematics(orders=ORDERS, rpm=rpm)
    found = outcomes(
        lambda **story: assess(
            frame(stated.frame_seconds, rpm=rpm, rate_hz=rate_hz, **story), stated, rate_hz
        )
    )
    assert found["right"] >= 37, found


@pytest.mark.parametrize("fault", CLASSES)
def test_a_ramp_is_followed_within_its_stated_range(assess, fault):
    story = Scenario(sensor="x", seed=7, fault=fault, rpm=700, rpm_end=1000, ramp_s=30)
    stated = Kinematics(orders=ORDERS, rpm_range=(700, 1000))
    found = [(assess(signal, stated), rpm) for signal, rpm in islice(story.frames(), 30)]
    verdicts = Counter(each.verdict for each, _ in found)
    assert verdicts[fault] >= 27
    assert set(verdicts) <= {fault, "unclear"}
    if fault != "normal":
        sure = [(each, rpm) for each, rpm in found if each.indicators["speed_confidence"] > 0.9]
        assert len(sure) >= 15
        assert [each.rpm for each, _ in sure] == pytest.approx([rpm for _, rpm in sure], rel=0.03)


@pytest.mark.parametrize("factor", [0.66, 0.87, 1.15, 1.51])
def test_a_wrong_speed_does_not_turn_one_fault_into_another(assess, factor):
    stated = Kinematics(orders=ORDERS, rpm=1797 * factor)
    shaft = 0.02 * hum(29.95, 4)  # nothing can expose a wrong speed where the shaft does not show
    found = outcomes(lambda **story: assess(frame(**story) + shaft, stated))
    assert not found["wrong"], found
    assert found["unclear"] >= 20, found


def test_without_a_bearing_race_faults_are_still_found(assess):
    for seed in SEEDS:
        sound, inner, outer = (
            assess(frame(seed=seed, fault=fault), Kinematics(rpm=1797)) for fault in CLASSES[:3]
        )
        assert sound.verdict == "normal"
        assert {inner.verdict, outer.verdict} <= {*FAULTS, "unclear"}


def test_an_ignored_order_is_no_fault(assess):
    vanes = np.zeros(12000)
    vanes[np.arange(0, 11999, 12000 / (29.95 * 3.6)).astype(int)] = 0.3
    signal = frame(seed=1) + lfilter([1], [1, -0.3, 0.8], vanes)
    assert assess(signal).verdict == "outer_race"
    ignoring = Kinematics(orders=ORDERS, rpm=1797, ignore_orders=(3.6,))
    assert assess(signal, ignoring).verdict == "normal"


def hum(hz, harmonics):
    return sum(np.sin(2 * np.pi * hz * n * TIME_S + n) / n for n in range(1, harmonics + 1))


def with_gaps(signal, every):
    return np.where(np.arange(len(signal)) % every < 40, 0, signal)


BAD = {
    "zeros": lambda _, __: np.zeros(12000),
    "offset": lambda _, __: np.full(12000, 2.5),
    "clipped": lambda _, sound: sound.clip(-sound.std(), sound.std()),
    "one dropout": lambda _, sound: np.where((TIME_S > 0.4) & (TIME_S < 0.5), 0, sound),
    "dropouts at a fault rate": lambda _, sound: with_gaps(sound, 112),
    "white noise": lambda noise, _: 0.01 * noise,
    "loud noise": lambda noise, _: noise,
    "filtered noise": lambda noise, _: sosfilt(butter(8, 0.85, output="sos"), 0.01 * noise),
    "drifting noise": lambda noise, _: 0.001 * lfilter([1], [1, -0.99], noise),
    "last digit": lambda noise, _: np.round(0.7 * noise) / 400,
    "pure hum": lambda _, __: hum(50, 1),
    "hum and noise": lambda noise, _: hum(59.97, 7) + 0.05 * noise,
    "faint hum and noise": lambda noise, _: 0.01 * (hum(50.03, 3) + noise),
    "buzz": lambda noise, _: hum(60, 35) + 0.02 * noise,
}


@pytest.mark.parametrize("unit", [Unit.G, Unit.UNKNOWN])
@pytest.mark.parametrize("name", BAD)
def test_what_says_nothing_of_a_bearing_is_not_judged(assess, name, unit):
    for seed in SEEDS:
        noise = np.random.default_rng(seed).normal(size=12000)
        found = assess(BAD[name](noise, frame(seed=seed)), unit=unit)
        assert found.verdict in {"stopped", "bad_signal"}, seed
        assert found.reason
        assert not found.probabilities
        assert np.isfinite(list(found.indicators.values())).all()


@pytest.mark.parametrize(
    ("signal", "stated", "rate_hz", "cause"),
    [
        (frame(), Kinematics(orders=ORDERS, rpm=120), 12000, "too few revolutions"),
        (frame(0.1), STATED, 12000, "too few revolutions"),
        (frame(), Kinematics(orders=ORDERS, rpm=30000), 12000, "needs a sample rate"),
        (frame(rate_hz=2500), STATED, 2500, "misses early ones"),
        (frame()[:3], STATED, 12000, "too few"),
        (frame()[:1], STATED, 12000, "too few"),
    ],
)
def test_too_little_to_judge_is_never_normal(assess, signal, stated, rate_hz, cause):
    found = assess(signal, stated, rate_hz)
    assert found.verdict == "unsupported"
    assert cause in found.reason


def test_loudness_and_offset_do_not_move_the_probabilities(assess):
    signal = frame(fault="inner_race", severity=0.3).astype(float)
    expected = assess(signal).probabilities
    for changed in (signal * 1e-12, signal * 1e25, signal + 5):
        found = assess(changed, unit=Unit.UNKNOWN)
        assert found.probabilities == pytest.approx(expected, abs=0.01)


def test_the_worst_channel_is_reported(assess):
    sound, dead = frame(), np.zeros(12000)
    assert assess([sound, frame(fault="outer_race"), dead]).verdict == "outer_race"
    assert assess([sound, dead]).verdict == "bad_signal"


def test_a_recording_is_judged_by_its_frames(assess):
    sound, ball = assess(frame()), assess(frame(fault="ball"))
    dead, at_rest = assess(np.zeros(12000)), assess(frame(), Kinematics(rpm=0))
    assert summarise([ball] + [sound] * 9).verdict == "normal"
    assert summarise([ball] * 4 + [sound] * 6).verdict == "ball"
    assert summarise([sound] + [dead] * 9).verdict == "bad_signal"
    assert summarise([ball] * 5 + [at_rest] * 50).verdict == "ball"
