"""What an enrolled agent cannot do, on a real Mosquitto over TLS."""

import socket
import ssl
from contextlib import contextmanager
from queue import Queue
from uuid import UUID

import pytest
from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from pydantic import SecretStr

from bearingwatch.ack import Ack, payload_digest
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.stack.certificates import Authority
from bearingwatch.topics import ROOT, secret_group, shared_frames_filter


@pytest.fixture(scope="module")
def pump(enrol):
    return enrol("pump")


@pytest.fixture(scope="module")
def fan(enrol):
    return enrol("fan")


@contextmanager
def device(broker, *, client_id="", protocol=MQTTv5, tls=True):
    """A client that is not ours. Yields its CONNACK, or None if the broker hangs up."""
    client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=protocol)
    if broker.username:
        client.username_pw_set(broker.username, broker.password.get_secret_value())
    if tls:
        client.tls_set(str(broker.ca_file))
    answers = Queue()
    client.on_connect = lambda *answer: answers.put(answer[3:])
    client.on_disconnect = lambda *_: answers.put(None)
    client.connect(broker.host, broker.port)
    client.loop_start()
    try:
        yield answers.get(timeout=30)
    finally:
        client.disconnect()
        client.loop_stop()


@pytest.mark.parametrize("protocol", [MQTTv5, MQTTv311])
@pytest.mark.parametrize(
    "change", [{"username": ""}, {"password": SecretStr("")}, {"username": "scorer"}]
)
def test_there_is_no_way_in_without_the_right_login(pump, protocol, change):
    with device(pump, protocol=protocol) as (reason, _):
        assert reason == "Success"
    with device(pump.model_copy(update=change), protocol=protocol) as (reason, _):
        assert reason == "Not authorized"


def test_the_port_speaks_only_tls(pump):
    with device(pump, tls=False) as answer:
        assert answer is None


def test_a_broker_of_another_authority_is_not_logged_in_to(pump, tmp_path):
    (tmp_path / "ca.pem").write_text(Authority(tmp_path / "other.pem").certificate_pem)
    stranger = pump.model_copy(update={"ca_file": tmp_path / "ca.pem"})

    with connect(stranger) as link:
        while "has not answered" in link.problem:
            with pytest.raises(BearingwatchError):
                link.wait_connected(0.05)
        assert "CERTIFICATE_VERIFY_FAILED" in link.problem


@pytest.mark.parametrize(
    "topic", ["fan/s/frame", "fan/status", "fan/s/ack", "pump/s/ack", "scorer/s/frame", "pump/x"]
)
def test_an_agent_cannot_publish_as_another_or_forge_an_ack(site, pump, fan, log_in, topic):
    agent, scorer, other = log_in(pump), log_in(site.scorer_settings.broker), log_in(fan)
    scorer.subscribe(f"{ROOT}/+/+/frame")
    other.subscribe("#")
    assert not agent.publish(f"{ROOT}/{topic}")
    assert agent.publish(f"{ROOT}/pump/marker/frame")
    assert scorer.next_topic() == f"{ROOT}/pump/marker/frame"
    assert scorer.publish(f"{ROOT}/fan/marker/ack")
    assert other.next_topic() == f"{ROOT}/fan/marker/ack"


def test_a_last_will_is_held_to_the_same_rights(site, pump, fan, log_in):
    other = log_in(fan)
    other.subscribe("#")
    agent = log_in(pump, will=(f"{ROOT}/fan/s/ack", b"forged"))
    agent.link.close(with_will=True)
    assert log_in(site.scorer_settings.broker).publish(f"{ROOT}/fan/marker/ack")
    assert other.next_topic() == f"{ROOT}/fan/marker/ack"


def test_an_agent_reads_nothing_of_another_or_of_the_broker(site, pump, fan, log_in):
    agent, other, scorer = log_in(pump), log_in(fan), log_in(site.scorer_settings.broker)
    assert other.publish(f"{ROOT}/fan/status", retain=True)
    for topic in ("#", "$SYS/#", "$share/mine/#", f"{ROOT}/fan/status", f"{ROOT}/fan/+/frame"):
        agent.subscribe(topic)
    assert other.publish(f"{ROOT}/fan/s/frame")
    assert other.publish(f"{ROOT}/fan/status")
    assert scorer.publish(f"{ROOT}/fan/s/ack")
    assert scorer.publish(f"{ROOT}/pump/marker/ack")
    assert agent.next_topic() == f"{ROOT}/pump/marker/ack"


def test_a_member_who_may_not_read_takes_half_of_a_group_whose_name_it_knows(
    site, pump, fan, log_in
):
    """Why the scorers' group has a secret name."""
    scorer, agent, other = log_in(site.scorer_settings.broker), log_in(pump), log_in(fan)
    for member in (scorer, agent):
        member.subscribe(shared_frames_filter("known"))
    scorer.subscribe(f"{ROOT}/scorer/+/ack")
    for _ in range(40):
        other.publish(f"{ROOT}/fan/s/frame")
    scorer.publish(f"{ROOT}/scorer/marker/ack")
    assert len(list(iter(scorer.next_topic, f"{ROOT}/scorer/marker/ack"))) == 20


def test_an_agent_takes_no_share_from_the_real_scorers(site, pump, fan, log_in):
    scorer, agent, other = site.start_scorer(), log_in(pump), log_in(fan)
    for group in ("scorers", secret_group(""), secret_group(pump.password.get_secret_value())):
        agent.subscribe(shared_frames_filter(group))
    other.subscribe(f"{ROOT}/fan/+/ack")
    sent = [b"frame %d" % number for number in range(40)]
    for payload in sent:
        other.publish(f"{ROOT}/fan/s/frame", payload)
    answered = {Ack.decode(other.heard.get(timeout=30).payload).digest for _ in sent}
    scorer.stop()
    assert answered == set(map(payload_digest, sent))
    group = secret_group(site.scorer_settings.broker.password.get_secret_value())
    assert group not in site.broker.log.read_text() + scorer.log.read_text()


def test_an_agent_cannot_take_over_the_connection_of_another(site, pump, fan, log_in):
    others = [log_in(fan), log_in(fan), log_in(site.scorer_settings.broker)]
    for client_id in ("fan", "scorer", "bearingwatch-fan", ""):
        with device(pump, client_id=client_id) as (reason, _):
            assert reason == "Success"
    assert others[0].publish(f"{ROOT}/fan/status")
    assert all(each.lost.empty() for each in others)
    # Our clients leave their ids to the broker, which draws a new one for each connection.
    ids = [
        line.partition(" as ")[2].split()[0]
        for line in site.broker.log.read_text().splitlines()
        if line.endswith(("u'fan').", "u'scorer')."))
    ]
    assert len(set(ids)) == len(ids) >= 3
    assert all(UUID(each.removeprefix("auto-")) for each in ids)


def test_the_certificate_passes_strict_checks_at_any_time_that_a_clock_may_show(pump):

    context = ssl.create_default_context(cafile=pump.ca_file)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with (
        socket.create_connection(("127.0.0.1", pump.port)) as plain,
        context.wrap_socket(plain, server_hostname="localhost") as secured,
    ):
        certificates = [secured.getpeercert(), *context.get_ca_certs()]
    assert len(certificates) == 2
    for certificate in certificates:
        assert ssl.cert_time_to_seconds(certificate["notBefore"]) == 0
        assert "9999" in certificate["notAfter"]
