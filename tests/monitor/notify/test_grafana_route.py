"""With no destination, the same decision on what is news makes Grafana's alerts."""

import pytest

from monitor.series.paging import alerts_of
from monitor.status import ZONE, Level

OK, WARNING, ALARM = Level


def alerts(plant, seconds=10, lowest=WARNING):
    assert plant.run(seconds) == []
    found = alerts_of(plant.statuses(), plant.lookout.told, {}, lowest)
    return [(alert.rule, alert.fault, value) for alert, value in found.items()]


def test_each_piece_of_news_is_one_new_alert_across_restarts(plant):
    ball, inner = ("other_fault", "ball fault"), ("inner_race", "inner race fault")
    for level, fault, expected in [
        (WARNING, ZONE, [("iso_zone", "high vibration", 1)]),
        (WARNING, "unclear", [("iso_zone", "high vibration", 1)]),
        (WARNING, "outer_race", [("other_fault", "outer race fault", 1)]),
        (WARNING, "ball", [(*ball, 1)]),
        (WARNING, "inner_race", [(*inner, 1)]),
        (WARNING, "ball", [(*inner, 1)]),
        (ALARM, "ball", [(*ball, 2)]),
        (WARNING, ZONE, [("iso_zone", "high vibration", 1)]),
        (ALARM, "inner_race", [(*inner, 2)]),
        (OK, "", []),
    ]:
        plant.restart(())
        plant.change("pump", level, fault)
        assert alerts(plant) == expected
        plant.restart(())
        assert alerts(plant, 0) == expected


def test_an_alert_stands_while_late_rows_rewrite_it(plant):
    plant.restart(())
    plant.change("pump", ALARM)
    (told,) = alerts(plant)
    for history in ([], [(WARNING, 400)], [(ALARM, 500)]):
        plant.rewrite("pump", *history)
        assert alerts(plant, 30) == [told]


@pytest.mark.parametrize("quiet", [{"shelved_until_ns": 1}, {"heard_from": "fan"}])
def test_a_shelved_bearing_or_a_neighbour_has_no_alert(plant, quiet):
    plant.restart(())
    plant.change("pump", WARNING)
    plant.set("pump", **quiet)
    assert alerts(plant) == []


def test_warnings_can_be_left_out(plant):
    plant.restart((), notify_level="alarm")
    for level in (WARNING, ALARM, WARNING, ALARM):
        plant.change("pump", level, ZONE)
        assert len(alerts(plant, lowest=ALARM)) == (level is ALARM)


def test_a_first_destination_is_told_what_stands(plant):
    plant.restart(())
    plant.change("pump", ALARM)
    assert alerts(plant)
    plant.restart()
    assert plant.headings() == ["Alarm"]
