"""The checks that need no server. The signals are simulated."""

import os
import sqlite3
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from scipy.signal import lfilter

from bearingwatch.ack import Ack
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.settings import AgentSettings, Settings
from doctor.broker import judge_answer
from doctor.examination import run_checks
from doctor.finding import ok
from doctor.host import check_clock, check_privacy, check_register
from doctor.sensors import check_agent
from doctor.spool import check_room, read_spool
from edge_agent import clock
from edge_agent.delivery import spool_path
from edge_agent.parcel import FrameId, Parcel
from edge_agent.spool import open_spool

RATE = 8000
TIME = np.arange(3 * RATE) / RATE
MACHINE = lfilter([1], [1, -1.2, 0.9], np.random.default_rng(0).normal(0, 300, len(TIME)))


def agent_on_pipe(folder, **options):
    os.mkfifo(folder / "pipe")
    sensor = SensorSettings(
        name="pump", pipe=folder / "pipe", format="s16le", rate_hz=RATE, **options
    )
    agent = AgentSettings(id="pi", spool_dir=folder, spool_max_bytes=10**6, sensors=[sensor])
    return Settings(agent=agent)


def said(findings, status):
    return " | ".join(each.detail for each in findings if each.status == status)


@pytest.mark.parametrize(
    ("samples", "counts_per_g", "failure", "warning"),
    [
        (MACHINE, 3000, "", ""),
        (MACHINE, (), "", "uncalibrated"),
        (0 * MACHINE, 3000, "flat", ""),
        (np.clip(MACHINE, -900, 900), 3000, "clipped", ""),
        (9000 * np.sin(2 * np.pi * 50 * TIME) + MACHINE / 100, 3000, "hum", ""),
        (MACHINE, 10**8, "", "stopped"),
    ],
)
def test_a_signal_is_judged(tmp_path, samples, counts_per_g, failure, warning):
    settings = agent_on_pipe(tmp_path, counts_per_g=counts_per_g)

    def feed():
        with suppress(BrokenPipeError):
            (tmp_path / "pipe").write_bytes(samples.astype("<i2").tobytes())

    threading.Thread(target=feed, daemon=True).start()
    findings = list(check_agent(settings))
    assert [each.check for each in findings][:2] == ["device", "signal"]
    for status, word in (("fail", failure), ("warn", warning)):
        assert word in said(findings, status)
        assert bool(word) == bool(said(findings, status))


def test_a_missing_input_fails(tmp_path):
    settings = agent_on_pipe(tmp_path)
    (tmp_path / "pipe").unlink()
    assert str(tmp_path / "pipe") in said(check_agent(settings), "fail")


def test_a_running_agents_pipe_is_left_alone_and_its_spool_is_read_later(tmp_path):
    settings = agent_on_pipe(tmp_path)
    with open_spool(spool_path(settings), 10**6) as spool:
        parcels = [Parcel(FrameId("pump", 1, number), b"x", 0.0) for number in range(4)]
        spool.add(parcels)
        spool.quarantine(parcels[0], "an old cause")
        spool.quarantine(parcels[1], "the cause")
        assert "running agent" in said(check_agent(settings), "skip")
    findings = read_spool(spool_path(settings)).findings
    assert "waiting: 2" in said(findings, "ok")
    assert said(findings, "warn").endswith(": the cause")


def test_a_bad_spool_is_reported_and_not_touched(tmp_path):
    path = tmp_path / "pi.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    assert "upgrade" in said(read_spool(path).findings, "fail")
    path.write_bytes(b"junk" * 2000)
    assert "damaged" in said(read_spool(path).findings, "warn")
    assert "spool_max_bytes" in said(check_room(path, 2**62), "warn")
    assert "spool_dir" in said(check_room(path / "below" / "pi.sqlite", 1), "fail")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"junk" * 2000)


def test_the_register_is_held_against_the_agents_sensors(tmp_path):
    settings, path = agent_on_pipe(tmp_path), tmp_path / "plant.csv"
    write_register(path, [RegisterEntry(sensor="pump", agent="other")])
    assert "another agent" in said(check_register(path, settings), "fail")
    write_register(path, [RegisterEntry(sensor="fan")])
    warnings = said(check_register(path, settings), "warn")
    assert all(words in warnings for words in ("no row", "no bearing, so", "no agent"))


def test_a_password_that_others_can_read_fails():
    with TemporaryDirectory(dir="/tmp") as name:
        path = Path(name) / "a.toml"
        for text, modes, fails in [
            ("password = 'x'", (0o755, 0o644), True),
            ("password = 'x'", (0o700, 0o644), False),
            ("password = 'x'", (0o755, 0o640), False),
            ("port = 1", (0o755, 0o644), False),
        ]:
            path.write_text(f"[broker]\n{text}")
            path.parent.chmod(modes[0])
            path.chmod(modes[1])
            assert ("chmod" in said(check_privacy(path), "fail")) == fails


def test_a_clock_in_the_past_fails_on_a_server_only(monkeypatch):
    monkeypatch.setattr(clock, "EARLIEST_S", 2**40)
    assert "NTP" in said(check_clock(is_server=True), "fail")
    assert "scorers' time" in said(check_clock(is_server=False), "ok")


@pytest.mark.parametrize(
    ("ahead_s", "has_ntp", "status", "words"),
    [
        (0, True, "ok", "answers pi"),
        (-3600, True, "warn", "NTP"),
        (3600, False, "ok", "from this machine's"),
        (-1e9, False, "fail", "no frame can be dated"),
    ],
)
def test_the_scorers_clock_is_judged(monkeypatch, ahead_s, has_ntp, status, words):
    monkeypatch.setattr(clock, "is_synchronised", lambda: has_ntp)
    monkeypatch.setattr(clock, "EARLIEST_S", time.time() - 86_400)
    ack = replace(Ack.rejecting(b"", ""), time_s=time.time() + ahead_s)
    assert words in said([judge_answer(ack, "pi")], status)


def test_a_check_that_hangs_or_breaks_holds_up_no_other():
    release = threading.Event()

    def hang():
        release.wait()
        yield ok("a", "too late")

    checks = [("a", hang), ("b", lambda: 1 / 0), ("c", lambda: iter([ok("c", "")]))]
    findings = list(run_checks(checks, 1.0))
    release.set()
    assert [each[:2] for each in findings] == [("a", "fail"), ("b", "fail"), ("c", "ok")]
