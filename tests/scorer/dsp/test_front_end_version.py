"""Stored bundles were trained on these numbers, so faster code must give the same."""

import numpy as np
import pytest

from bearingwatch.bearing_text import parse_bearing
from scorer.dsp.order_table import order_table
from scorer.dsp.spectrum import spectrum_of


def fingerprint(seconds, bearing):
    rng = np.random.RandomState(0)  # its stream is frozen
    time_s = np.arange(12000 * seconds) / 12000
    ringing = np.exp(-(time_s % (1 / 107.5)) / 0.001) * np.sin(2 * np.pi * 3100 * time_s)
    signal = 2 * ringing + np.sin(2 * np.pi * 30 * time_s) + rng.normal(size=len(time_s))
    orders = parse_bearing(bearing) if bearing else None
    table = order_table(spectrum_of(signal.astype(np.float32), 12000), 30, orders)
    return [
        float((each * rng.normal(size=each.shape)).sum()) for each in (table.columns, table.best)
    ]


@pytest.mark.parametrize(
    ("seconds", "bearing", "expected"),
    [(1, "6205", [10.206, -3.362]), (4, "6205", [19.36, 6.9]), (1, "", [20.717, -1.595])],
)
def test_version_1_of_the_envelope_front_end_is_unchanged(seconds, bearing, expected):
    assert fingerprint(seconds, bearing) == pytest.approx(expected, abs=0.01)
