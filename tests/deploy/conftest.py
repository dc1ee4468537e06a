import json
import os
import secrets
import shutil
import socket
import ssl
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from deploy.start import start_site


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def get():
    def fetch(url, *, ca_file=None, data=None, headers=None):
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca_file)),
        )
        try:
            answer = opener.open(urllib.request.Request(url, data, headers or {}), timeout=30)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return SimpleNamespace(status=answer.status, text=answer.read().decode())

    return fetch


@pytest.fixture(scope="session")
def program():
    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find


class InfluxSetUpApi(BaseHTTPRequestHandler):
    """Stands in for the set-up calls of InfluxDB 2, which Debian and conda-forge do not package.

    It shows what is asked for, not that InfluxDB accepts it.
    """

    def answer(self):
        kept, path = self.server.kept, self.path.partition("?")[0].removeprefix("/api/v2/")
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        kind, _, name = path.partition("/")
        status, result, new_id = 200, {}, secrets.token_hex(8)
        if (self.command, kind) == ("GET", "setup"):
            result = {"allowed": not kept}
        elif kind == "setup":
            bucket = {"id": new_id, "name": body["bucket"], "retentionRules": []}
            orgs = [{"id": "a" * 16, "name": body["org"]}]
            kept.update(token=body["token"], orgs=orgs, buckets=[bucket], authorizations=[])
        elif self.headers["authorization"] != f"Token {kept['token']}":
            status, result = 401, {"message": "unauthorized access"}
        elif self.command == "GET":
            result = {kind: kept[kind]}
        elif self.command == "POST":
            kept[kind].append(body | {"id": new_id})
            result = kept[kind][-1] | {"token": f"{new_id}_-=="}
        else:
            (result,) = (each for each in kept[kind] if each["id"] == name)
            result.update(body)
            if self.command == "DELETE":
                kept[kind].remove(result)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch, free_port):
    """A data folder and `deploy`, with a `docker` that only notes its arguments."""
    docker, calls = tmp_path / "bin" / "docker", tmp_path / "calls"
    docker.parent.mkdir()
    docker.write_text(f'#!/bin/sh\necho "$@" >>{calls}\n')
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", f"{docker.parent}:{os.environ['PATH']}")
    path = tmp_path / "site"
    with HTTPServer(("127.0.0.1", 0), InfluxSetUpApi) as server:
        server.kept = {}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        ports = {"influx_port": server.server_port, "broker_port": free_port()}
        yield SimpleNamespace(
            path=path,
            deploy=lambda **flags: start_site(path, **ports | flags),
            influx=server.kept,
            calls=calls,
            docker=docker,
            **ports,
        )
        server.shutdown()
