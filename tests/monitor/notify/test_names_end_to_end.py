"""Awkward names, from the register and the agent to every place that shows them."""

import csv
import html
import io
import json
import random
import subprocess
import time
import zipfile
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from bearingwatch.ack import Ack
from bearingwatch.errors import BearingwatchError
from bearingwatch.health import read_health
from bearingwatch.mqtt import connect
from bearingwatch.register import read_register
from bearingwatch.schema import FRAME, Row, arrival_row
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Fate, Store
from bearingwatch.topics import ROOT, frame_topic
from dashboards.source.expansion import all_queries, expand
from monitor.notify.message import inert
from monitor.series.names import Page
from monitor.series.paging import Alert
from tests.waiting import wait_for

SENSOR = "Pumpe ü 1.a OR 1-1"
MACHINE = '=1+1,"x" <img src=x>\nframe p=1 #+\\'
SITE = "'; DROP DATABASE bearingwatch -- {{7*7}} @all\\"
NOTE = '=HYPERLINK("x"),\n<img src=x>'
REFUSED = ['a"b', "a'b", "a,b", "a\nb", "a#", "a+", "a/b", "<b>", "=1", "a\\", "a=b", "$share"]


def write_plant(path, sensor):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [
            ("sensor", "site", "machine", "bearing", "rpm"),
            (sensor, SITE, MACHINE, 6205, 1797),
        ]
        csv.writer(file).writerows(rows)


def one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize("sensor", REFUSED)
def test_a_sensor_name_that_would_not_stay_text_is_refused_by_name(tmp_path, sensor):
    write_plant(tmp_path / "plant.csv", sensor)
    for use in (lambda: read_register(tmp_path / "plant.csv"), lambda: frame_topic("a", sensor)):
        with pytest.raises(BearingwatchError) as refusal:
            use()
        assert repr(sensor) in str(refusal.value)


def test_any_place_survives_as_a_field_and_as_an_alerts_tag(store):
    draw, now_ns = random.Random(1).choices, time.time_ns()
    places = {"".join(["p", *draw("\\\"', =#+\n\t<é", k=6)]) for _ in range(200)}
    rows = [Alert(Page.SENSOR, "s", inert(each)).row(1, now_ns) for each in places]
    rows += [
        Row(measurement="text", tags={}, time_ns=now_ns + number, fields={"machine": each})
        for number, each in enumerate(map(one_line, places))
    ]
    assert {each.fate for each in store.write(rows)} == {Fate.STORED}
    assert {row["place"] for row in store.query("SELECT * FROM page")} == set(map(inert, places))
    machines = {row["machine"] for row in store.query("SELECT * FROM text")}
    assert machines == set(map(one_line, places))


def write_alarming_past(store):
    """Spares the wait for the agent's fault to persist."""
    tags, now_ns = {"sensor": SENSOR, "source": "live"}, time.time_ns()
    fields = {"verdict": "inner_race", "p_inner_race": 0.99, "unit": "g", "rpm": 1797.0}
    rows = [
        Row(measurement=FRAME, tags=tags, time_ns=now_ns - ago_s * 10**9, fields=fields)
        for ago_s in range(15, 0, -1)
    ]
    store.write([*rows, arrival_row(rows, scorer="made up", time_ns=now_ns)])


def check_foreign_topics_are_rejected(stack):
    """A device that is not ours can put such names in a topic."""
    names, acks = [name for name in REFUSED if not set(name) & set("\n#+/")], []
    with connect(stack.agent_settings.broker, on_message=acks.append) as link:
        link.wait_connected(30)
        for name in names:
            link.client.subscribe(f"{ROOT}/local/{name}/ack")
            link.client.publish(f"{ROOT}/local/{name}/frame", b"x", qos=1)
        wait_for(lambda: len(acks) == len(names))
    for ack in acks:
        assert repr(ack.topic.split("/")[3]) in Ack.decode(ack.payload).reason


def test_names_stay_text_from_the_agent_to_the_export(tmp_path, webhook, mailbox):
    def fetch(path, deed=None):
        console = stack.monitor_settings.monitor.console_address
        address = f"{console}{path}?{urlencode({'sensor': SENSOR})}"
        request = Request(address, deed and json.dumps(deed).encode(), {"Origin": console})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return answer.read()

    def exported_rows():
        with suppress(HTTPError), zipfile.ZipFile(io.BytesIO(fetch("/confirmed-cases.zip"))) as got:
            rows = list(csv.DictReader(io.StringIO(got.read("manifest.csv").decode("utf-8-sig"))))
            assert {row["file"] for row in rows} <= set(got.namelist())
            return rows
        return []

    settings = Settings(monitor=MonitorSettings(notify=f"{webhook.url} {mailbox.url}"))
    with LocalStack(tmp_path, settings) as stack, Store(stack.scorer_settings.influx) as store:
        write_plant(stack.register_path, SENSOR)
        stack.start_scorer()
        stack.start_monitor()
        write_alarming_past(store)
        flags = "--sensor", SENSOR, "--fault", "inner_race", "--config", stack.agent_config
        stack.adopt(Child("The agent", bearingwatch_command("agent", *flags), log=stack.log("a")))
        check_foreign_topics_are_rejected(stack)
        wait_for(lambda: webhook.received and mailbox.received)
        fetch("/act", {"action": "confirmed", "note": NOTE})
        wait_for(exported_rows)
        exported = exported_rows()
        pages = [fetch(path).decode() for path in ("/", "/bearing")]
        wait_for(lambda: read_health(store))
        (health,) = read_health(store)
        scored = store.query("SELECT last(agent) FROM frame GROUP BY sensor")
        assert [(row["sensor"], row["last"]) for row in scored] == [(SENSOR, "local")]
        speed = dict(all_queries())["Bearing/Speed/A"]
        for name, finds in ((SENSOR, True), ("x/ OR sensor =~ /.*", False)):
            query = expand(speed, range_s=600, sensor=name, source="live", detail="frame")
            assert bool(store.query(query)) == finds
        command = bearingwatch_command("status", "--config", stack.monitor_config)
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    names = SENSOR, one_line(MACHINE), SITE
    assert (health["sensor"], health["machine"], health["site"]) == names
    assert all(name in one_line(table) for name in names)
    for page in pages:
        assert "<img src=x" not in page
        assert all(name in html.unescape(page) for name in names)
    mail = mailbox.received[0]
    for text in (webhook.received[0]["message"], mail.get_body(["plain"]).get_content()):
        assert all(inert(name) in text for name in names)
        assert not any(markup in text for markup in ("<img", "{{", "@all", "\nframe"))
        assert parse_qs(urlsplit(text.split()[-1]).query) == {"sensor": [SENSOR]}
    for row in exported:
        assert row["bearing_id"] == f"{SENSOR} #1"
        assert row["notes"].endswith(one_line(NOTE))
        assert not any(cell.startswith(tuple("=+-@")) for cell in row.values())
