"""A TCP relay on loopback whose connections can be cut or stalled."""

import socket
import threading
from contextlib import suppress

from bearingwatch.stack.ports import LOOPBACK


class Proxy:
    """Relays from `port` to a server's port until it is closed."""

    def __init__(self, server_port: int) -> None:
        self._server_port = server_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port: int = self._listener.getsockname()[1]
        self._sockets: set[socket.socket] = set()
        self._is_cut = False
        self._requests_flow, self._answers_flow = threading.Event(), threading.Event()
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Drop every connection, and each new one."""
        self._is_cut = True
        _hang_up(*self._sockets.copy())

    def stall(self) -> None:
        """Hold all bytes back, with the connections left open."""
        self._requests_flow.clear()
        self._answers_flow.clear()

    def stall_answers(self) -> None:
        """Hold back what the server sends: the work is done, and the client is not told."""
        self._answers_flow.clear()

    def mend(self) -> None:
        """Relay again. What was held back arrives late."""
        self._is_cut = False
        self._requests_flow.set()
        self._answers_flow.set()

    def close(self) -> None:
        """Stop for good."""
        self.mend()
        _hang_up(self._listener, *self._sockets.copy())
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        with (
            client,
            suppress(OSError),
            socket.create_connection((LOOPBACK, self._server_port)) as server,
        ):
            self._sockets.add(client)
            if not self._is_cut:
                answers = threading.Thread(
                    target=_pump, args=(server, client, self._answers_flow), daemon=True
                )
                answers.start()
                _pump(client, server, self._requests_flow)
                answers.join()
            self._sockets.discard(client)


def _pump(source: socket.socket, sink: socket.socket, flow: threading.Event) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while (data := source.recv(2**16)) and flow.wait():
            sink.sendall(data)
    flow.wait()
    _hang_up(source, sink)


def _hang_up(*sockets: socket.socket) -> None:
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
