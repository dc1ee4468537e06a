"""Start a server on loopback, on other ports if the wanted ones are taken."""

import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from bearingwatch.errors import BearingwatchError
from bearingwatch.stack.child import PortTakenError
from bearingwatch.stack.tls_listener import TlsListener

LOOPBACK = "127.0.0.1"
_ATTEMPTS = 5


def start_on_free_ports(start: Callable[..., None], wanted: Sequence[int]) -> list[int]:
    """Call `start(*ports)` and return those ports. A wanted port of 0 means any."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        with ExitStack() as held:
            ports = [held.enter_context(_bind(port)).getsockname()[1] for port in wanted]
        try:
            start(*ports)
        except PortTakenError:  # in the moment between our look and the server's
            if not attempts_left:
                raise
        else:
            break
    return ports


def check_free(tls: TlsListener) -> None:
    """Refuse a TLS port that cannot be had. Agents know it, so no other will do."""
    family = socket.AF_INET6 if ":" in tls.address else socket.AF_INET
    try:
        socket.create_server((tls.address, tls.port), family=family).close()
    except OSError as error:
        raise BearingwatchError(
            f"cannot take agents on port {tls.port}: {error.strerror}. "
            "Stop what holds it, or give another --tls-port or --listen"
        ) from None


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))
