"""The Docker commands that start a site. No secret is among their arguments."""

import os
import subprocess
from importlib.metadata import version
from pathlib import Path

from bearingwatch.errors import BearingwatchError

_CHECKOUT = Path(__file__).parents[1]
# In the shell, these would win over the data folder's .env, or name another project.
_HIDDEN_VARIABLES = ("BW_", "COMPOSE_")


def check_docker() -> None:
    """Refuse at once where the site could not start."""
    try:
        subprocess.run(["docker", "compose", "version"], capture_output=True, check=True)  # noqa: S607
    except (OSError, subprocess.CalledProcessError):
        raise BearingwatchError(
            "cannot run `docker compose`: install Docker Engine with its Compose plugin, "
            "or run the services without containers, by `bearingwatch up`"
        ) from None


def build_image() -> str:
    """Build the scorers' and the monitor's image, and return its name."""
    if not (_CHECKOUT / "pyproject.toml").exists():
        raise BearingwatchError(
            "the image is built from a checkout: run scripts/deploy there, or name one with --image"
        )
    name = f"bearingwatch:{version('bearingwatch')}"
    _docker("build", "--file", "deploy/Dockerfile", "--tag", name, ".", folder=_CHECKOUT)
    return name


def compose_up(folder: Path, *arguments: str) -> None:
    """Start services, and wait until they are healthy."""
    _docker("compose", "up", "--detach", "--wait", *arguments, folder=folder)


def _docker(*arguments: str, folder: Path) -> None:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_HIDDEN_VARIABLES)}
    command = ["docker", *arguments]
    if subprocess.run(command, cwd=folder, env=environment, check=False).returncode:  # noqa: S603
        logs = " `docker compose logs` there says more." * (arguments[0] == "compose")
        raise BearingwatchError(f"`{' '.join(command)}` failed in {folder}: see above.{logs}")
