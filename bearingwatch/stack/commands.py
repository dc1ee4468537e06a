"""`bearingwatch up` and `bearingwatch demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bearingwatch.stack.local import LocalStack


def up(
    folder: Annotated[
        Path | None,
        typer.Option("--dir", metavar="DIR", help="Data folder. [default: bearingwatch-data]"),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Settings file, for the register, model, retention and monitor."
        ),
    ] = None,
    register: Annotated[
        Path | None,
        typer.Option(metavar="PLANT.csv", help="The plant register. [default: DIR/plant.csv]"),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="BUNDLE", help="A model made by `train`.")
    ] = None,
    broker_port: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=1, max=65535, help="Mosquitto's port, if it is free."),
    ] = None,
    influx_port: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=1, max=65535, help="InfluxDB's port, if it is free."),
    ] = None,
) -> None:
    """Run a broker, a database, a scorer and the monitor on this machine.

    They listen on loopback only, and keep their data and generated logins in one folder.
    Ctrl-C stops them.

    \b
    Example:
      bearingwatch up
      bearingwatch replay pump.wav      (in another terminal)
    """  # noqa: D301
    from bearingwatch.settings import DATA_DIR, load_settings
    from bearingwatch.stack.child import keep_running
    from bearingwatch.stack.local import LocalStack
    from bearingwatch.stopping import stop_request

    settings = load_settings(config, role=None, register=register, scorer__model=model)
    stack = LocalStack(
        folder or DATA_DIR, settings, broker_port=broker_port, influx_port=influx_port
    )
    with stop_request() as stop, stack:
        children = [stack.broker, stack.database, stack.start_scorer(), stack.start_monitor()]
        typer.echo(_welcome(stack))
        keep_running(children, until=stop)


def _welcome(stack: "LocalStack") -> str:
    from bearingwatch.settings import load_settings

    settings = stack.scorer_settings
    found_unasked = load_settings().broker == stack.agent_settings.broker
    flag = "" if found_unasked else f" --config {shlex.quote(str(stack.agent_config))}"
    return f"""bearingwatch is up. Ctrl-C stops it.

  Console   {stack.monitor_settings.monitor.console_address}
  Broker    {settings.broker.host}:{settings.broker.port}
  InfluxDB  {settings.influx.url}, database {settings.influx.database}
            Frame rows expire after {settings.influx.frame_retention_days} days.
  Login     {stack.scorer_config}
  Register  {stack.register_path}
            Give each sensor its bearing and speed there. Edits apply at once.
  Logs      {stack.path / "logs"}

In another terminal{", in this folder" if found_unasked else ""}:

  bearingwatch replay FILE{flag}
  bearingwatch status{flag.replace("agent.toml", "monitor.toml")}
"""


def demo(
    bearings: Annotated[
        int, typer.Option(metavar="N", min=1, max=5000, help="How many bearings to simulate.")
    ] = 12,
    seconds: Annotated[
        int | None, typer.Option(metavar="S", min=1, help="Stop after this long, not on Ctrl-C.")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--dir", metavar="DIR", help="Keep the data here, not in a temporary folder."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Show no table, and end with one line of JSON.")
    ] = False,
) -> None:
    """Watch faults develop in a simulated plant.

    The signals are simulated. The agent, broker, scorer, database and monitor are the real ones.

    \b
    Examples:
      bearingwatch demo
      bearingwatch demo --bearings 50 --seconds 30 --json
    """  # noqa: D301
    import json
    from contextlib import nullcontext
    from tempfile import TemporaryDirectory

    from rich.console import Console

    from bearingwatch.stack.demo import run_demo
    from bearingwatch.stack.demo_view import summary_text
    from bearingwatch.stopping import stop_request

    place = nullcontext(folder) if folder else TemporaryDirectory(prefix="bearingwatch-demo-")
    with stop_request() as stop, place as path:
        console = Console(stderr=as_json, quiet=as_json, markup=False, highlight=False)
        summary = run_demo(Path(path), bearings, seconds, console=console, stop=stop)
    typer.echo(json.dumps(summary) if as_json else summary_text(summary))
