import queue
import socket

import pytest
from pydantic import SecretStr

from bearingwatch import topics
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.settings import BrokerSettings


def test_messages_flow_after_a_failed_callback_and_a_broker_restart(services):
    agent = services.agent_settings
    status = topics.status_topic(agent.agent.id)
    received, subscribed = queue.SimpleQueue(), queue.SimpleQueue()

    def fail(message):
        received.put(message.payload)
        raise RuntimeError

    with connect(
        services.scorer_settings.broker,
        on_connect=lambda client: subscribed.put(client.subscribe(status)),
        on_message=fail,
    ) as link:
        for will in (b"before", b"after"):
            subscribed.get(timeout=30)
            assert link.client.socket().getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
            with connect(agent.broker, will=(status, will)) as leaver:
                leaver.wait_connected(30)
            assert received.get(timeout=30) == will
            services.broker.stop()
            services.broker.start()


def test_refused_credentials_are_named_without_the_password(services):
    wrong = services.agent_settings.broker.model_copy(update={"password": SecretStr("hunter2")})
    with connect(wrong) as link, pytest.raises(BearingwatchError, match="refused the user") as why:
        link.wait_connected(30)
    assert "hunter2" not in str(why.value)


def test_an_unreachable_broker_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        port = not_listening.getsockname()[1]
        with (
            connect(BrokerSettings(port=port)) as link,
            pytest.raises(BearingwatchError, match=f"broker at 127.0.0.1:{port}"),
        ):
            link.wait_connected(0.3)


def test_a_missing_ca_file_is_named(tmp_path):
    broker = BrokerSettings(port=1, ca_file=tmp_path / "ca.pem")
    with pytest.raises(BearingwatchError, match=r"ca\.pem"), connect(broker):
        pass
