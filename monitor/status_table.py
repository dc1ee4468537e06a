"""The fleet in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

from bearingwatch.schema import LIVE
from monitor.status import State, duration_words, fault_words

_STYLES = {"no data": "dim", "ok": "green", "warning": "bold yellow", "alarm": "bold red"}
_OTHER_COLUMNS = 55  # what the level, the state and a readable reason need beside the names


def status_table(fleet: Sequence[Mapping[str, Any]], width: int) -> Table | Text:
    """Draw what `read_health` returns."""
    if not fleet:
        return Text("No sensor is registered, and none has sent a frame.")
    rows = [_cells(bearing) for bearing in fleet]
    names_width = sum(max(row[column].cell_len for row in rows) for column in (0, 1))
    if width < names_width + _OTHER_COLUMNS:
        narrow = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
        for sensor, machine, level, state, why in rows:
            heading = Text.assemble(sensor, machine and f" on {machine}", ": ", state)
            narrow.add_row(level, Text.assemble(heading, why and "\n", why))
        return narrow
    table = Table(
        "Sensor", "Machine", "Level", "State", "Why", box=box.SIMPLE_HEAD, show_edge=False
    )
    for column in table.columns[:-1]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    for row in rows:
        table.add_row(*row)
    return table


def _cells(bearing: Mapping[str, Any]) -> tuple[Text, ...]:
    why = [
        bearing["fault"] and f"{fault_words(bearing['fault'])}: {bearing['reason']}",
        "forecast_h" in bearing
        and f"alarm in about {duration_words(3600 * bearing['forecast_h'])}",
        bearing["state_reason"],
        *(mark for mark in ("acknowledged", "shelved") if bearing[mark]),
    ]
    level, state, is_live = bearing["level"], bearing["state"], bearing["source"] == LIVE
    if state == State.SILENT and not is_live:
        state = "ended"
    if level == "ok" and state in (State.SILENT, State.BAD_SIGNAL):
        level = "no data"  # what cannot be judged is never shown as sound
    return (
        Text(bearing["sensor"] + ("" if is_live else " (replay)")),
        Text(", ".join(each for each in (bearing["machine"], bearing["site"]) if each)),
        Text(level, _STYLES[level]),
        Text(state.replace("_", " ")),
        Text("; ".join(each for each in why if each)),
    )
