"""Checks that need nothing beyond this machine: settings, clock, register and model."""

import shlex
import stat
import time
import tomllib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from bearingwatch.cli import REMEDY_FOR_MISSING_MODULE
from bearingwatch.errors import BearingwatchError
from bearingwatch.register import read_register
from bearingwatch.settings import Settings, settings_file
from doctor.finding import Finding, fail, ok, warn
from edge_agent import clock

_MOST_NAMES = 5
_SECRETS = ("password", "console_password", "notify")


def check_privacy(config: Path | None) -> Iterator[Finding]:
    """Look whether the settings file shows a secret to other users."""
    path = settings_file(config)
    if path is None:
        yield ok("settings", "no settings file: using variables, `up`'s folder and defaults")
    elif _is_open_to_others(path) and _holds_secret(path):
        remedy = f"run `chmod o-rwx {shlex.quote(str(path))}`"
        yield fail("settings", f"{path} holds a secret, and every user can read it: {remedy}")
    else:
        yield ok("settings", str(path))


def _is_open_to_others(path: Path) -> bool:
    way_in = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.resolve().parents)
    return way_in and bool(path.stat().st_mode & stat.S_IROTH)


def _holds_secret(path: Path) -> bool:
    sections = tomllib.loads(path.read_text(encoding="utf-8-sig")).values()
    return any(each.get(key) for each in sections if isinstance(each, dict) for key in _SECRETS)


def check_clock(*, is_server: bool) -> Iterator[Finding]:
    """Look whether the clock is believable. Frames carry the scorers' time, not an agent's."""
    shown = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    if not (trouble := clock.trouble()):
        yield ok("clock", shown)
    elif is_server:
        found = fail if time.time() < clock.EARLIEST_S else warn
        yield found("clock", f"{shown}; {trouble}")
    else:
        yield ok("clock", f"{shown}, which may be wrong; frames take the scorers' time")


def check_register(path: Path, settings: Settings) -> Iterator[Finding]:
    """Read the register, and hold the sensors of these settings against it."""
    register, agent = read_register(path), settings.agent
    yield ok("register", f"{path}, sensors: {len(register)}")
    own = {sensor.name: register.get(sensor.name) for sensor in agent.sensors}
    if taken := [
        name for name, entry in own.items() if entry and entry.agent not in ("", agent.id)
    ]:
        remedy = f"write {agent.id} in the column `agent`"
        yield fail("register", f"bound to another agent, so rejected: {_some(taken)}; {remedy}")
    lacks = {
        "no row, so no bearing and no place": [name for name, entry in own.items() if not entry],
        "no bearing, so a fault's type is not named": [
            entry.sensor for entry in register if not entry.kinematics.orders
        ],
        "no agent, so any agent may send its frames": [
            entry.sensor for entry in register if not entry.agent
        ],
    }
    for lack, names in lacks.items():
        if names:
            yield warn("register", f"{lack}: {_some(names)}. Fill that in")


def check_model(path: Path | None) -> Iterator[Finding]:
    """Load the model, as a scorer does."""
    if find_spec("onnxruntime") is None:
        yield fail("model", REMEDY_FOR_MISSING_MODULE["onnxruntime"])
        return
    from scorer.assessor import Assessor

    try:
        assessor = Assessor(path)
    except BearingwatchError as error:
        yield fail("model", f"{error}. Set scorer.model to a bundle from `train`, or leave it out")
    else:
        yield ok("model", f"{assessor.model_id}: {', '.join(assessor.classes)}")


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
