"""Who is paged, and that nobody is paged twice."""

from contextlib import closing
from dataclasses import replace

import pytest

from bearingwatch.register import RegisterEntry
from bearingwatch.settings import MonitorSettings
from monitor.series.names import Page
from monitor.series.outages import TOGETHER_S, Outages
from monitor.series.paging import pages_of
from monitor.status import NS, BearingStatus, Change, Key, Level, State


def silent(sensor, last_s, site="North"):
    entry = RegisterEntry(sensor=sensor, site=site)
    return BearingStatus(key=Key(sensor), entry=entry, state=State.SILENT, last_row_ns=last_s * NS)


def raised(*steps):
    changes = tuple(Change(time_ns=0, level=Level(n), fault=fault, reason="") for n, fault in steps)
    last = changes[-1]
    return replace(
        silent("a", 0), state=State.RUNNING, level=last.level, fault=last.fault, changes=changes
    )


@pytest.fixture
def to_page(tmp_path):
    """Each call is a new start of the monitor."""

    def ask(now_s, *statuses):
        with closing(Outages(tmp_path)) as outages:
            return outages.to_page(statuses, now_s * NS)

    return ask


@pytest.mark.parametrize(
    ("steps", "pages"),
    [
        ([(1, "unclear"), (1, "inner_race")], {Page.OTHER_FAULT: 1}),
        ([(1, "iso_zone"), (2, "inner_race")], {Page.INNER_RACE: 2}),
        ([(1, "ball"), (0, ""), (1, "iso_zone")], {Page.ISO_ZONE: 1}),
        ([(2, "misalignment")], {Page.OTHER_FAULT: 2}),
        ([(2, "ball"), (0, "")], {}),
    ],
)
def test_a_fault_stays_with_one_rule_until_its_level_changes(steps, pages):
    assert pages_of(raised(*steps), {}, MonitorSettings()) == pages


def test_grafana_is_quiet_where_the_monitor_sends_the_messages():
    status = replace(raised((2, "inner_race")), state=State.SILENT)
    assert pages_of(status, {"a": 1}, MonitorSettings()) == {Page.INNER_RACE: 2, Page.SENSOR: 1}
    assert pages_of(status, {"a": 1}, MonitorSettings(notify="json://127.0.0.1")) == {}


def test_warnings_can_be_left_out():
    settings = MonitorSettings(notify_level="alarm")
    assert [len(pages_of(raised((level, "ball")), {}, settings)) for level in (1, 2)] == [0, 1]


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
