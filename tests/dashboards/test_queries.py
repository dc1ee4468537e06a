"""Every panel, variable and rule, on what the monitor's writers put into real InfluxDB."""

import json
import operator
import time
import unicodedata
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml

from bearingwatch.assessment import CLASSES, MEMBERS
from bearingwatch.health import read_health
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.schema import FRAME, LIVE, REPLAY, Row, arrival_row, probability_field
from bearingwatch.settings import InfluxSettings, Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store, StoreError
from bearingwatch.topics import status_topic
from dashboards.source.expansion import FOLDER, all_queries, expand
from monitor.context import Context
from monitor.events import Action
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.notify import levels, notifying
from monitor.series import writer, writing_series
from monitor.status import NS, Key

QUERIES = dict(all_queries())
RULES = yaml.safe_load((FOLDER / "alerting/bearingwatch-rules.yaml").read_text())["groups"][0][
    "rules"
]
DETAILS = ["frame", "history.frame_1m", "history.frame_1h"]
PUMP, LOOKALIKE = "Pümpe 1.DE-轴", "Pümpe 1xDE-轴"
MACHINE = 'P1, "a=b" <i>\\'
NOTE = 'it\'s "loud"\nsee C:\\'
STEP_S = 20


def fields_of(verdict="normal", **levels):
    probabilities = {
        probability_field(name, member): 0.97 if name == verdict else 0.01
        for name in CLASSES
        for member in (None, *MEMBERS)
    }
    usual = {
        "rpm": 1500.0,
        "rms_g": 0.1,
        "velocity_mm_s": 1.0,
        "kurtosis": 3.0,
        "crest_factor": 4.0,
    }
    usual |= {f"envelope_{order}_g": 0.002 for order in ("bpfo", "bpfi", "bsf")}
    usual |= {"verdict": verdict, "unit": "g", "seconds": 1.0, "scoring_ms": 4.0}
    return probabilities | usual | levels


SOUND, SEVERE = fields_of(), fields_of("inner_race", envelope_bpfi_g=0.04)
# Each sensor's site, machine, last rows, and the seconds since them.
PLANT = {
    PUMP: ("North", MACHINE, SEVERE | {"velocity_mm_s": 9.0}, 0),
    "neighbour": ("North", MACHINE, fields_of("inner_race", envelope_bpfi_g=0.012), 0),
    LOOKALIKE: ("North", "", SOUND, 0),
    "fan": ("North", "", fields_of("outer_race", envelope_bpfo_g=0.012), 0),
    "mill": ("North", "", fields_of(velocity_mm_s=3.0), 0),
    "shelved": ("North", "", SEVERE, 0),
    "loose": ("North", "", {"verdict": "bad_signal", "reason": "clipped", "scoring_ms": 4.0}, 0),
    **{f"dark {number}": ("South", "", SOUND, 3600 + number) for number in range(5)},
}


def frames_of(key, last, ago_s):
    end_ns = time.time_ns() - ago_s * NS
    spells = [SOUND] * 250 + [last] * 50
    return [
        Row(measurement=FRAME, tags=key._asdict(), time_ns=end_ns - back * STEP_S * NS, fields=row)
        for back, row in enumerate(reversed(spells))
    ]


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    """A made-up plant, judged and written, and read under Grafana's login."""
    with (
        LocalStack(tmp_path_factory.mktemp("stack"), Settings(monitor={"learning_s": 10})) as stack,
        Store(stack.monitor_settings.influx) as store,
        closing(Journal(stack.path / "monitor")) as journal,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(writer, "STEP_S", 0.5)
        patch.setattr(levels, "_LATE_RAISE_S", 0)
        entries = [
            RegisterEntry(sensor=sensor, site=site, machine=machine, iso_class="medium_rigid")
            for sensor, (site, machine, *_) in PLANT.items()
        ]
        write_register(stack.register_path, [*entries, RegisterEntry(sensor="not yet fitted")])
        sent = [frames_of(Key(sensor), *rest) for sensor, (_, _, *rest) in PLANT.items()]
        sent.append(frames_of(Key(LOOKALIKE, REPLAY), SEVERE, 0))
        for frames in sent:
            store.write(frames)
        fleet = Fleet(stack.monitor_settings, store, journal)
        while not fleet.is_settled:
            fleet.update()
        fleet.act(Key("shelved"), Action.SHELVED, seconds=3600)
        fleet.act(Key(PUMP), Action.ACKNOWLEDGED, note=NOTE)

        login = dict(line.split("=") for line in (stack.path / "grafana.env").read_text().split())
        influx = {name.removeprefix("BW_INFLUX_").lower(): value for name, value in login.items()}
        counts = {
            "frames_waiting": 7,
            "frames_stored": 9,
            "frames_rejected": 2,
            "frames_dropped": 1,
            "gap_frames_max": 3,
            "gaps": 3,
            "clock_error_s": -4.5,
            "troubles": {"fan": "unplugged"},
        }
        with (
            connect(stack.agent_settings.broker) as agent,
            Store(InfluxSettings(**influx)) as reader,
        ):
            agent.wait_connected(30)
            status = json.dumps({"state": "online"} | counts)
            agent.client.publish(status_topic("local"), status, 1, retain=True).wait_for_publish()

            def ask(name, range_s=3 * 3600, ago_s=0, **chosen):
                chosen = {"sensor": PUMP, "source": LIVE, "detail": "frame"} | chosen
                return reader.query(expand(QUERIES[name], range_s=range_s, ago_s=ago_s, **chosen))

            store.write([arrival_row(each, scorer="a", time_ns=time.time_ns()) for each in sent])
            context = Context(stack.monitor_settings, fleet)
            with notifying(context) as lookout, writing_series(context, lookout):
                deadline_s = time.monotonic() + 60
                while len(ask("Rule/Inner race fault")) < 2 or not all(
                    ask(name, detail=DETAILS[2]) for name in QUERIES
                ):
                    if time.monotonic() > deadline_s:
                        break  # the tests say what is missing
                    time.sleep(0.5)
                yield SimpleNamespace(ask=ask, reader=reader, settings=stack.monitor_settings)


def firing(plant, **when):
    """Evaluate each rule's query, reduction and threshold, as the file gives them."""
    found = {}
    for rule in RULES:
        window_s = rule["data"][0]["relativeTimeRange"]["from"]
        rows = plant.ask(f"Rule/{rule['title']}", range_s=window_s, **when)
        evaluator = rule["data"][2]["model"]["conditions"][0]["evaluator"]
        holds, (limit,) = getattr(operator, evaluator["type"]), evaluator["params"]
        fired = {row.get("sensor"): row["last"] for row in rows if holds(row["last"], limit)}
        found[rule["title"]] = fired if rows else rule["noDataState"]
    return found


def test_each_event_fires_one_rule_once(plant):
    assert firing(plant) == {
        "Inner race fault": {PUMP: 2},
        "Other bearing fault": {"fan": 1},
        "High vibration": {"mill": 1},
        "Silent or bad sensor": {"dark 0": 5, "loose": 1},
        "Monitor is not judging": {},
        "Messages are not delivered": {},
    }
    always, pump = plant.ask("Rule/Inner race fault")
    assert (always["sensor"], always["last"]) == ("", 0), "with no row, no alert could end"
    assert pump["fault"] == "inner race fault"
    assert unicodedata.normalize("NFKC", pump["place"]) == f"North, {MACHINE}, {PUMP}"
    assert "<" not in pump["place"]


def test_without_the_monitor_only_its_own_rule_pages(plant):
    assert list(firing(plant, ago_s=-600).values()) == [*["KeepLast"] * 4, "Alerting", "KeepLast"]


@pytest.mark.parametrize("detail", DETAILS)
def test_every_column_of_every_query_has_data(plant, detail):
    empty = set()
    for name in QUERIES:
        rows = plant.ask(name, detail=detail)
        assert rows, name
        empty |= {column for column in rows[0] if all(row[column] is None for row in rows)}
    forecast = {"Alarm in", "At the earliest", "At the latest"}
    assert {column for column in empty if "uncalibrated" not in column} <= forecast


def test_the_fleet_has_each_bearing_once_and_the_worst_first(plant):
    rows = plant.ask("Fleet/Bearings, worst first/A")
    panels = json.loads(next(FOLDER.rglob("*-fleet.json")).read_text())["panels"]
    for step in next(panel for panel in panels if panel["type"] == "table")["transformations"]:
        for sort in step["options"].get("sort", []):
            rows.sort(key=operator.itemgetter(sort["field"]), reverse=sort["desc"])
    assert len(rows) == len(PLANT) + 2
    live = [row for row in rows if row["source"] == LIVE]
    assert [row["sensor"] for row in live[:5]] == [PUMP, "shelved", "fan", "mill", "neighbour"]
    assert (live[0]["Machine"], live[0]["Fault"], live[0]["Seen"]) == (MACHINE, "inner_race", 1)
    counts = {"Alarms": 2, "Warnings": 3, "Silent": 6, "Bad signal": 1, "Bearings": 13}
    assert {name: plant.ask(f"Fleet/{name}/A")[0][name] for name in counts} == counts
    assert [each["rank"] for each in read_health(plant.reader)] == [row["rank"] for row in rows]


@pytest.mark.parametrize("detail", DETAILS[:2])
@pytest.mark.parametrize(
    ("sensor", "source", "highest"),
    [
        (PUMP, LIVE, 0.97),
        (LOOKALIKE, LIVE, 0.01),
        (LOOKALIKE, REPLAY, 0.97),
        ("dark 0", LIVE, 0.01),
    ],
)
def test_a_bearing_page_shows_that_bearing_alone(plant, sensor, source, highest, detail):
    chosen = {"sensor": sensor, "source": source, "detail": detail}
    for panel in ("Class probabilities", "Member: AE+FFNN", "Member: 1D CNN"):
        rows = plant.ask(f"Bearing/{panel}/A", **chosen)
        assert max(row["inner race"] for row in rows) == pytest.approx(highest)
    (now,) = plant.ask("Bearing/Now/A", **chosen)
    assert (now["Level"], now["State"] == "silent") == (2 * (highest > 0.5), sensor == "dark 0")


def test_levels_stand_against_their_baseline_and_zones(plant):
    lines = plant.ask("Bearing/Velocity, RMS from 10 to 1000 Hz/B")[-1]
    assert [lines[name] for name in ("baseline", "zone B", "zone C", "zone D")] == [
        1,
        1.4,
        2.8,
        4.5,
    ]
    measured, learned = (plant.ask(f"Bearing/Impacts at each fault's rate/{q}")[-1] for q in "AB")
    assert measured["inner race (g)"] / learned["inner race (g) baseline"] == pytest.approx(20)


def test_the_history_has_the_alarm_and_what_was_done(plant):
    done, raised, *_ = plant.ask("Bearing/Alarm history/A")
    assert (done["What"], done["Why, or the note"]) == ("acknowledged", NOTE)
    assert (raised["What"], raised["Fault"]) == ("alarm", "inner_race")
    assert plant.ask("Bearing/Alarm history/A", sensor=LOOKALIKE) == []


def test_variables_give_the_sensors_and_the_console(plant):
    assert {row["value"] for row in plant.ask("Bearing/$sensor")} == {*PLANT, "not yet fitted"}
    assert plant.ask("Fleet/$console")[0]["last"] == plant.settings.monitor.console_address


def test_the_pipeline_shows_the_agent_and_the_scorer(plant):
    (agent,) = plant.ask("Pipeline/Agents: offline first, then by backlog/A")
    assert [agent[name] for name in ("agent", "Status", "Waiting", "Rejected")] == [
        "local",
        1,
        7,
        2,
    ]
    assert plant.ask("Pipeline/Scoring time of a frame/A")[0]["mean"] == pytest.approx(4)
    assert plant.ask("Pipeline/Lag/A")[0]["longest"] == pytest.approx(3604 + 299 * STEP_S, abs=240)


def test_the_login_for_grafana_cannot_delete(plant):
    with pytest.raises(StoreError, match="403"):
        plant.reader.query("DELETE FROM frame")
