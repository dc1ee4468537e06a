"""A site that takes agents over TLS, on loopback."""

import socket
from contextlib import ExitStack
from queue import Queue

import pytest

from bearingwatch.mqtt import connect
from bearingwatch.settings import load_settings
from bearingwatch.stack.enrolment import enrol_agent, own_files
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.tls_listener import TlsListener


@pytest.fixture(scope="session")
def new_listener():
    def make():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return TlsListener.checked(["localhost"], probe.getsockname()[1], "127.0.0.1")

    return make


@pytest.fixture(scope="module")
def site(tmp_path_factory, new_listener):
    with LocalStack(tmp_path_factory.mktemp("site"), tls=new_listener()) as running:
        yield running


@pytest.fixture(scope="module")
def enrol(site):
    """Enrols an agent, and returns its broker settings."""

    def run(name, **options):
        assert enrol_agent(site.path, name, own_files(site.path, name), **options)
        return load_settings(own_files(site.path, name) / "bearingwatch.toml").broker

    return run


class Session:
    """A connected client whose calls return the broker's answer."""

    def __init__(self, stack, broker, **options):
        self.heard, self.lost, self._answers = Queue(), Queue(), Queue()
        self.link = stack.enter_context(
            connect(
                broker,
                on_message=self.heard.put,
                on_disconnect=lambda: self.lost.put(None),
                on_publish=lambda _, reason: self._answers.put(reason),
                **options,
            )
        )
        self.link.client.on_subscribe = lambda *answer: self._answers.put(answer[3][0])
        self.link.wait_connected(30)

    def publish(self, topic, payload=b"x", **options):
        self.link.client.publish(topic, payload, qos=1, **options)
        return not self._answers.get(timeout=30).is_failure

    def subscribe(self, topic):
        self.link.client.subscribe(topic, qos=1)
        self._answers.get(timeout=30)

    def next_topic(self):
        return self.heard.get(timeout=30).topic


@pytest.fixture
def log_in():
    with ExitStack() as stack:
        yield lambda broker, **options: Session(stack, broker, **options)
