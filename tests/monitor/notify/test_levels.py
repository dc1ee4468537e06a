"""Which changes of level are told, and how often."""

import sqlite3

import pytest

from bearingwatch.schema import REPLAY
from monitor.advice import advice_for
from monitor.status import ZONE, Forecast, Key, Level

OK, WARNING, ALARM = Level


def test_raising_escalating_and_clearing_are_told_once_each_across_restarts(plant):
    for level, heading in [
        (WARNING, "Warning"),
        (ALARM, "Alarm, up from warning"),
        (OK, "Cleared"),
        (ALARM, "Alarm"),
    ]:
        plant.change("pump", level)
        plant.restart()
        assert plant.headings() == [heading]
        plant.restart()
        assert plant.headings() == []


def test_a_message_says_where_what_why_when_and_what_to_do(plant):
    plant.change("pump", WARNING)
    plant.set("pump", forecast=Forecast(hours=30, earliest_hours=10, latest_hours=96))
    (message,) = plant.run(10)
    assert message.title == "Warning: inner race fault at North, Pump 1, drive end"
    assert set(message.lines) >= {
        "Site: North",
        "Machine: Pump 1",
        "Position: drive end",
        "Bearing: 6205",
        "Evidence: the model gives 99%",
        "Forecast: the alarm level in about 30 h of running (10 h to 4 days)",
        f"What to do: {advice_for('inner_race', WARNING)}",
    }
    assert message.link == "http://127.0.0.1:8750/bearing?sensor=pump"


def test_warnings_can_be_left_out(plant):
    plant.restart(notify_level="alarm")
    heard = []
    for level in (WARNING, OK, WARNING, ALARM, OK):
        plant.change("pump", level)
        heard.append(plant.headings())
    assert heard == [[], [], [], ["Alarm"], ["Cleared"]]


def test_a_standing_warning_does_not_hide_an_inner_race_fault(plant):
    heard = []
    for fault in (ZONE, "inner_race", "unclear", "inner_race"):
        plant.change("pump", WARNING, fault)
        heard.append(plant.headings())
    assert heard == [["Warning"], ["Warning, fault now named"], [], []]


@pytest.mark.parametrize(
    ("level", "fault", "again"),
    [
        (ALARM, "inner_race", "Alarm, up from warning"),
        (ALARM, ZONE, "Alarm, up from warning"),
        (WARNING, "inner_race", "Warning, fault now named"),
    ],
)
def test_what_returns_after_only_zone_c_was_left_is_told_again(plant, level, fault, again):
    plant.change("pump", level, fault)
    plant.run(10)
    plant.change("pump", WARNING, ZONE)
    assert plant.headings() == ["Eased to a warning"]
    plant.restart()
    assert plant.headings() == []
    plant.change("pump", level, fault)
    assert plant.headings() == [again]


def test_an_easing_that_went_unseen_does_not_hide_the_next_alarm(plant):
    plant.change("pump", ALARM)
    plant.run(1000)
    plant.change("pump", WARNING, ZONE, ago_s=300)
    plant.change("pump", WARNING, ago_s=200)
    plant.run(10)
    plant.change("pump", ALARM)
    assert plant.headings() == ["Alarm, up from warning"]


def test_rewritten_history_is_not_sent_again(plant):
    plant.change("pump", ALARM)
    assert plant.headings(5000) == ["Alarm"]
    for history in (
        [(WARNING, 5100), (ALARM, 5050)],
        [(WARNING, 4000)],
        [(ALARM, 4000), (OK, 3000), (ALARM, 10)],
    ):
        plant.rewrite("pump", *history)
        assert plant.headings() == []
    plant.rewrite("pump")
    assert plant.headings(40) == []
    plant.rewrite("pump", (ALARM, 4000))
    assert plant.headings() == []
    plant.change("pump", OK)
    assert plant.headings() == ["Cleared"]
    plant.rewrite("pump", (WARNING, 7000), (ALARM, 6000), (OK, 100))
    assert plant.headings() == []


def test_an_alarm_that_late_rows_disprove_is_withdrawn(plant):
    plant.change("pump", ALARM)
    plant.run(10)
    plant.rewrite("pump")
    (message,) = plant.run(200)
    assert message.title.startswith("Cleared")
    assert "no longer bear it out" in message.lines[-1]


@pytest.mark.parametrize(
    ("levels", "heading"),
    [([WARNING, ALARM], "Alarm (late)"), ([WARNING, ALARM, OK], "Alarm, since cleared (late)")],
)
def test_an_alarm_in_a_backlog_is_sent_once_and_marked_late(plant, levels, heading):
    for number, level in enumerate(levels):
        plant.change("pump", level, ago_s=9000 - 1000 * number)
        assert plant.headings(5) == []
    assert plant.headings() == [heading]
    plant.restart()
    plant.rewrite("pump", *((level, 9100 - 1000 * n) for n, level in enumerate(levels)))
    assert plant.headings() == []


def test_an_alarm_that_came_and_went_unseen_is_not_told_as_a_cleared_warning(plant):
    plant.change("pump", WARNING)
    plant.run(1000)
    plant.change("pump", ALARM, ago_s=900)
    plant.change("pump", OK, ago_s=200)
    assert plant.headings() == ["Alarm, since cleared (late)"]


def test_a_clearing_that_went_unseen_does_not_hide_the_next_alarm(plant):
    plant.change("pump", ALARM)
    plant.run(1000)
    plant.change("pump", OK, ago_s=300)
    plant.change("pump", WARNING, ago_s=200)
    plant.run(10)
    plant.change("pump", ALARM)
    assert plant.headings() == ["Alarm, up from warning"]


def test_a_replay_does_not_page(plant):
    plant.set("pump", key=Key("pump", REPLAY))
    plant.change("pump", ALARM)
    assert plant.headings() == []


@pytest.mark.parametrize(
    ("before", "meanwhile", "headings"),
    [
        (WARNING, [], ["Warning still stands after shelving"]),
        (OK, [ALARM], ["Alarm still stands after shelving"]),
        (WARNING, [ALARM, OK], ["Cleared"]),
        (OK, [ALARM, OK], []),
    ],
)
def test_a_shelved_bearing_is_quiet_until_the_shelving_ends(plant, before, meanwhile, headings):
    plant.change("pump", before)
    plant.run(10)
    plant.set("pump", shelved_until_ns=1)
    assert plant.headings() == []
    for level in meanwhile:
        plant.change("pump", level)
        assert plant.headings() == []
    plant.restart()
    plant.set("pump", shelved_until_ns=None)
    assert plant.headings() == headings


@pytest.fixture
def with_neighbour(plant):
    plant.add("fan end", machine="Pump 1")
    plant.change("fan end", WARNING)
    assert plant.run(2) == []
    plant.change("pump", ALARM)
    plant.set("fan end", heard_from="pump")
    assert plant.headings() == ["Alarm"]
    return plant


@pytest.mark.parametrize("clears", [True, False])
def test_a_neighbour_pages_only_if_it_shows_the_fault_after_the_source_is_mended(
    with_neighbour, clears
):
    plant = with_neighbour
    plant.change("pump", OK)
    assert plant.headings() == ["Cleared"]
    plant.set("fan end", heard_from="")
    if clears:
        plant.change("fan end", OK)
    assert plant.headings(10) == ([] if clears else ["Warning"])


def test_a_neighbour_that_turns_out_to_be_the_source_pages(with_neighbour):
    with_neighbour.set("fan end", heard_from="")
    with_neighbour.set("pump", heard_from="fan end", level=WARNING)
    (message,) = with_neighbour.run(200)
    assert message.title == "Warning: inner race fault at Pump 1, fan end"


def test_a_storm_is_a_few_messages_that_count_every_bearing(plant):
    messages = []
    for number in range(2000):
        plant.add(f"s{number}")
        plant.change(f"s{number}", ALARM)
        if number < 10 or number % 200 == 0:
            messages += plant.run(1)
    messages += plant.run(100)
    singles = [each for each in messages if each.title.startswith("Alarm")]
    summaries = [each for each in messages if each.title.startswith("Bearings")]
    counts = [int(each.title.split()[1].replace(",", "")) for each in summaries]
    assert len(singles) + sum(counts) == 2000
    assert len(messages) <= 7
    assert max(len(each.lines) for each in messages) <= 17


def test_news_that_cannot_be_stored_is_not_forgotten(plant):
    plant.change("pump", ALARM)
    plant.outbox._database.execute("PRAGMA query_only=ON")  # noqa: SLF001
    with pytest.raises(sqlite3.OperationalError):
        plant.run(10)
    plant.outbox._database.execute("PRAGMA query_only=OFF")  # noqa: SLF001
    assert plant.headings() == ["Alarm"]
