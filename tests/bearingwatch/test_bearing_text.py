from dataclasses import astuple

import pytest

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError

PUBLISHED_6205 = (3.5848, 5.4152, 2.3567, 0.3983)


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("6205", PUBLISHED_6205),
        ("skf 6205-2Z/C3", PUBLISHED_6205),
        ("balls=9,ball=7.94,pitch=39.04,angle=0", PUBLISHED_6205),
        ("BPFO = 3,585; bpfi=5,415, bsf=2,357 ftf=0,398", PUBLISHED_6205),
        ("6203-2RS JEM SKF", (3.0530, 4.9469, 1.9937, 0.3817)),
        ("Rexnord ZA-2115", (7.0921, 8.9079, 4.1975, 0.4433)),
    ],
)
def test_orders_are_the_published_ones(text, published):
    assert astuple(parse_bearing(text)) == pytest.approx(published, abs=1e-3)


@pytest.mark.parametrize("text", ["62052", "16205", "6205 ETN9", "", "bpfo=3", "balls=9,ftf=0.4"])
def test_near_misses_are_refused(text):
    with pytest.raises(BearingwatchError):
        parse_bearing(text)
