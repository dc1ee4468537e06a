"""Settings from `bearingwatch.toml`, then `BEARINGWATCH_*` variables, then flags: the last wins."""

import os
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from bearingwatch.errors import BearingwatchError
from bearingwatch.path_text import parse_path
from bearingwatch.sensor_settings import STANDARD_INPUT, SensorSettings, sensor_from
from bearingwatch.settings.schema import FIELDS, Key, Settings
from bearingwatch.settings.toml_file import read_toml
from bearingwatch.validation_faults import BACKSLASH_ADVICE, cause_of

CONFIG_FILE = Path("bearingwatch.toml")
DATA_DIR = Path("bearingwatch-data")
ENV_PREFIX = "BEARINGWATCH_"
SENSORS = ("agent", "sensors")

Role = Literal["agent", "scorer", "monitor"]

_CONFIG_VARIABLE = f"{ENV_PREFIX}CONFIG"
_TEST_PREFIX = f"{ENV_PREFIX}TEST_"
_ADDRESSES = {("broker", "host"), ("broker", "port"), ("influx", "url")}


class _Given(NamedTuple):
    value: Any
    origin: str


def variable_for(key: Key) -> str:
    """Return the name of the environment variable that sets a key."""
    return ENV_PREFIX + "__".join(key).upper()


def local_config(folder: Path, role: Role) -> Path:
    """Return the settings file that `up` writes into its data folder for one role."""
    return folder / f"{role}.toml"


def settings_file(config: Path | None) -> Path | None:
    """Return the user's settings file, given the `--config` flag; None if there is none."""
    if named := config or os.environ.get(_CONFIG_VARIABLE):
        return Path(named)
    return CONFIG_FILE if CONFIG_FILE.exists() else None


def load_settings(
    config: Path | None = None, *, role: Role | None = "agent", **overrides: object
) -> Settings:
    """Read the settings.

    Args:
        config: A settings file. By default `BEARINGWATCH_CONFIG`, or else `./bearingwatch.toml`.
        role: Whose login to take from `./bearingwatch-data`, where no file and no server is
            named. None takes nothing from there.
        **overrides: Flags, as `broker={"port": 1884}` or `broker__port=1884`. None is ignored.
    """
    is_named = config or os.environ.get(_CONFIG_VARIABLE)
    given: dict[Key, _Given] = {}
    if path := settings_file(config):
        given.update(_from_file(path))
    given.update(_from_environment())
    given.update((key, _Given(value, "the command line")) for key, value in _flatten(overrides))
    # The local stack's passwords are never sent to a server that the user named.
    if role and not is_named and not _ADDRESSES & given.keys():
        local = local_config(DATA_DIR, role)
        if os.access(local, os.R_OK):
            given = dict(_from_file(local)) | given
    if username := given.get(("broker", "username")):
        given.setdefault(("agent", "id"), username)
    return _validate(given)


def _flatten(tree: Mapping[str, object], prefix: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in tree.items():
        key = (*prefix, *name.split("__"))
        if isinstance(value, Mapping):
            yield from _flatten(value, key)
        elif value is not None:
            yield key, value


def _from_file(path: Path) -> Iterator[tuple[Key, _Given]]:
    for key, value in _flatten(read_toml(path)):
        if key[:2] == SENSORS:
            yield SENSORS, _Given(_sensors(value, path), str(path))
        elif key != ("monitor", "notify") and _has_escape(value):
            raise BearingwatchError(f"bad setting {'.'.join(key)} in {path}: {BACKSLASH_ADVICE}")
        elif not _is_path(FIELDS.get(key), value):
            yield key, _Given(value, str(path))
        elif value:  # like a blank variable, a blank path sets nothing
            place = f"bad setting {'.'.join(key)} in {path}"
            yield key, _Given(_located(value, path, place), str(path))


def _sensors(tables: object, file: Path) -> list[SensorSettings]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise BearingwatchError(f"{file}: start each sensor with the line [[agent.sensors]]")
    sensors = []
    for number, table in enumerate(tables, start=1):
        origin = f"sensor {number} in {file}"
        for key in (key for key, value in table.items() if _has_escape(value)):
            raise BearingwatchError(f"{origin}: {key}: {BACKSLASH_ADVICE}")
        paths = {
            key: _located(text, file, f"{origin}: {key}") if text else None
            for key, text in table.items()
            if _is_path(SensorSettings.model_fields.get(key), text) and text != STANDARD_INPUT
        }
        sensors.append(sensor_from(table | paths, origin))
    return sensors


def _has_escape(value: object) -> bool:
    # In double quotes, TOML reads data\new.csv with a line break in it.
    return isinstance(value, str) and bool(re.search(r"[\x00-\x1f]", value))


def _is_path(field: FieldInfo | None, value: object) -> bool:
    return isinstance(value, str) and field is not None and field.annotation in (Path, Path | None)


def _located(text: str, file: Path, place: str) -> Path:
    """Return a path that a file gives, from that file's folder."""
    try:
        return file.parent / parse_path(text).expanduser()
    except (BearingwatchError, RuntimeError) as error:
        raise BearingwatchError(f"{place}: {error}") from None


def _from_environment() -> Iterator[tuple[Key, _Given]]:
    for name, value in os.environ.items():
        is_setting = name != _CONFIG_VARIABLE and not name.startswith(_TEST_PREFIX)
        if name.startswith(ENV_PREFIX) and is_setting and value:
            key = tuple(name.removeprefix(ENV_PREFIX).lower().split("__"))
            yield key, _Given(value, f"the variable {name}")


def _unknown(key: Key, origin: str) -> BearingwatchError:
    name = ".".join(key)
    hint = ""
    for match in get_close_matches(name, [".".join(known) for known in FIELDS], n=1):
        meant = variable_for(tuple(match.split("."))) if ENV_PREFIX in origin else match
        hint = f": did you mean {meant}?"
    if key[-1:] in FIELDS and ENV_PREFIX not in origin:
        hint = f": write {key[-1]} above the first [section]"
    return BearingwatchError(f"unknown setting {name} in {origin}{hint}")


def _validate(given: Mapping[Key, _Given]) -> Settings:
    tree: dict[str, Any] = {}
    for key, (value, origin) in given.items():
        if key not in FIELDS:
            raise _unknown(key, origin)
        (tree.setdefault(key[0], {}) if len(key) > 1 else tree)[key[-1]] = value
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        # Neither the value nor the exception is passed on: either may hold a password.
        fault = error.errors()[0]
        key = tuple(map(str, fault["loc"][:2]))
        cause = cause_of(fault)
        if fault["type"] == "string_pattern_mismatch":
            cause = f"it is not of the right form. {FIELDS[key].description}"
        raise BearingwatchError(
            f"bad setting {'.'.join(key)} in {given[key].origin}: {cause}"
        ) from None
