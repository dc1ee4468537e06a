"""The default model on impulse trains in white noise, which our simulator had no part in."""

import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfilt

from bearingwatch.assessment import CLASSES, Assessment
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.units import Unit
from scorer.assessor import Assessor
from scorer.diagnose.summary import summarise
from scorer.dsp.knocks import without_knocks
from scorer.dsp.spectrum import spectrum_of

ORDERS = parse_bearing("6205")
RATE_HZ = 12000


@pytest.fixture(scope="module")
def assess():
    assessor = Assessor()

    def call(signal, rate_hz=RATE_HZ, **stated):
        speed = {} if "rpm_range" in stated else {"rpm": 1797}
        kinematics = Kinematics(**{"orders": ORDERS} | speed | stated)
        frame = signal[None].astype(np.float32)
        return assessor.assess(frame, rate_hz=rate_hz, unit=Unit.G, kinematics=kinematics)

    return call


def textbook(fault, rpm=1797, rate_hz=RATE_HZ, orders=ORDERS, noise=0.1):
    rng = np.random.default_rng(0)
    turns = np.arange(rate_hz) * rpm / 60 / rate_hz
    signal = noise * rng.normal(size=rate_hz)
    signal += sum(0.1 / n * np.sin(2 * np.pi * n * turns + n) for n in (1, 2, 3))
    if fault == "normal":
        return signal
    strike, load = {
        "outer_race": (orders.bpfo, 0),
        "inner_race": (orders.bpfi, 1),
        "ball": (2 * orders.bsf, orders.ftf),
    }[fault]
    counts = np.arange(1, int(turns[-1] * strike))
    at = (counts + 0.005 * rng.normal(size=len(counts))) / strike
    impacts = np.zeros(rate_hz)
    impacts[np.searchsorted(turns, at)] = (1 + np.cos(2 * np.pi * load * at)) / 2
    angle, decay = 2 * np.pi * min(3000 / rate_hz, 0.3), np.exp(-800 / rate_hz)
    return signal + lfilter([np.sin(angle)], [1, -2 * decay * np.cos(angle), decay**2], impacts)


@pytest.mark.parametrize("rate_hz", [6000, 12001, 44100, 100_000])
@pytest.mark.parametrize("fault", CLASSES)
def test_each_class_is_named(assess, fault, rate_hz):
    assert assess(textbook(fault, rate_hz=rate_hz), rate_hz).verdict == fault


@pytest.mark.parametrize("places", [[6000], [900, 4321, 7777], slice(5000, None)])
@pytest.mark.parametrize("fault", CLASSES)
def test_glitches_and_steps_change_no_verdict(assess, fault, places):
    signal = textbook(fault)
    signal[places] += 100
    found = assess(signal)
    assert found.verdict == fault
    assert found.indicators["peak_g"] > 50


@pytest.mark.parametrize("fault", CLASSES)
def test_a_defect_s_impacts_are_no_knocks(fault):
    spectrum = spectrum_of(textbook(fault, rpm=480, noise=1e-4), RATE_HZ)
    assert without_knocks(spectrum, RATE_HZ, 8) is spectrum


@pytest.mark.parametrize("factor", [1.15, 1.31])
def test_a_wrong_speed_does_not_hide_a_strong_fault(assess, factor):
    found = assess(textbook("outer_race"), rpm=1797 * factor)
    assert found.verdict == "unclear"
    assert found.probabilities["normal"] < 0.5
    assert float(found.reason.split()[6]) == pytest.approx(1797, rel=0.02)
    assert assess(textbook("normal"), rpm=1797 * factor).verdict == "normal"


@pytest.mark.parametrize(
    ("fault", "stated"), [("inner_race", (1000, 1500)), ("outer_race", (400, 460))]
)
def test_a_wrong_range_does_not_turn_one_fault_into_another(assess, fault, stated):
    assert assess(textbook(fault, rpm=700), rpm_range=stated).verdict == "unclear"


def test_the_races_of_a_thrust_bearing_cannot_be_told_apart(assess):
    thrust = FaultOrders(bpfo=7.5, bpfi=7.5, bsf=2.9, ftf=0.5)
    for race in ("inner_race", "outer_race"):
        found = assess(textbook(race, orders=thrust), orders=thrust)
        assert found.verdict == "unclear"
        assert found.probabilities["inner_race"] + found.probabilities["outer_race"] > 0.8


@pytest.mark.parametrize(
    "stated",
    [
        {"ignore_orders": (0.1,)},
        {"orders": FaultOrders(bpfo=0.03, bpfi=0.05, bsf=0.02, ftf=0.004)},
    ],
)
def test_settings_that_would_hide_any_fault_never_give_normal(assess, stated):
    assert assess(textbook("outer_race"), **stated).verdict == "unsupported"


@pytest.mark.parametrize("noise", [0.1, 0.01])
@pytest.mark.parametrize("rpm", [2900, 2970, 3550])
def test_a_two_pole_motor_is_not_mains_hum(assess, rpm, noise):
    assert assess(textbook("normal", rpm=rpm, noise=noise), rpm=rpm).verdict == "normal"


@pytest.mark.parametrize(("order", "cutoff"), [(4, 0.4), (8, 0.7)])
def test_noise_behind_a_sensor_s_filter_is_a_machine_at_rest(assess, order, cutoff):
    filtered = butter(order, cutoff, output="sos")
    noise = 0.01 * np.random.default_rng(0).normal(size=RATE_HZ)
    assert assess(sosfilt(filtered, noise)).verdict == "stopped"
    assert assess(sosfilt(filtered, textbook("normal"))).verdict == "normal"


def test_pure_tones_are_no_damage(assess):
    assert assess(textbook("normal", noise=0)).verdict == "bad_signal"


def test_too_few_judged_frames_give_a_recording_no_class(assess):
    others = [Assessment(verdict=each) for each in ("bad_signal", "stopped", "unsupported")]
    assert summarise([assess(textbook("normal"))] * 4 + others * 3).verdict == "bad_signal"
