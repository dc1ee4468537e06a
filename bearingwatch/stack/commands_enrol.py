"""`bearingwatch enrol` and `bearingwatch revoke`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from bearingwatch.errors import BearingwatchError
from bearingwatch.typed_text import as_seen

_Folder = Annotated[
    Path | None,
    typer.Option("--dir", metavar="DIR", help="The site's folder. [default: bearingwatch-data]"),
]
_NOT_RUNNING = "The site's broker does not answer on this machine: this applies once it starts."


def enrol(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The agent's id.")] = None,
    folder: _Folder = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="For the agent's files. [default: DIR/enrolled/NAME]"),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="End the agent's old login, and make a new one.")
    ] = False,
    only_list: Annotated[bool, typer.Option("--list", help="List the enrolled agents.")] = False,
) -> None:
    """Make a login and a settings file for an agent on another host.

    A running broker takes it at once.

    \b
    Examples:
      bearingwatch enrol pump-house      # beside `up --host NAME`, or after `deploy`
      bearingwatch enrol --list
    """  # noqa: D301
    from bearingwatch.settings import CONFIG_FILE, DATA_DIR
    from bearingwatch.stack.enrolment import enrol_agent, enrolled_agents, own_files

    folder = folder or DATA_DIR
    if only_list == (name is not None):
        raise BearingwatchError("give either an agent's name or --list")
    if name is None:
        for each in enrolled_agents(folder):
            typer.echo(each)
        return
    _hush_link()
    name = as_seen(name)  # as the register reads it
    out = out or own_files(folder, name)
    in_force = enrol_agent(folder, name, out, replace=replace)
    typer.echo(
        f"{name} is enrolled. {'The broker takes it now.' if in_force else _NOT_RUNNING}\n\n"
        f"Move the files in {out} to the agent's host: they hold its password.\n"
        f"There, add its sensors to {CONFIG_FILE}, and in that folder run:\n\n"
        "  bearingwatch doctor\n"
        "  bearingwatch agent"
    )


def revoke(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The agent's id.")],
    folder: _Folder = None,
) -> None:
    """End an agent's login, and close its connection. Its stored rows stay.

    \b
    Example:
      bearingwatch revoke pump-house
    """  # noqa: D301
    from bearingwatch.settings import DATA_DIR
    from bearingwatch.stack.enrolment import revoke_agent

    _hush_link()
    in_force = revoke_agent(folder or DATA_DIR, as_seen(name))
    typer.echo(f"{name} is revoked. {'The broker has shut it out.' if in_force else _NOT_RUNNING}")


def _hush_link() -> None:
    # Being refused until the broker has read the change is expected, and no news.
    logging.getLogger("bearingwatch.mqtt").setLevel(logging.ERROR)
