"""Real recordings through the real commands, Mosquitto and InfluxDB."""

import csv
import json
import subprocess

import pytest
import soundfile

from bearingwatch.assessment import CLASSES
from bearingwatch.kinematics import FaultOrders, Kinematics
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.settings import load_settings
from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.store import Store

RECORDS = {
    "cwru/209": "inner_race",
    "cwru/130": "outer_race",
    "cwru/98": "normal",
    **{f"mfpt/InnerRaceFault_vload_{load}": "inner_race" for load in range(1, 8)},
}


def register_entry(path):
    with (path.parent / "manifest.csv").open() as manifest:
        (line,) = (line for line in csv.DictReader(manifest) if line["file"] == path.name)
    orders = {name: float(line[name]) for name in ("bpfo", "bpfi", "bsf", "ftf")}
    return RegisterEntry(
        sensor=path.stem,
        bearing=",".join(f"{name}={order}" for name, order in orders.items()),
        kinematics=Kinematics(orders=FaultOrders(**orders), rpm=float(line["rpm"])),
    )


def test_real_recordings_get_one_row_a_frame_and_their_true_class(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {real_data / f"{name}.flac": label for name, label in RECORDS.items()}
    write_register(tmp_path / "plant.csv", [register_entry(path) for path in labels])

    command = bearingwatch_command("up", "--register", "plant.csv")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as up:
        try:
            assert b"is up" in up.stdout.readline()
            replay = bearingwatch_command("replay", *labels, "--speed", "max", "--json")
            report = json.loads(subprocess.check_output(replay).splitlines()[-1])
            with Store(load_settings(role="scorer").influx) as store:
                rows = store.query("SELECT * FROM frame")
        finally:
            up.terminate()
    assert up.returncode == 0

    assert report["frames_sent"] == report["frames_stored"] == len(rows)
    named = {}
    for path in labels:
        own = [row for row in rows if row["sensor"] == path.stem]
        whole_seconds = int(soundfile.info(path).duration)
        assert [row["sequence"] for row in own] == list(range(whole_seconds))
        assert {row["source"] for row in own} == {"replay"}
        means = {name: sum(row[f"p_{name}"] for row in own) / len(own) for name in CLASSES}
        assert sum(means.values()) == pytest.approx(1, abs=1e-3)
        named[path] = max(means, key=means.get)
    assert named == labels
