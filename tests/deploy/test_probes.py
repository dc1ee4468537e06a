"""The metrics and probes of real scorers and monitors."""

import socket
import subprocess
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bearingwatch.errors import BearingwatchError
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.settings import Settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.local import LocalStack
from monitor.context import Context
from monitor.metrics import serving_metrics
from scorer.worker.metrics import ScorerMetrics
from tests.waiting import wait_for

CONNECTED = SimpleNamespace(connected=True)


def values(text):
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_they_follow_the_frames_and_the_outages(tmp_path, free_port, get):
    scorer, monitor = free_port(), free_port()
    settings = Settings(scorer={"metrics_port": scorer}, monitor={"metrics_port": monitor})

    def answers(path):
        return [get(f"http://127.0.0.1:{port}{path}").status for port in (scorer, monitor)]

    def metrics(port):
        return get(f"http://127.0.0.1:{port}/metrics").text

    with LocalStack(tmp_path, settings) as stack:
        write_register(stack.register_path, [RegisterEntry(sensor="secret-pump")])
        stack.start_scorer()
        stack.start_monitor()
        agent = bearingwatch_command(
            "agent", "--simulate", "--sensor", "fan", "--config", stack.agent_config
        )
        subprocess.run([*agent, "--seconds", "2"], check=True, capture_output=True)
        wait_for(lambda: answers("/ready") == [200, 200])
        assert values(metrics(scorer))["bearingwatch_scorer_acks_total", "stored"] >= 2
        assert values(metrics(scorer))["bearingwatch_scorer_acks_total", "rejected"] == 0
        assert values(metrics(scorer))["bearingwatch_scorer_scoring_seconds_sum",] > 0
        wait_for(lambda: sum(v for k, v in values(metrics(monitor)).items() if "ok" in k) == 2)
        assert values(metrics(monitor))["bearingwatch_bearings", "alarm", "running"] == 0
        assert "secret-pump" not in metrics(monitor)
        assert answers("/other") == [404, 404]

        stack.adopt(Child("The agent", agent, log=stack.log("agent")))
        stack.database.stop()
        wait_for(lambda: answers("/ready") == [503, 503])
        assert answers("/live") == [200, 200]  # a restart would not bring the database back
        assert values(metrics(monitor))["bearingwatch_ready",] == 0
        stack.database.start()
        wait_for(lambda: answers("/ready") == [200, 200])
        stack.broker.stop()
        wait_for(lambda: answers("/ready")[0] == 503)
        stack.broker.start()


def test_a_scorer_whose_loop_has_stopped_is_not_live(free_port, get):
    port = free_port()
    metrics = ScorerMetrics(Settings(scorer={"metrics_port": port}, influx={"timeout_s": 0.1}))
    with metrics.serving(CONNECTED):
        wait_for(lambda: get(f"http://127.0.0.1:{port}/live").status == 503)
        assert get(f"http://127.0.0.1:{port}/ready").status == 503
        wait_for(
            lambda: metrics.turned([], []) or get(f"http://127.0.0.1:{port}/live").status == 200
        )


def test_a_stuck_monitor_is_not_live_and_counts_no_bearings(free_port, get):
    port, fleet = free_port(), SimpleNamespace(stall="stuck", is_ready=False)
    with serving_metrics(Context(Settings(monitor={"metrics_port": port}), fleet)):
        assert get(f"http://127.0.0.1:{port}/live").status == 503
        assert "bearingwatch_bearings" not in get(f"http://127.0.0.1:{port}/metrics").text


def test_nothing_listens_unless_a_port_is_set(monkeypatch):
    monkeypatch.setattr(socket.socket, "bind", lambda *_: pytest.fail("a port was bound"))
    with ScorerMetrics(Settings()).serving(CONNECTED):
        pass


def test_a_taken_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        metrics = ScorerMetrics(Settings(scorer={"metrics_port": taken.getsockname()[1]}))
        with pytest.raises(BearingwatchError, match="own metrics_port"), metrics.serving(CONNECTED):
            pass
