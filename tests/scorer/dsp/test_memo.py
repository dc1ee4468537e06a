import tracemalloc

import numpy as np

from scorer.dsp import memo
from scorer.dsp.spectrum import taper


def test_huge_frames_of_many_lengths_hold_bounded_memory_and_spare_what_is_in_use():
    usual = taper(48_000, 0.01)
    tracemalloc.start()
    try:
        for extra in range(20):
            taper(4_000_000 + extra, 0.01)
            assert taper(48_000, 0.01) is usual
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 1.05 * memo.MAX_BYTES


def test_a_result_over_the_limit_is_the_same_but_not_kept(monkeypatch):
    monkeypatch.setattr(memo, "MAX_BYTES", 4096)
    first, second = (taper(24_001, 0.02) for _ in range(2))
    assert first is not second
    assert np.array_equal(first, second)
