"""What each rule means and what to do: as a page of the docs, and as a dashboard to link to."""

import textwrap
from typing import NamedTuple

from grafana_foundation_sdk.builders import dashboard, text

from bearingwatch.assessment import BALL, INNER_RACE, OUTER_RACE, UNCLEAR
from dashboards.source import panels
from monitor.advice import advice_for, advice_for_state
from monitor.status import RISE, ZONE, Level, State, fault_words


class Entry(NamedTuple):
    """One rule's entry. `steps` says what to do in each case."""

    name: str
    title: str
    meaning: str
    steps: dict[str, str]


def _steps(*faults: str) -> dict[str, str]:
    return {
        f"{fault_words(fault).capitalize()}, {level.name.lower()}": advice_for(fault, level)
        for fault in faults
        for level in (Level.WARNING, Level.ALARM)
    }


INNER = Entry(
    "inner-race",
    "Inner race fault",
    "Impacts at the inner race's rate have persisted, and this bearing is their source. Read the "
    "evidence on the bearing's page, and acknowledge it in the console.",
    _steps(INNER_RACE),
)
OTHER = Entry(
    "other-fault",
    "Other bearing fault",
    "Signs of another fault have persisted, and this bearing is their source. The bearing's page "
    "names the fault as it is now known. Acknowledge it in the console.",
    _steps(OUTER_RACE, BALL, UNCLEAR, RISE),
)
ISO = Entry(
    "iso-zone",
    "High vibration",
    "Velocity has stayed in zone C (warning) or D (alarm) of ISO 10816-3, and no bearing fault "
    "explains it.",
    _steps(ZONE),
)
SENSOR = Entry(
    "sensor",
    "Silent or bad sensor",
    "A registered sensor that once worked gives nothing that can be judged. The sensors of a site "
    "that fall silent together make one alert, under the name of one of them. The Fleet dashboard "
    "lists them all, and Pipeline shows their agents.",
    {
        "Silent": advice_for_state(State.SILENT),
        "Bad signal": advice_for_state(State.BAD_SIGNAL),
        "Out of service on purpose": "Shelve it in the console, or take it out of the register.",
    },
)
HEARTBEAT = Entry(
    "heartbeat",
    "Monitor is not judging",
    "The monitor has stopped, or it or Grafana cannot read InfluxDB. No new fault is told until "
    "this is mended. Alerts that stand are kept as they are.",
    {
        "`bearingwatch status` finds no monitor": "Read the monitor's log, and start it again. It "
        "goes on from where it stopped.",
        "It cannot reach InfluxDB": "Check that InfluxDB runs and has disk space. Meanwhile the "
        "agents keep their frames.",
        "It lists the fleet": "Look for read errors in the monitor's log. Test Grafana's data "
        "source, and check the clocks of the monitor's host and InfluxDB's.",
    },
)
DELIVERY = Entry(
    "delivery",
    "Messages are not delivered",
    "A destination in monitor.notify has not taken a message for five minutes, so someone may not "
    "know of an alarm. The messages are kept and retried.",
    {
        "First": "Look at the Fleet dashboard for warnings and alarms that nobody has seen.",
        "Then": "Run `bearingwatch notify-test`, or read the monitor's log: both name the "
        "destination. Mend it, or correct its URL and restart the monitor.",
        "The test arrives": "The destination refuses one message, and takes the others. Look in "
        "its own log or spam filter.",
    },
)
ENTRIES = (INNER, OTHER, ISO, SENSOR, HEARTBEAT, DELIVERY)

_INTRODUCTION = """\
# Runbook

What to do about each of [Grafana's alerts](grafana.md#alert-rules). An alert links to its entry in
the Runbook dashboard. `python -m dashboards` makes both from `dashboards/source/runbook.py`.

| Severity | Someone must act |
|---|---|
| `critical` | This shift |
| `warning` | Within days |
"""


def runbook_page() -> str:
    """Return `docs/runbook.md`."""
    return _INTRODUCTION + "".join(f"\n## {each.title}\n\n{_markdown(each)}\n" for each in ENTRIES)


def runbook_dashboard() -> dashboard.Dashboard:
    """Build it. An entry's panel is numbered by its place in `ENTRIES`."""
    entries = [
        text.Panel().title(e.title).content(_markdown(e)).span(24).height(4 + 2 * len(e.steps))
        for e in ENTRIES
    ]
    return panels.page("runbook", "Runbook", entries).refresh("")


def _markdown(entry: Entry) -> str:
    steps = (
        textwrap.fill(f"- **{case}.** {step}", 100, subsequent_indent="  ")
        for case, step in entry.steps.items()
    )
    return "\n".join([textwrap.fill(entry.meaning, 100), "", *steps])
