"""The fleet in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from bearingwatch.schema import LIVE
from monitor.status import duration_words, fault_words

_STYLES = {"ok": "green", "warning": "bold yellow", "alarm": "bold red"}


def status_table(fleet: Sequence[Mapping[str, Any]]) -> Table | str:
    """Draw what `read_health` returns."""
    if not fleet:
        return "No sensor is registered, and none has sent a frame."
    table = Table(
        "Sensor", "Machine", "Level", "State", "Why", box=box.SIMPLE_HEAD, show_edge=False
    )
    for column in table.columns:
        column.overflow = "fold"
    for bearing in fleet:
        sensor = bearing["sensor"] + ("" if bearing["source"] == LIVE else " (replay)")
        why = [
            bearing["fault"] and f"{fault_words(bearing['fault'])}: {bearing['reason']}",
            "forecast_h" in bearing
            and f"alarm in about {duration_words(3600 * bearing['forecast_h'])}",
            bearing["state_reason"],
            *(mark for mark in ("acknowledged", "shelved") if bearing[mark]),
        ]
        table.add_row(
            Text(sensor),
            Text(bearing["machine"]),
            Text(bearing["level"], _STYLES[bearing["level"]]),
            bearing["state"].replace("_", " "),
            Text("; ".join(each for each in why if each)),
        )
    return table
