from itertools import islice

import numpy as np
import pytest
from scipy.signal import hilbert

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.simulator import Scenario

ORDERS = parse_bearing("6205")


def signal(seconds, **story):
    frames = islice(Scenario(sensor="x", **story).frames(), seconds)
    return np.concatenate([samples for samples, _ in frames])


def test_a_seed_names_one_signal():
    assert np.array_equal(signal(2, seed=3, fault="ball"), signal(2, seed=3, fault="ball"))
    assert not np.allclose(signal(2, seed=3), signal(2, seed=4))


def test_a_fault_changes_nothing_before_its_onset_and_then_grows():
    added = signal(8, fault="inner_race", onset_s=2, growth_s=5) - signal(8)
    levels = added.reshape(8, -1).std(axis=1)
    assert not levels[:2].any()
    assert (np.diff(levels[2:]) > 0).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("fault", "order"),
    [("outer_race", ORDERS.bpfo), ("inner_race", ORDERS.bpfi), ("ball", 2 * ORDERS.bsf)],
)
def test_a_defect_strikes_at_its_order(fault, order, seed):
    added = signal(4, seed=seed, fault=fault, rpm=1500) - signal(4, seed=seed, rpm=1500)
    lines = np.abs(np.fft.rfft(np.abs(hilbert(added))))
    orders = np.arange(len(lines)) / 4 / 25
    assert orders[np.argmax(lines * (orders > 3) * (orders < 6))] == pytest.approx(order, rel=0.01)


def test_a_ramp_goes_up_and_comes_back():
    story = Scenario(sensor="x", rpm=700, rpm_end=1000, ramp_s=3)
    assert [rpm for _, rpm in islice(story.frames(), 5)] == pytest.approx([750, 850, 950, 950, 850])


def test_an_unknown_fault_is_refused():
    with pytest.raises(BearingwatchError, match="fault is one of"):
        Scenario(sensor="x", fault="cage")
