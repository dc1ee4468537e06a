"""Carries an outbox's frames to the broker, and the scorers' acks back."""

import logging
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from bearingwatch import topics, wire
from bearingwatch.ack import MAX_ACK_BYTES, Ack, AckStatus
from bearingwatch.agent_status import AgentStatus
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.mqtt import Link, connect
from bearingwatch.settings import Settings
from edge_agent.clock import now_s
from edge_agent.outbox import LIVE_WINDOW_BYTES, RESEND_AFTER_S, Answer, Outbox
from edge_agent.parcel import FrameId, Parcel
from edge_agent.reporter import Reporter
from edge_agent.spool_file import SpoolError
from edge_agent.timekeeper import Timekeeper

_TICK_S = 0.1
_MAX_QUEUED_ACKS = 10_000
_PACKET_OVERHEAD_BYTES = 16
_OFFLINE = AgentStatus(state="offline").encode()
_NO_SUBSCRIBER = "No matching subscribers"

log = logging.getLogger(__name__)


class _Receipt(NamedTuple):
    """The broker's own answer to a publish."""

    message_id: int
    reason: ReasonCode


_Event = Answer | _Receipt | bool  # a bool says that the connection came or went


class Courier:
    """Does all its work in `work`, on the caller's thread. The network thread only posts events."""

    def __init__(
        self,
        agent: str,
        outbox: Outbox,
        link: Link,
        events: queue.SimpleQueue[_Event],
        timekeeper: Timekeeper | None,
    ) -> None:
        self.outbox = outbox
        self.link = link
        self.reporter = Reporter(outbox, timekeeper)
        self._timekeeper = timekeeper
        self._agent = agent
        self._events = events
        self._in_paho: dict[int, int] = {}  # bytes by message id; paho's own queue has no limit
        self._in_paho_bytes = 0
        self._has_connected = False
        self._obstacle = ""
        self._spool_problem = ""
        self._answered_s = now_s()
        self._ticked_s = 0.0

    @property
    def stalled_s(self) -> float:
        """How long frames have waited without any of them being stored or rejected."""
        return now_s() - self._answered_s if len(self.outbox) else 0.0

    @property
    def problem(self) -> str:
        """The likeliest reason why frames are not being stored."""
        return self.link.problem or self._spool_problem or self._obstacle or "no scorer answers"

    def submit(self, frame: Frame, captured_s: float) -> None:
        """Take on a frame whose last sample was taken at `captured_s`."""
        if not len(self.outbox):
            self._answered_s = now_s()
        frame_id = FrameId(frame.sensor, frame.boot_id, frame.sequence)
        try:
            payload = wire.encode(self._timekeeper.stamp(frame) if self._timekeeper else frame)
        except wire.FrameError as error:
            raise wire.FrameError(f"{frame.sensor}, frame {frame.sequence}: {error}") from error
        self.outbox.add(Parcel(frame_id, payload, captured_s), now_s())
        self.work(0.0)

    def work(self, wait_s: float = _TICK_S) -> None:
        """Wait briefly for news from the broker, act on it, and send what may be sent."""
        if not self._has_connected:
            self.link.raise_if_refused()  # later on, a refusal is an outage: frames are kept
        answers = self._collect(min(max(wait_s, 0.0), _TICK_S))
        tally = self.outbox.tally
        settled = tally.stored + tally.rejected
        try:
            self._settle(answers)
            if now_s() >= self._ticked_s + _TICK_S:
                self._ticked_s = now_s()
                self.outbox.tick(self._ticked_s)
            self._send()
        except SpoolError as error:
            self._spool_problem = str(error)  # live frames do not need the disk, so go on
        if tally.stored + tally.rejected > settled:
            self._answered_s = now_s()
            self._obstacle = self._spool_problem = ""
        self._report()

    def _settle(self, answers: list[Answer]) -> None:
        has_learnt_the_time = self._timekeeper and self._timekeeper.hear(answers)
        self.outbox.settle(answers)
        if has_learnt_the_time:
            self.outbox.resend_all()
            self.reporter.hurry()
        if self._timekeeper:
            self._timekeeper.tick(len(self.outbox) - len(self.outbox.spool))

    def _collect(self, wait_s: float) -> list[Answer]:
        answers: list[Answer] = []
        while True:
            try:
                event = self._events.get(timeout=wait_s)
            except queue.Empty:
                return answers
            wait_s = 0.0
            if isinstance(event, Answer):
                answers.append(event)
                if event.ack.status is AckStatus.RETRY:
                    self._obstacle = f"the scorer cannot store them: {event.ack.reason}"
            elif isinstance(event, _Receipt):
                self._note(event)
            elif event:
                self._has_connected = True
                self.reporter.hurry()
            else:
                self.outbox.resend_all()

    def _note(self, receipt: _Receipt) -> None:
        self._in_paho_bytes -= self._in_paho.pop(receipt.message_id, 0)
        if str(receipt.reason) == _NO_SUBSCRIBER:
            self._obstacle = (
                f"no scorer is connected to the broker at {self.link.address}, "
                "or none can write to its database"
            )
        elif receipt.reason.is_failure:
            self._obstacle = (
                f"the broker refuses what the agent {self._agent!r} publishes "
                f"({receipt.reason}): agent.id must be the same as broker.username"
            )

    def _send(self) -> None:
        while self.link.connected and self._in_paho_bytes < LIVE_WINDOW_BYTES:
            if (parcel := self.outbox.next_to_send(now_s())) is None:
                return
            try:
                topic = topics.frame_topic(self._agent, parcel.id.sensor)
            except BearingwatchError as error:  # a name that was damaged in the spool
                self.outbox.reject(parcel.id, str(error))
                continue
            size = len(parcel.payload) + len(topic.encode()) + _PACKET_OVERHEAD_BYTES
            if (limit := self.link.max_packet_bytes) and size > limit:
                # The broker would hang up on it, again after every reconnect.
                self.outbox.reject(parcel.id, f"{size} bytes, but the broker takes only {limit}")
                continue
            self._in_paho[self.link.client.publish(topic, parcel.payload, qos=1).mid] = size
            self._in_paho_bytes += size

    def _report(self) -> None:
        self.reporter.note_stall(self.problem if self.stalled_s > RESEND_AFTER_S else "")
        if (status := self.reporter.report(now_s())) and self.link.connected:
            self.link.client.publish(topics.status_topic(self._agent), status.encode(), retain=True)


@contextmanager
def open_courier(
    settings: Settings, outbox: Outbox, timekeeper: Timekeeper | None
) -> Iterator[Courier]:
    """Connect an outbox to the broker. Only a live run has a timekeeper, and a retained status."""
    agent = settings.agent.id
    acks = topics.ack_filter(agent)
    events: queue.SimpleQueue[_Event] = queue.SimpleQueue()

    def on_connect(client: Client) -> None:
        client.subscribe(acks)
        events.put(item=True)

    def on_message(message: MQTTMessage) -> None:
        try:
            sensor, ack = topics.parse_topic(message.topic).sensor, Ack.decode(message.payload)
        except BearingwatchError as error:
            log.debug("ignored a message: %s", error)
            return
        if sensor and events.qsize() < _MAX_QUEUED_ACKS:
            events.put(Answer(sensor, ack, now_s()))

    with connect(
        settings.broker,
        on_connect=on_connect,
        on_disconnect=lambda: events.put(item=False),
        on_message=on_message,
        on_publish=lambda message_id, reason: events.put(_Receipt(message_id, reason)),
        will=(topics.status_topic(agent), _OFFLINE) if timekeeper else None,
        max_packet_bytes=2 * MAX_ACK_BYTES,
    ) as link:
        yield Courier(agent, outbox, link, events, timekeeper)
