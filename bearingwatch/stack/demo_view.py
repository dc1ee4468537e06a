"""How the demo looks in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from bearingwatch.assessment import FAULTS, NORMAL, NOT_JUDGED
from bearingwatch.schema import probability_field
from bearingwatch.stack.demo_plant import DemoBearing
from bearingwatch.stack.demo_rows import TREND_ROWS, Alarms, Rows

_BARS = "▁▂▃▄▅▆▇█"
_LINES_AROUND_ROWS = 10


def in_words(verdict: str) -> str:
    """Return a verdict as people say it."""
    return verdict.replace("_", " ")


def alarm_words(raised: tuple[str, str]) -> str:
    """Return a level and its fault."""
    return f"{raised[0].upper()} {in_words(raised[1])}"


def fleet_view(
    plant: Sequence[DemoBearing],
    latest: Mapping[str, Rows],
    raised: Alarms,
    *,
    status: str,
    height: int | None,
) -> Group:
    """Draw the plant, alarms first, in at most `height` lines."""
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
    table.add_column("Bearing", no_wrap=True)
    table.add_column("Verdict", no_wrap=True, min_width=len("WARNING inner race"))
    for heading in ("Inner", "Outer", "Ball", "mm/s"):
        table.add_column(heading, justify="right", no_wrap=True, min_width=max(4, len(heading)))
    table.add_column(f"Fault over {TREND_ROWS} s", no_wrap=True, width=TREND_ROWS)

    sensors = sorted((each.entry.sensor for each in plant), key=lambda name: name not in raised)
    shown = sensors if height is None else sensors[: max(1, height - _LINES_AROUND_ROWS)]
    for sensor in shown:
        table.add_row(Text(sensor), *_cells(latest.get(sensor, []), raised.get(sensor)))
    more = f"and {len(sensors) - len(shown)} more\n" if len(shown) < len(sensors) else ""
    story = ", ".join(
        f"{in_words(scenario.fault)} from {scenario.onset_s:.0f} s"
        for scenario in (each.scenario for each in plant)
        if scenario.fault != NORMAL
    )
    return Group(
        Text.assemble(("bearingwatch demo", "bold"), f"  {status}\n"),
        table,
        Text(f"{more}\nSimulated faults: {story}", "dim"),
    )


def _cells(rows: Rows, raised: tuple[str, str] | None) -> list[Text]:
    if not rows:
        return [Text("waiting", "dim")]
    now = rows[0]
    verdict = now["verdict"]
    if raised:
        label = Text(alarm_words(raised), "bold red" if raised[0] == "alarm" else "bold yellow")
    else:
        style = "green" if verdict == NORMAL else "dim" if verdict in NOT_JUDGED else "yellow"
        label = Text(in_words(verdict), style)
    velocity_mm_s = now.get("velocity_mm_s")
    return [
        label,
        *(_percent(now.get(probability_field(fault))) for fault in FAULTS),
        Text("" if velocity_mm_s is None else f"{velocity_mm_s:.1f}"),
        Text.assemble(" " * (TREND_ROWS - len(rows)), *map(_bar, reversed(rows))),
    ]


def _percent(probability: float | None) -> Text:
    if probability is None:
        return Text()
    return Text(f"{probability:.0%}", "bold" if probability >= 0.5 else "dim")


def _bar(row: Mapping[str, Any]) -> Text:
    if (normal := row.get(probability_field(NORMAL))) is None:
        return Text(" ")
    style = "green" if normal > 0.7 else "yellow" if normal > 0.3 else "red"
    return Text(_BARS[round((1 - normal) * (len(_BARS) - 1))], style)


def summary_text(summary: Mapping[str, Any]) -> str:
    """Say in words what `--json` says in JSON."""
    lines = [f"{summary['frames_sent']} frames sent, {summary['rows_stored']} rows in InfluxDB."]
    if (latency_s := summary["latency_p99_s"]) is not None:
        lines.append(f"99% were stored within {latency_s * 1000:.0f} ms of their last sample.")
    for heading, key in (("Simulated faults", "injected"), ("Alarms", "alarms")):
        lines.append(f"{heading}:" if summary[key] else f"{heading}: none")
        lines += [f"  {each['sensor']}: {in_words(each['fault'])}" for each in summary[key]]
    return "\n".join(lines)
