"""Receivers on loopback, and a lookout whose fleet and clock the test sets."""

import email
import email.policy
import json
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from bearingwatch.register import RegisterEntry
from bearingwatch.settings import MonitorSettings, Settings
from monitor.context import Context
from monitor.notify.outbox import Outbox
from monitor.notify.service import Lookout
from monitor.status import NS, BearingStatus, Change, Key, Level


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server, status = self.server, self.server.status
        status = 400 if "refuse me" in body["title"] and server.is_choosy else status
        server.attempts.append(body)
        server.answering.wait()
        if status == 200:
            server.received.append(body | {"at_s": time.monotonic()})
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def new_webhook():
    servers = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Hook)
        server.status, server.received, server.attempts = 200, [], []
        server.is_choosy = True
        server.answering = threading.Event()
        server.answering.set()
        server.url = f"json://user:s3cret@127.0.0.1:{server.server_port}/s3cret"
        server.titles = lambda: [each["title"] for each in server.received]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.answering.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def webhook(new_webhook):
    return new_webhook()


class Mailbox:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mailto://127.0.0.1:{self.port}?from=monitor@plant.test&to=crew@plant.test"
        self.received = []

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        if "gone@plant.test" in envelope.rcpt_tos:
            return "550 No such user"
        self.received.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


@pytest.fixture
def mailbox():
    box = Mailbox()
    controller = Controller(box, hostname="127.0.0.1", port=box.port, ready_timeout=60)
    controller.start()
    yield box
    controller.stop()


class Plant:
    """Stands where the fleet does, so that hours pass in no time."""

    def __init__(self, folder):
        self.folder, self.bearings, self.trouble = folder, {}, ""
        self.disk_trouble = ""
        self.now_s, self.outbox = 1_800_000_000, None
        self.restart()

    def restart(self, destinations=("crew",), **settings):
        if self.outbox:
            self.outbox.close()
        self.outbox = Outbox(self.folder, destinations)
        context = Context(Settings(monitor=MonitorSettings(**settings)), self)
        self.lookout = Lookout(context, self.outbox)

    def statuses(self):
        return list(self.bearings.values())

    def add(self, sensor, **columns):
        entry = RegisterEntry(sensor=sensor, **columns)
        self.bearings[sensor] = BearingStatus(
            key=Key(sensor), entry=entry, last_row_ns=self.now_s * NS
        )

    def set(self, sensor, **fields):
        self.bearings[sensor] = replace(self.bearings[sensor], **fields)

    def change(self, sensor, level, fault="inner_race", *, ago_s=0):
        fault, reason = (fault, "the model gives 99%") if level else ("", "its signs stayed away")
        new = Change(time_ns=(self.now_s - ago_s) * NS, level=level, fault=fault, reason=reason)
        changes = (*self.bearings[sensor].changes, new)
        self.set(sensor, level=level, fault=fault, reason=reason, changes=changes)

    def rewrite(self, sensor, *levels_and_ages):
        self.set(sensor, level=Level.OK, fault="", changes=())
        for level, ago_s in levels_and_ages:
            self.change(sensor, level, ago_s=ago_s)

    def run(self, seconds):
        """Return the messages of that time."""
        for _ in range(seconds):
            self.now_s += 1
            self.lookout.look(now_s=self.now_s, now_ns=self.now_s * NS)
        messages = []
        for number in self.outbox.numbers("crew"):
            messages.append(self.outbox.message("crew", number))
            self.outbox.delivered("crew", number)
        return messages

    def headings(self, seconds=200):
        return [message.title.partition(":")[0] for message in self.run(seconds)]


@pytest.fixture
def plant(tmp_path):
    made = Plant(tmp_path)
    made.add("pump", site="North", machine="Pump 1", position="drive end", bearing="6205")
    yield made
    made.outbox.close()
