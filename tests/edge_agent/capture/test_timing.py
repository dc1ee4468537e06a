import numpy as np
import pytest

from edge_agent.capture.cutter import Cutter
from edge_agent.capture.rate_check import RateCheck

EPOCH_S = 1.8e9


def block(first, count=10):
    return np.arange(first, first + count)[None]


@pytest.mark.parametrize("ppm", [-500, 500])
def test_start_times_follow_the_clock_through_drift_and_jitter(ppm):
    """Left alone, the times would be off by 5 s at the end."""
    cutter, period_s = Cutter(100, lambda: 100), 0.01 * (1 + ppm / 1e6)
    delays = np.random.default_rng(0).exponential(0.02, 20_000)
    cuts = [
        cut
        for index, delay_s in enumerate(delays)
        for cut in cutter.add(
            block(50 * index, 50), EPOCH_S + 50 * (index + 1) * period_s + delay_s
        )
    ]
    starts = np.array([cut.start_s for cut in cuts]) - EPOCH_S
    assert np.array_equal(np.hstack([cut.samples for cut in cuts])[0], np.arange(1_000_000))
    assert np.abs(starts - 100 * period_s * np.arange(10_000)).max() < 0.1
    assert np.diff(starts).min() > 0.969
    assert not any(cut.after_loss for cut in cuts)


@pytest.mark.parametrize(("is_told", "gap_s"), [(True, 0.2), (False, 3.0)])
def test_no_frame_spans_a_gap(is_told, gap_s):
    cutter, cuts = Cutter(100, lambda: 100), []
    resumed = 150 + round(100 * gap_s)
    for first in [*range(0, 150, 10), *range(resumed, resumed + 200, 10)]:
        if is_told and first == resumed:
            cutter.lose()
        cuts += cutter.add(block(first), (first + 10) / 100)
    assert [cut.after_loss for cut in cuts] == [False, True, False]
    for cut, first in zip(cuts, (0, resumed, resumed + 100), strict=True):
        assert np.array_equal(cut.samples, block(first, 100))
        assert cut.start_s == pytest.approx(first / 100)


def test_a_burst_after_a_loss_does_not_reach_back_over_earlier_frames():
    cutter = Cutter(100, lambda: 100)
    cuts = list(cutter.add(block(0, 100), 1.0))
    cutter.lose()
    cuts += cutter.add(block(0, 300), 1.1)
    assert np.diff([cut.start_s for cut in cuts]).min() > 0.969


@pytest.mark.parametrize(
    ("true_hz", "burst", "word"),
    [(48_010, 1, ""), (48_000, 15, ""), (44_100, 1, "slower"), (50_000, 1, "faster")],
)
def test_a_wrong_rate_is_noticed_but_bursts_are_not(true_hz, burst, word):
    check, said = RateCheck(48_000), set()
    for index in range(600):
        check.add(4800, (index // burst + 1) * burst * 4800 / true_hz)
        said.add(check.trouble)
    assert word in check.trouble if word else said == {""}
