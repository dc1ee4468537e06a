"""`bearingwatch doctor`."""

import json
import logging
import shutil
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from doctor.finding import Finding, Status

_COLOURS = {Status.OK: "green", Status.SKIP: None, Status.WARN: "yellow", Status.FAIL: "red"}
_INDENT = 16


def doctor(
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings file.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="One line of JSON for each check.")
    ] = False,
) -> None:
    """Check an installation, and say what to mend.

    It checks what the settings name, from the sensor to the database, and exits with 1 if a check
    fails. Warnings alone leave it at 0.

    \b
    Examples:
      bearingwatch doctor        # on an agent's host, or beside `bearingwatch up`
      bearingwatch doctor --config site.toml --json
    """  # noqa: D301
    from doctor.examination import examine

    logging.disable(logging.WARNING)  # what the parts would log comes as findings
    counts: Counter[Status] = Counter()
    for finding in examine(config):
        counts[finding.status] += 1
        typer.echo(json.dumps(finding._asdict()) if as_json else _line(finding))
    if not as_json:
        typer.echo(f"\nFailed: {counts[Status.FAIL]}. Warnings: {counts[Status.WARN]}.")
    if counts[Status.FAIL]:
        raise typer.Exit(1)


def _line(finding: Finding) -> str:
    check, status, detail = finding
    # A device's name or a server's answer must not steer the terminal.
    detail = "".join(each if each.isprintable() else " " for each in detail)
    width = max(shutil.get_terminal_size((100, 24)).columns - _INDENT, 40)
    lines = textwrap.wrap(detail, width, break_long_words=False, break_on_hyphens=False)
    label = typer.style(f"{status.upper():<5}", fg=_COLOURS[status])
    return f"{label}{check:<{_INDENT - 5}}" + ("\n" + " " * _INDENT).join(lines)
