"""`bearingwatch notify-test`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def notify_test(
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings file.")] = None,
) -> None:
    """Send a test message to each destination in monitor.notify.

    It needs no running monitor, and fails unless every destination takes the message.

    \b
    Examples:
      bearingwatch notify-test --config site.toml
      BEARINGWATCH_MONITOR__NOTIFY=json://localhost:8000/hook bearingwatch notify-test
    """  # noqa: D301
    from bearingwatch.errors import BearingwatchError
    from bearingwatch.settings import load_settings
    from monitor.notify.destinations import NO_DESTINATION, DeliveryError, read_destinations
    from monitor.notify.message import Message

    settings = load_settings(config, role="monitor").monitor
    if not (destinations := read_destinations(settings)):
        raise BearingwatchError(NO_DESTINATION)
    message = Message(
        tone="info",
        title="Test message from bearingwatch",
        lines=("Messages about bearings will come this way. Check that the link opens.",),
        link=f"{settings.console_address}/",
    )
    failures = 0
    for destination in destinations:
        try:
            destination.send(message)
        except DeliveryError as error:
            failures += 1
            typer.echo(f"{destination.name}: {error}")
        else:
            typer.echo(f"{destination.name}: sent")
    if failures:
        raise BearingwatchError(f"the message did not reach {failures} of {len(destinations)}")
