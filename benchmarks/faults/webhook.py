"""A receiver on loopback for the monitor's messages."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bearingwatch.stack.ports import LOOPBACK


@contextmanager
def webhook() -> Iterator[tuple[str, list[str]]]:
    """Yield its Apprise URL, and the list that the messages' titles are added to."""
    titles: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            titles.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["title"])
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"json://{LOOPBACK}:{server.server_port}", titles
        finally:
            server.shutdown()
