"""Binds the console's port, and serves it on a thread of its own."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import MonitorSettings
from bearingwatch.store import Store
from monitor.console.app import console_app
from monitor.console.guard import check_exposure
from monitor.context import Context
from monitor.evidence import Evidence

_MOST_CONNECTIONS = 200


@contextmanager
def serving_console(context: Context, evidence: Evidence) -> Iterator[None]:
    """Serve while the block lasts. The port is bound before the block begins."""
    settings = context.settings.monitor
    check_exposure(settings)
    with Store(context.settings.influx) as store:
        config = uvicorn.Config(
            console_app(context, evidence, store),
            ssl_certfile=settings.console_cert_file,
            ssl_keyfile=settings.console_key_file,
            ssl_keyfile_password="",  # or else a locked key would ask at the terminal
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        try:
            config.load()
        except OSError as error:
            raise BearingwatchError(
                "monitor.console_cert_file and monitor.console_key_file must be a PEM certificate "
                f"and its key, with no passphrase: {error.strerror}"
            ) from None
        server = uvicorn.Server(config)
        with _bound(settings) as listener:
            thread = threading.Thread(
                target=server.run, args=([listener],), name="console", daemon=True
            )
            thread.start()
            try:
                yield
            finally:
                server.should_exit = True
                thread.join()


def _bound(settings: MonitorSettings) -> socket.socket:
    host, port = settings.console_host, settings.console_port
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        why = (
            "address already in use. Choose another monitor.console_port"
            if error.errno == errno.EADDRINUSE
            else error.strerror
        )
        raise BearingwatchError(f"the console cannot listen on {host}:{port}: {why}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
