"""Sensors that fall silent together are one page."""

from contextlib import closing
from dataclasses import replace

import pytest

from bearingwatch.register import RegisterEntry
from monitor.series.outages import TOGETHER_S, Outages
from monitor.status import NS, BearingStatus, Key, State


def silent(sensor, last_s, site="North"):
    entry = RegisterEntry(sensor=sensor, site=site)
    return BearingStatus(key=Key(sensor), entry=entry, state=State.SILENT, last_row_ns=last_s * NS)


@pytest.fixture
def to_page(tmp_path):
    """Each call is a new start of the monitor."""

    def ask(now_s, *statuses):
        with closing(Outages(tmp_path)) as outages:
            return outages.to_page(statuses, now_s * NS)

    return ask


def test_a_site_that_fails_and_returns_by_degrees_pages_once(to_page):
    quick, slow = silent("z", 1000), [silent(f"slow {n}", 500 + n) for n in range(199)]
    assert to_page(1100, quick) == {"z": 1}
    assert to_page(3000, *slow, quick) == {"z": 200}
    assert to_page(9000, *slow) == {}
    assert to_page(9600, slow[0]) == {}
    assert to_page(9001 + TOGETHER_S, slow[0]) == {"slow 0": 1}, "one that stays away is news"


def test_a_dead_sensor_hides_neither_a_later_outage_nor_another_site(to_page):
    dead = silent("dead", 0)
    assert to_page(100, dead, silent("far", 0, "South")) == {"dead": 1, "far": 1}
    assert to_page(5100, dead, silent("a", 5000), silent("b", 5001)) == {"dead": 1, "a": 2}


def test_a_sensor_that_fails_again_pages_again(to_page):
    assert to_page(100, silent("a", 0)) == {"a": 1}
    assert to_page(200) == {}
    assert to_page(400, silent("a", 300)) == {"a": 1}


def test_shelving_the_named_sensor_does_not_silence_its_site_for_good(to_page):
    first, second = silent("a", 0), silent("b", 0)
    assert to_page(100, first, second) == {"a": 2}
    shelved = replace(first, shelved_until_ns=10**18)
    assert to_page(200, shelved, second) == {}
    assert to_page(200 + TOGETHER_S, shelved, second) == {"b": 1}
