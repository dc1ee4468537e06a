"""The private files that tell each service its settings and its login."""

from collections.abc import Mapping
from pathlib import Path

import tomli_w
from pydantic import SecretStr

from bearingwatch.whole_files import write_private


def write_toml(
    path: Path,
    settings: Mapping[str, object],
    *,
    comment: str = "Written anew each time that the stack starts.",
) -> None:
    """Write a TOML file. A mapping is a section, None is left out, and secrets are spelt out."""
    write_private(path, f"# {comment}\n{tomli_w.dumps(_table(settings))}")


def write_variables(path: Path, **variables: object) -> None:
    """Write environment variables whose values need no quoting."""
    write_private(path, "".join(f"{name}={value}\n" for name, value in variables.items()))


def _table(settings: Mapping[str, object]) -> dict[str, object]:
    return {key: _plain(value) for key, value in settings.items() if value is not None}


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return _table(value)
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return str(value) if isinstance(value, Path) else value
