import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from bearingwatch.assessment import Assessment
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.schema import Row, frame_row
from bearingwatch.settings import InfluxSettings
from bearingwatch.store import Fate, Store, StoreError

DAY_NS = 86_400 * 10**9
NOW_NS = time.time_ns()


def row(time_ns=NOW_NS, **fields):
    return Row(measurement="frame", tags={"sensor": "a"}, time_ns=time_ns, fields=fields)


def fates(outcomes):
    return [outcome.fate for outcome in outcomes]


def test_a_frame_scored_twice_has_one_row_and_its_replay_another(store):
    frame = Frame(
        sensor="Pumpe 1 ü",
        boot_id=-2,
        sequence=7,
        start_ns=NOW_NS,
        rate_hz=100,
        samples=np.zeros((1, 100), np.float32),
        sample_format=SampleFormat.FLOAT32,
    )
    assessment = Assessment(
        verdict="ball", probabilities={"ball": 1}, members={"cnn": {"ball": 0.75}}, rpm=1500
    )
    for sent, model_id in [(frame, "a"), (frame, "b"), (replace(frame, flags=Flags.REPLAY), "c")]:
        made = frame_row(sent, assessment, agent="pi", model_id=model_id, register_version="1")
        assert fates(store.write([made])) == [Fate.STORED]
    live, replay = store.query("SELECT * FROM frame GROUP BY source")
    assert (live["source"], live["model_id"], replay["source"]) == ("live", "b", "replay")
    assert (live["sensor"], live["time"], live["boot_id"]) == (frame.sensor, NOW_NS, "-2")
    assert live["cnn_p_ball"] == 0.75
    assert [tag["tagKey"] for tag in store.query("SHOW TAG KEYS")] == ["sensor", "source"]
    types = {field["fieldKey"]: field["fieldType"] for field in store.query("SHOW FIELD KEYS")}
    assert types["p_ball"] == types["rpm"] == types["rate_hz"] == "float"


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.text(st.sampled_from("\"\\\n ,='#") | st.characters(codec="utf-8")))
def test_text_stays_text(store, text):
    assert fates(store.write([row(reason=text, p=0.5)])) == [Fate.STORED]
    (found,) = store.query("SELECT reason, p FROM frame WHERE reason = $text", text=text)
    assert found["reason"] == text


def test_one_bad_row_is_refused_and_the_others_are_stored(store):
    store.write([row(p=0.5)])
    outcomes = store.write([row(NOW_NS + n, p="text" if n == 3 else 0.5) for n in range(1, 8)])
    assert fates(outcomes) == [Fate.STORED] * 2 + [Fate.REFUSED] + [Fate.STORED] * 4
    assert "field type conflict" in outcomes[2].reason
    assert len(store.query("SELECT p FROM frame")) == 7


def test_a_batch_too_large_is_split(store):
    rows = [row(NOW_NS + n, reason="x" * 60_000) for n in range(450)]
    assert set(fates(store.write(rows))) == {Fate.STORED}
    assert store.query("SELECT count(reason) FROM frame")[0]["count"] == 450


@pytest.mark.parametrize("believed_days", [14, 36_500])
def test_rows_older_than_the_retention_are_kept(services, store, believed_days):
    influx = services.scorer_settings.influx
    old_ns = [1_076_581_959 * 10**9, NOW_NS - 15 * DAY_NS]
    with Store(influx.model_copy(update={"frame_retention_days": believed_days})) as writer:
        outcomes = writer.write([row(time_ns, p=0.5) for time_ns in (*old_ns, NOW_NS)])
    assert set(fates(outcomes)) == {Fate.STORED}
    assert [found["time"] for found in store.query("SELECT p FROM frame")] == [NOW_NS]
    assert [found["time"] for found in store.query("SELECT p FROM history.frame")] == old_ns


def test_frames_expire_and_history_stays(store):
    policies = store.query("SHOW RETENTION POLICIES")
    assert [(each["name"], each["duration"], each["default"]) for each in policies] == [
        ("recent", "336h0m0s", True),
        ("history", "0s", False),
    ]


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"password": SecretStr("wrong")}, "influx.password"),
        ({"database": "no"}, "influx.database"),
    ],
)
def test_wrong_settings_hold_rows_and_name_the_remedy(services, change, remedy):
    with Store(services.scorer_settings.influx.model_copy(update=change)) as store:
        (outcome,) = store.write([row(p=0.5)])
    assert outcome.fate is Fate.HELD
    assert remedy in outcome.reason


def test_an_outage_holds_rows_until_it_ends(services, store):
    services.database.stop()
    assert fates(store.write([row(p=0.5)])) == [Fate.HELD]
    services.database.start()
    assert fates(store.write([row(p=0.5)])) == [Fate.STORED]


def test_a_query_that_fails_with_status_200_raises(store):
    with pytest.raises(StoreError, match="retention policy not found"):
        store.query("SELECT p FROM absent.frame")


@pytest.mark.parametrize("status", [200, 400])
def test_another_servers_answer_neither_stores_nor_refuses(status):
    class WebPage(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"<html>")

    with HTTPServer(("127.0.0.1", 0), WebPage) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with Store(InfluxSettings(url=f"http://127.0.0.1:{server.server_port}")) as store:
            assert fates(store.write([row(p=0.5)])) == [Fate.HELD]
