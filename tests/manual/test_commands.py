"""Runs the manual's commands, from its own text, beside the `up` of "A first plant"."""

import logging
import re
import shutil
from contextlib import chdir
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.io import savemat
from typer.testing import CliRunner

from bearingwatch.cli import application
from bearingwatch.simulator import Scenario
from bearingwatch.stack.child import Child, bearingwatch_command
from benchmarks.faults.webhook import webhook
from tests.manual.pages import PAGES, ROOT, blocks, commands_in, is_shell

FIRST_PLANT = ROOT / "docs" / "first-plant.md"
NOT_RUN = {
    r"^devices|^record|--device|--pipe": "needs a sensor",
    r"^deploy": "needs Docker",
    r"^enrol|^revoke|--host|/etc/bearingwatch": "is for another host",
    r"^(up|scorer|monitor)\b": "runs until stopped; the fixture's `up` runs all three",
    r"^demo": "starts a second stack, and has tests of its own",
    r"--simulated": "takes minutes",
    r"cases/": "needs an export from the console",
}
SAMPLE_RATE_HZ = 12_000


def steps(page):
    """Yield each file that the page says to save, as (path, text), and each command's arguments."""
    said = ""
    for block in blocks(page):
        if block.type == "inline":
            said = block.content
        elif is_shell(block):
            yield from commands_in(block.content)
        elif block.type == "fence" and (file := re.search(r"ave\sthis\sas\s`(.+)`:$", said)):
            yield Path(file[1]), block.content


def can_run(step):
    return isinstance(step, list) and not re.search("|".join(NOT_RUN), " ".join(step))


def make_recordings():
    """Make the user's files that the manual speaks of, from simulated signals."""
    frames = Scenario(sensor="pump", fault="outer_race", rpm=1480).frames()
    signal = np.concatenate([samples for samples, _ in islice(frames, 2)])
    for name in ("pump", "fan", "incident/alarm", "pump1/march", "pump2/june"):
        Path(name).parent.mkdir(exist_ok=True)
        soundfile.write(f"{name}.wav", signal, SAMPLE_RATE_HZ, subtype="FLOAT")
    savemat("209.mat", {"X209_DE_time": signal, "X209_FE_time": signal, "X209RPM": 1480})
    Path("other.csv").write_text("file,label,rpm,bearing\nfan.wav,outer_race,1480,6205\n")


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("plant")), webhook() as (url, _):
        make_recordings()
        settings, text = next(steps(FIRST_PLANT))
        settings.touch(0o600)
        settings.write_text(re.sub(r"json://[^\"]+", url, text))
        up = Child("up", bearingwatch_command("up"), log=Path("up.log"), ready_text="is up")
        try:
            up.start()
            for role in ("agent", "scorer", "monitor"):
                shutil.copy(f"bearingwatch-data/{role}.toml", ".")
            yield
        finally:
            up.stop()


@pytest.mark.usefixtures("plant")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(can_run, steps(page)))], ids=lambda page: page.name
)
def test_the_commands_of_a_page_succeed(page, request):
    request.addfinalizer(lambda: logging.disable(logging.NOTSET))  # `doctor` turns the log off
    Path("bearingwatch-data/plant.csv").write_text("sensor\n")
    for step in steps(page):
        if can_run(step):
            if step[0] == "train":
                pytest.importorskip("torch")
            arguments = [each.lstrip("/") for each in step]  # nothing outside the folder
            arguments += ["--seconds", "1"] if step[0] == "agent" else []
            result = CliRunner().invoke(application(step[0]), arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{step}\n{result.output}"
        elif isinstance(step, tuple) and step[0].name != "bearingwatch.toml":
            step[0].write_text(step[1])
