"""`bearingwatch up` and `bearingwatch demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bearingwatch.errors import BearingwatchError

if TYPE_CHECKING:
    from bearingwatch.stack.local import LocalStack
    from bearingwatch.stack.tls_listener import TlsListener

_NO_MESSAGES = "None is sent: set monitor.notify in bearingwatch.toml, and start again."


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
    hosts: Annotated[
        list[str] | None,
        typer.Option(
            "--host",
            metavar="NAME",
            help="Take agents from other hosts, over TLS, by this name or address of this "
            "machine. It can be repeated, and is remembered.",
        ),
    ] = None,
    tls_port: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=1, max=65535, help="Their port. [default: 8883]"),
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Take them on this address only. [default: on all]"),
    ] = None,
    loopback_only: Annotated[
        bool, typer.Option("--loopback-only", help="Stop taking agents from other hosts.")
    ] = False,
) -> None:
    """Run a broker, a database, a scorer and the monitor here.

    They keep their data and generated logins in one folder, and listen on loopback only until
    --host is given. Ctrl-C stops them.

    \b
    Examples:
      bearingwatch up
      bearingwatch up --dir /srv/plant --register plant.csv
      bearingwatch up --host plant.example.com
    """  # noqa: D301
    from bearingwatch.settings import DATA_DIR, load_settings
    from bearingwatch.stack.child import keep_running
    from bearingwatch.stack.local import LocalStack
    from bearingwatch.stopping import stop_request

    settings = load_settings(config, role=None, register=register, scorer__model=model)
    folder = folder or DATA_DIR
    if loopback_only and (hosts or tls_port or listen):
        raise BearingwatchError("--loopback-only does not go with --host, --tls-port or --listen")
    tls = None if loopback_only else _listener(folder, hosts, tls_port, listen)
    stack = LocalStack(folder, settings, broker_port=broker_port, influx_port=influx_port, tls=tls)
    typer.echo(f"Starting in {stack.path}", err=True)
    with stop_request() as stop, stack:
        children = [stack.broker, stack.database, stack.start_scorer(), stack.start_monitor()]
        stack.wait_for_heartbeat()
        typer.echo(_welcome(stack))
        keep_running(children, until=stop)


def _listener(
    folder: Path, hosts: list[str] | None, port: int | None, address: str | None
) -> "TlsListener | None":
    """What is left unsaid stays as it was: enrolled agents depend on it."""
    from bearingwatch.files import reading
    from bearingwatch.stack.folder import read_state
    from bearingwatch.stack.tls_listener import TlsListener

    with reading(folder):
        before = read_state(folder).tls
    if not (hosts or port or address):
        return before
    before = before or TlsListener(hosts=())
    return TlsListener.checked(
        [*(hosts or ()), *before.hosts], port or before.port, address or before.address
    )


def _remote_lines(stack: "LocalStack", *, found_unasked: bool) -> str:
    from bearingwatch.stack.folder import read_state

    if (tls := read_state(stack.path).tls) is None:
        return "For agents on other hosts, start again with --host NAME."
    flag = "" if found_unasked else f" --dir {shlex.quote(str(stack.path))}"
    return (
        f"Other hosts: {tls.hosts[0]}, port {tls.port}, TLS, on {tls.address or 'every address'}.\n"
        f"            Give each agent a login with: bearingwatch enrol NAME{flag}"
    )


def _welcome(stack: "LocalStack") -> str:
    from bearingwatch.settings import load_settings

    settings = stack.scorer_settings
    found_unasked = load_settings().broker == stack.agent_settings.broker
    flag = "" if found_unasked else f" --config {shlex.quote(str(stack.agent_config))}"
    monitor = stack.monitor_settings.monitor
    messages = "Sent as monitor.notify says." if monitor.notify else _NO_MESSAGES
    return f"""bearingwatch is up. Ctrl-C stops it.

  Console   {monitor.console_address}
  Messages  {messages}
  Broker    {settings.broker.host}:{settings.broker.port}
            {_remote_lines(stack, found_unasked=found_unasked)}
  InfluxDB  {settings.influx.url}, database {settings.influx.database}
            Frame rows expire after {settings.influx.frame_retention_days} days.
  Login     {stack.scorer_config}
  Register  {stack.register_path}
            Give each sensor its bearing and speed there. Edits need no restart.
  Logs      {stack.path / "logs"}

In another terminal{", in this folder" if found_unasked else ""}:

  bearingwatch doctor{flag}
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
