import numpy as np
import pytest

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.units import Unit
from scorer.dsp.indicators import at_fault_orders, broadband
from scorer.dsp.order_table import order_table
from scorer.dsp.spectrum import spectrum_of

RATE_HZ = 12000
TIME_S = np.arange(RATE_HZ) / RATE_HZ


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME_S + 0.3)


def levels(signal, unit=Unit.G):
    return broadband(spectrum_of(signal.astype(np.float32), RATE_HZ), unit)


def test_levels_of_a_tone_on_an_offset():
    assert levels(1 + 2 * tone(159.15)) == pytest.approx(
        {
            "rms_g": 2**0.5,
            "peak_g": 2,
            "crest_factor": 2**0.5,
            "kurtosis": 1.5,
            "velocity_mm_s": 2**0.5 * 9.80665,  # at 1,000 rad/s, 1 m/s2 is 1 mm/s
        },
        rel=0.01,
    )


@pytest.mark.parametrize("hz", [1.3, 4.5, 1500])
def test_velocity_leaves_out_what_is_beyond_its_band(hz):
    alone = levels(tone(50.4))["velocity_mm_s"]
    assert levels(tone(50.4) + tone(hz))["velocity_mm_s"] == pytest.approx(alone, rel=0.02)


def test_levels_are_in_g_whatever_the_unit_and_never_without_one():
    assert levels(9.80665 * tone(80), Unit.M_S2) == pytest.approx(levels(tone(80)), rel=1e-4)
    assert set(levels(tone(80), Unit.UNKNOWN)) == {
        "rms_raw",
        "peak_raw",
        "crest_factor",
        "kurtosis",
    }


def test_envelope_level_stands_at_the_modulating_order_and_follows_loudness():
    orders = parse_bearing("6205")
    noise = np.random.default_rng(0).normal(size=RATE_HZ)
    signal = (noise * (1 + 0.8 * tone(30 * orders.bpfo))).astype(np.float32)
    quiet, loud = (
        at_fault_orders(
            order_table(spectrum_of(gain * signal, RATE_HZ), 30, orders), orders, Unit.G
        )
        for gain in (1, 10)
    )
    assert quiet["envelope_bpfo_g"] > 5 * quiet["envelope_bpfi_g"]
    assert loud["envelope_bpfo_g"] == pytest.approx(10 * quiet["envelope_bpfo_g"], rel=1e-3)
    assert loud["comb_bpfo_db"] == pytest.approx(quiet["comb_bpfo_db"], rel=1e-3)
