import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from rich.console import Console

from bearingwatch.assessment import FAULTS
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.stack.demo_plant import demo_plant
from bearingwatch.stack.demo_view import fleet_view
from tests.waiting import wait_for

linux_only = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="reads /proc")


@contextmanager
def running_up(cwd):
    with subprocess.Popen(bearingwatch_command("up"), cwd=cwd, stdout=subprocess.PIPE) as up:
        try:
            assert any(b"bearingwatch replay FILE\n" in line for line in up.stdout)
            yield up
        finally:
            up.terminate()


def children(process):
    text = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return set(map(int, text.split()))


def has_ended(pid):
    try:
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


@linux_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_up_leaves_no_process_behind(tmp_path, number):
    with running_up(tmp_path) as up:
        started = children(up)
        assert len(started) == 4
        up.send_signal(number)
        assert up.wait() == (-number if number == signal.SIGKILL else 0)
    wait_for(lambda: all(map(has_ended, started)))


@linux_only
def test_up_starts_again_what_has_died(tmp_path):
    with running_up(tmp_path) as up:
        started = children(up)
        for pid in started:
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: len(children(up) - started) == 4)


def demo(*arguments):
    command = bearingwatch_command("demo", *arguments)
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_demo_finds_its_faults_and_counts_only_this_run(tmp_path):
    assert "6 frames sent, 6 rows" in demo("--bearings=6", "--seconds=1", "--dir", tmp_path).stdout
    summary = json.loads(demo("--bearings=6", "--seconds=22", "--dir", tmp_path, "--json").stdout)
    assert summary["frames_sent"] == summary["rows_stored"] == 132
    assert summary["latency_p99_s"] > 0
    assert sorted(each["fault"] for each in summary["injected"]) == sorted(FAULTS)
    assert summary["alarms"] == summary["injected"]


def test_the_demo_leaves_a_real_plant_alone(tmp_path):
    write_register(tmp_path / "plant.csv", [RegisterEntry(sensor="mine")])
    before = (tmp_path / "plant.csv").read_bytes()
    result = demo("--seconds=1", "--dir", tmp_path)
    assert result.returncode == 1
    assert "sensors of your own" in result.stderr
    assert (tmp_path / "plant.csv").read_bytes() == before


def test_a_large_plant_fits_the_screen_with_its_alarms_on_top():
    plant = demo_plant(200, None, agent="local")
    assert len({each.entry.sensor for each in plant}) == 200
    last = plant[-1].entry.sensor
    console = Console(width=80, record=True)
    latest = {last: [{"verdict": "ball", "p_normal": 0.0, "p_ball": 1.0}] * 5}
    console.print(fleet_view(plant, latest, {last: ("alarm", "ball")}, status="", height=24))
    lines = console.export_text().splitlines()
    assert len(lines) <= 24
    assert lines[4].split()[:4] == [last, "ALARM", "ball", "100%"]
