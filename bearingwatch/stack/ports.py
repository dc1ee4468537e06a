"""Start a server on loopback, on other ports if the wanted ones are taken."""

import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from bearingwatch.stack.child import PortTakenError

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


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))
