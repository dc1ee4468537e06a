"""Where a broker takes agents from other hosts."""

import re
from collections.abc import Sequence
from ipaddress import ip_address
from typing import Self

from pydantic import BaseModel

from bearingwatch.errors import BearingwatchError

TLS_PORT = 8883
_HOST_NAME = re.compile(r"(?=.{1,253}$)([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.(?!$)|$))+")


class TlsListener(BaseModel, frozen=True):
    """A TLS port. Make one from users' text with `checked`.

    Attributes:
        hosts: The names and addresses in its certificate. Enrolled agents are given the first.
        address: The one local address to listen on; blank for all.
    """

    hosts: tuple[str, ...]
    port: int = TLS_PORT
    address: str = ""

    @classmethod
    def checked(cls, hosts: Sequence[str], port: int = TLS_PORT, address: str = "") -> Self:
        """Make one, or refuse what is no host name or address."""
        if not hosts:
            raise BearingwatchError("say by which name agents reach this machine, with --host")
        for host in hosts:
            is_name = _HOST_NAME.fullmatch(host.lower()) and not host.replace(".", "").isdigit()
            if not (is_name or _is_address(host)) or host in ("0.0.0.0", "::"):  # noqa: S104
                raise BearingwatchError(
                    f"{host!r} is no name or address by which agents can reach this machine: "
                    "give one such as plant.example.com or 192.0.2.10, without a port"
                )
        if address and not _is_address(address):
            raise BearingwatchError(f"cannot listen on {address!r}: give an IP address")
        return cls(hosts=tuple(dict.fromkeys(map(str.lower, hosts))), port=port, address=address)

    @property
    def own_address(self) -> str:
        """Where the broker's own machine reaches it."""
        for_all = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104
        return for_all.get(self.address, self.address)


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return "%" not in text  # a zone may hold any text, and means nothing on another host
