"""`bearingwatch deploy`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

if TYPE_CHECKING:
    from deploy.choices import Choices


def deploy(
    folder: Annotated[
        Path | None,
        Option("--dir", metavar="DIR", help="Data folder. [default: bearingwatch-data]"),
    ] = None,
    hosts: Annotated[
        list[str] | None,
        Option(
            "--host",
            metavar="NAME",
            help="A name or address by which agents and browsers reach this machine. "
            "Without one, everything stays on loopback.",
        ),
    ] = None,
    listen: Annotated[
        str | None, Option(metavar="ADDRESS", help="Publish on this address only.")
    ] = None,
    scorers: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="How many. [default: 2]")
    ] = None,
    image: Annotated[
        str | None, Option(metavar="NAME", help="Use this image, and build none.")
    ] = None,
    broker_port: Annotated[
        int | None, Option(metavar="PORT", min=1, max=65535, help="For agents. [default: 8883]")
    ] = None,
    influx_port: Annotated[
        int | None, Option(metavar="PORT", min=1, max=65535, help="On loopback. [default: 8086]")
    ] = None,
    grafana_port: Annotated[
        int | None, Option(metavar="PORT", min=1, max=65535, help="For browsers. [default: 3000]")
    ] = None,
) -> None:
    """Run a whole site, with Grafana, on Docker Compose.

    It starts Mosquitto, InfluxDB 2, Grafana, scorers and the monitor, and makes the passwords,
    tokens and certificates. Run it again after a change or an upgrade:
    secrets, data and earlier flags stay.

    \b
    Example:
      bearingwatch deploy --host plant.example.com
    """  # noqa: D301
    from bearingwatch.settings import DATA_DIR
    from deploy.start import start_site

    folder = folder or DATA_DIR
    choices = start_site(
        folder,
        hosts=hosts or None,
        listen=listen,
        scorers=scorers,
        image=image,
        broker_port=broker_port,
        influx_port=influx_port,
        grafana_port=grafana_port,
    )
    typer.echo(_welcome(folder, choices))


def _welcome(folder: Path, choices: "Choices") -> str:
    from bearingwatch.settings import load_settings, local_config
    from deploy.site_files import ALERTS, NOBODY

    config = local_config(folder, "monitor")
    settings = load_settings(config)
    unset = (
        f"\nGrafana's alerts reach nobody yet: give an address in {folder / ALERTS},\n"
        "and run this again.\n"
    )
    return f"""bearingwatch is up, and starts again with Docker.

  Console   {settings.monitor.console_address}
            Any user name, with console_password from {config}
  Grafana   {choices.url(choices.grafana_port)}
            admin, with GF_SECURITY_ADMIN_PASSWORD from {folder / "grafana.env"}
  Broker    {choices.hosts[0]}:{choices.broker_port}, over TLS
            Add an agent with `bearingwatch enrol`.
  InfluxDB  {settings.influx.url}
            Frame rows expire after {settings.influx.frame_retention_days} days.
  Register  {folder / "plant.csv"}
{unset if NOBODY in (folder / ALERTS).read_text() else ""}"""
