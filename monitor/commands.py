"""`bearingwatch monitor` and `bearingwatch status`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

_Config = Annotated[Path | None, Option(metavar="FILE", help="Settings file.")]


def monitor(
    config: _Config = None,
    register: Annotated[
        Path | None, Option(metavar="PLANT.csv", help="The plant register.")
    ] = None,
) -> None:
    """Raise alarms, send messages, and serve the console.

    Run one for each database. `up` and `demo` start their own.

    \b
    Example:
      bearingwatch monitor --config site.toml --register plant.csv
    """  # noqa: D301
    from bearingwatch.settings import load_settings
    from bearingwatch.stopping import stop_request
    from monitor.service import run_monitor

    settings = load_settings(config, role="monitor", register=register)
    with stop_request() as stop:
        run_monitor(settings, stop)


def status(
    config: _Config = None,
    as_json: Annotated[bool, Option("--json", help="One line of JSON for each bearing.")] = False,
) -> None:
    """List the bearings, worst first, as the monitor last saw them.

    \b
    Examples:
      bearingwatch status        # beside `bearingwatch up`
      bearingwatch status --config site.toml --json
    """  # noqa: D301
    from rich.console import Console

    from bearingwatch.errors import BearingwatchError
    from bearingwatch.health import STALE_S, is_monitor_running, read_health
    from bearingwatch.settings import load_settings
    from bearingwatch.store import Store
    from monitor.status_table import status_table

    with Store(load_settings(config, role="monitor").influx) as store:
        if not is_monitor_running(store):
            raise BearingwatchError(
                f"no monitor has written for {STALE_S} s, so the fleet's state is not known. "
                "Start `bearingwatch up` or `bearingwatch monitor`"
            )
        fleet = read_health(store)
    if as_json:
        for bearing in fleet:
            typer.echo(json.dumps(bearing))
    else:
        console = Console(markup=False, highlight=False)
        console.print(status_table(fleet, console.width))
