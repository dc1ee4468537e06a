"""The login, its rights, and whether a scorer answers."""

import queue
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress

from paho.mqtt.client import MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from bearingwatch.ack import Ack
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import Link, connect
from bearingwatch.settings import BrokerSettings, Settings
from bearingwatch.stack.logins import MONITOR_USER
from bearingwatch.topics import ack_topic, frame_topic
from doctor.finding import Finding, Status, fail, ok, skip, warn
from doctor.transport import TIMEOUT_S, check_transport
from edge_agent import clock

# It is no frame, so a scorer answers `rejected` and stores nothing.
_KNOCK = b"bearingwatch doctor"
_KNOCK_EVERY_S = 0.5
_CLOCKS_APART_S = 10.0  # more than an answer can have waited
_SHIPPED_ACL = "give the broker the ACL from broker_config/"


class _Visit:
    """Publishes under a sensor name that no one uses."""

    def __init__(self) -> None:
        self.name = f"doctor-{secrets.token_hex(4)}"
        self.acks: queue.SimpleQueue[MQTTMessage] = queue.SimpleQueue()
        self.receipts: queue.SimpleQueue[ReasonCode] = queue.SimpleQueue()

    def may_publish(self, link: Link, topic: str) -> bool:
        link.client.publish(topic, _KNOCK, qos=1)
        try:
            return not self.receipts.get(timeout=TIMEOUT_S).is_failure
        except queue.Empty:
            raise BearingwatchError("the broker has stopped answering: see its log") from None

    def answer(self, link: Link, agent: str) -> Ack | None:
        deadline = time.monotonic() + TIMEOUT_S
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return Ack.decode(self.acks.get(timeout=_KNOCK_EVERY_S).payload)
            self.may_publish(link, frame_topic(agent, self.name))
        return None


def check_broker(settings: Settings, *, agent: str | None) -> Iterator[Finding]:
    """Go as far as possible towards a scorer. `agent` is None for a scorer's or monitor's login."""
    broker = settings.broker
    broker.refuse_plain_text()
    for finding in check_transport(broker):
        yield finding
        if finding.status is Status.FAIL:
            yield skip("login", "this, the rights and the scorer wait for the above")
            return
    visit = _Visit()
    with connect(
        broker, on_message=visit.acks.put, on_publish=lambda _, reason: visit.receipts.put(reason)
    ) as link:
        yield (login := _log_in(link, broker))
        if login.status is Status.FAIL:
            return
        sender = agent or broker.username or visit.name
        link.client.subscribe(ack_topic(sender, visit.name))
        may_send = visit.may_publish(link, frame_topic(sender, visit.name))
        if agent:
            yield _agent_rights(link, visit, agent, may_send=may_send)
        elif broker.username != MONITOR_USER:
            yield _scorer_rights(link, visit)
        if not may_send:
            yield skip("scorer", "this login may send no frame, so it cannot ask")
        elif ack := visit.answer(link, sender):
            yield judge_answer(ack, sender)
        else:
            yield fail(
                "scorer",
                f"no scorer answers {sender}: start `bearingwatch scorer`. If one runs, see its "
                f"log, and {_SHIPPED_ACL}",
            )


def judge_answer(ack: Ack, sender: str) -> Finding:
    """Look at the time in a scorer's ack, by which agents date every frame."""
    answers = f"a scorer answers {sender}"
    if (ack.time_s or 0) < clock.EARLIEST_S:
        remedy = "set its host's clock, or no frame can be dated"
        return fail("scorer", f"{answers}, but tells no believable time: {remedy}")
    ahead_s = (ack.time_s or 0) - time.time()
    if abs(ahead_s) < _CLOCKS_APART_S:
        return ok("scorer", answers)
    apart = f"{answers}. Frames carry its time, which is {ahead_s:+.0f} s from this machine's"
    if clock.is_synchronised():
        return warn("scorer", f"{apart}, and NTP keeps this one: turn NTP on there too")
    return ok("scorer", apart)


def _log_in(link: Link, broker: BrokerSettings) -> Finding:
    try:
        link.wait_connected(TIMEOUT_S)
    except BearingwatchError as error:
        try:
            link.raise_if_refused()
        except BearingwatchError:
            return fail("login", f"{error}. `bearingwatch enrol --replace` makes an agent's anew")
        hint = "" if broker.ca_file else ". If it is a TLS port, set broker.ca_file"
        return fail("login", f"{error}: see its log, and check broker.port{hint}")
    if not broker.username:
        return warn("login", "the broker lets anyone in: set `allow_anonymous false` there")
    return ok("login", f"accepted as {broker.username}")


def _agent_rights(link: Link, visit: _Visit, agent: str, *, may_send: bool) -> Finding:
    if not may_send:
        remedy = f"leave agent.id out, so that it is broker.username, or {_SHIPPED_ACL}"
        return fail("rights", f"this login may not send frames as {agent}: {remedy}")
    forbidden = {
        "send frames as another agent": frame_topic(visit.name, visit.name),
        "write acks": ack_topic(agent, f"{visit.name}-ack"),
    }
    if excess := [deed for deed, topic in forbidden.items() if visit.may_publish(link, topic)]:
        return warn("rights", f"{agent} may also {' and '.join(excess)}: {_SHIPPED_ACL}")
    return ok("rights", f"{agent} may send its own frames, but no other's and no acks")


def _scorer_rights(link: Link, visit: _Visit) -> Finding:
    if visit.may_publish(link, ack_topic(visit.name, f"{visit.name}-ack")):
        return ok("rights", "this login may write acks")
    return fail("rights", f"this login may write no acks: log in as `scorer`, or {_SHIPPED_ACL}")
