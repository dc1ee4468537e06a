"""The flags of `deploy`, which hold until they are given again."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import is_loopback
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.stack.tls_listener import TLS_PORT, TlsListener
from bearingwatch.whole_files import write_private

_FILE = "deploy.json"


class Choices(BaseModel, frozen=True):
    """What is in `deploy.json`. A blank `image` is built from the checkout."""

    format_version: Literal[1] = 1
    hosts: tuple[str, ...] = (LOOPBACK,)
    listen: str = ""
    scorers: int = 2
    image: str = ""
    broker_port: int = TLS_PORT
    influx_port: int = 8086
    grafana_port: int = 3000

    @property
    def published_on(self) -> str:
        """The host's address for the ports that have TLS and a login."""
        if self.listen:
            return _bracketed(self.listen)
        return LOOPBACK if all(map(is_loopback, self.hosts)) else "0.0.0.0"  # noqa: S104

    @property
    def own_address(self) -> str:
        """Where this machine reaches those ports."""
        return TlsListener(hosts=self.hosts, address=self.listen).own_address

    def url(self, port: int) -> str:
        """Return where a browser reaches a published port."""
        return f"https://{_bracketed(self.hosts[0])}:{port}"

    def save(self, folder: Path) -> None:
        """Keep them for the next run."""
        write_private(folder / _FILE, self.model_dump_json(indent=2))


def choose(folder: Path, **flags: object) -> Choices:
    """Return the last run's choices, changed by the flags that are not None."""
    path = folder / _FILE
    try:
        last = Choices.model_validate_json(path.read_bytes()) if path.exists() else Choices()
    except ValidationError:
        raise BearingwatchError(
            f"{path} is damaged, or a later release wrote it: delete it, and give every flag again"
        ) from None
    given = {name: value for name, value in flags.items() if value is not None}
    choices = Choices.model_validate(last.model_dump() | given)
    hosts = TlsListener.checked(choices.hosts, choices.broker_port, choices.listen).hosts
    if choices.listen and not is_loopback(choices.listen) and all(map(is_loopback, hosts)):
        raise BearingwatchError("say by which name agents reach this machine, with --host")
    if not all(each.isalnum() or each in "._-/:@" for each in choices.image):
        raise BearingwatchError(f"{choices.image!r} is not the name of an image")
    return choices.model_copy(update={"hosts": hosts})


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
