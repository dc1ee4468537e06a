"""Serves `/live`, `/ready` and Prometheus' `/metrics` for a scorer or the monitor."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Gauge,
    ProcessCollector,
    generate_latest,
)

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import ProbeSettings

_STOP_POLL_S = 0.2


@contextmanager
def serving_probes(
    settings: ProbeSettings,
    registry: CollectorRegistry,
    *,
    is_live: Callable[[], bool],
    is_ready: Callable[[], bool],
) -> Iterator[None]:
    """Serve while the block lasts, if a port is set. There is no login, so no name is served."""
    if settings.metrics_port is None:
        yield
        return
    checks: dict[str, Callable[[], bool]] = {
        "/live": is_live,
        "/ready": lambda: is_live() and is_ready(),
    }
    ProcessCollector(registry=registry)
    ready = Gauge("bearingwatch_ready", "1 while /ready answers 200.", registry=registry)
    ready.set_function(checks["/ready"])

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            path, body = self.path.partition("?")[0], b""
            if path == "/metrics":
                status, body = HTTPStatus.OK, generate_latest(registry)
            elif path in checks:
                status = HTTPStatus.OK if checks[path]() else HTTPStatus.SERVICE_UNAVAILABLE
            else:
                status = HTTPStatus.NOT_FOUND
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.end_headers()
            self.wfile.write(body or f"{status.phrase}\n".encode())

        def log_message(self, *_: object) -> None:
            """Keep a probe every few seconds out of the log."""

    host, port = settings.metrics_host, settings.metrics_port
    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise BearingwatchError(
            f"cannot serve metrics on {host}:{port}: {error.strerror}. "
            "Give each process its own metrics_port"
        ) from None
    with server:
        threading.Thread(
            target=server.serve_forever, args=(_STOP_POLL_S,), name="probes", daemon=True
        ).start()
        try:
            yield
        finally:
            server.shutdown()
