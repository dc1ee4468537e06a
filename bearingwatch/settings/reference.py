"""The tables of `docs/settings.md`, made from the settings classes."""

from typing import Any, Literal, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.settings.loading import SENSORS, variable_for
from bearingwatch.settings.schema import FIELDS

MARK = "<!-- `python -m bearingwatch.settings` writes the rest from the settings classes. -->"
_BOUNDS = {"ge": "from", "gt": "above", "le": "up to"}


def with_current_tables(page: str) -> str:
    """Return the page, with all that follows `MARK` made anew."""
    sections: dict[str, list[str]] = {"Above the first section": []}
    for key, field in FIELDS.items():
        if key != SENSORS:
            title = f"`[{key[0]}]`" if len(key) > 1 else "Above the first section"
            row = _row(*_cells(key[-1], field), f"`{variable_for(key)}`")
            sections.setdefault(title, []).append(row)
    header = ("Key", "Default", "Meaning")
    parts = [page.partition(MARK)[0] + MARK]
    for title, rows in sections.items():
        parts += [f"## {title}", _table((*header, "Variable"), rows)]
    rows = [_row(*_cells(*each)) for each in SensorSettings.model_fields.items()]
    parts += ["## `[[agent.sensors]]`", f"{FIELDS[SENSORS].description}", _table(header, rows)]
    return "\n\n".join(parts) + "\n"


def _cells(name: str, field: FieldInfo) -> tuple[str, str, str]:
    return f"`{name}`", _default(field), f"{field.description} {_allowed(field)}".strip()


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "Must be given"
    if isinstance(field.json_schema_extra, dict):  # a default that depends on the computer
        return str(field.json_schema_extra["default_text"])
    value = field.default
    if value in (None, "", (), SecretStr("")):
        return ""
    return f"`{_toml(value)}`"


def _allowed(field: FieldInfo) -> str:
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            return f"One of {', '.join(f'`{each}`' for each in get_args(kind))}."
    bounds = [
        f"{words} {getattr(limit, name):,.10g}"
        for name, words in _BOUNDS.items()
        for limit in field.metadata
        if hasattr(limit, name)
    ]
    return f"{' '.join(bounds).capitalize()}." if bounds else ""


def _toml(value: Any) -> str:  # noqa: ANN401
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return str(list(value))
    return f'"{value}"' if isinstance(value, str) else str(value).removesuffix(".0")


def _table(header: tuple[str, ...], rows: list[str]) -> str:
    return "\n".join([_row(*header), "|---" * len(header) + "|", *rows])


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
