"""No password goes to another host without TLS. Nothing here opens a connection."""

import pytest
from paho.mqtt.client import Client

from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.settings import BrokerSettings, InfluxSettings
from bearingwatch.store import Store


@pytest.mark.parametrize("host", ["plant.invalid", "192.0.2.1", "127.0.0.1.invalid", "2001:db8::1"])
def test_a_broker_on_another_host_needs_tls(host, monkeypatch):
    monkeypatch.setattr(Client, "connect_async", lambda *_, **__: pytest.fail("it connects"))
    broker = BrokerSettings(host=host, username="pump", password="x")
    with pytest.raises(BearingwatchError, match=r"broker\.ca_file"), connect(broker):
        pass
    for remedy in ({"ca_file": "ca.pem"}, {"allow_plain_text": True}, {"host": "::1"}):
        broker.model_copy(update=remedy).refuse_plain_text()


@pytest.mark.parametrize(
    "url", ["http://db.invalid:8086", "http://localhost.invalid", "http://db.invalid#localhost"]
)
def test_a_database_on_another_host_needs_tls(url):
    influx = InfluxSettings(url=url, password="x")
    with pytest.raises(BearingwatchError, match="https"):
        Store(influx)
    remedies = {"url": "https://db.invalid"}, {"allow_plain_text": True}, {"url": "http://[::1]:1"}
    for remedy in remedies:
        influx.model_copy(update=remedy).refuse_plain_text()
