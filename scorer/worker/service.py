"""The worker's loop: score what has come, write it in one batch, and only then acknowledge."""

import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from paho.mqtt.client import Client, MQTTMessage

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.admission import TooEarlyError
from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterWatcher, read_register
from bearingwatch.schema import Row, arrival_row
from bearingwatch.settings import Settings
from bearingwatch.store import Fate, Outcome, Store
from bearingwatch.topics import ack_topic_for, secret_group, shared_frames_filter
from bearingwatch.wire import peek_id
from scorer.assessor import Assessor
from scorer.worker.inbox import Inbox, Message
from scorer.worker.metrics import ScorerMetrics
from scorer.worker.rows import score_message

_IDLE_S = 0.2
_GATHER_S = 0.02  # a write costs about as much as scoring a frame, so wait briefly for company
_LONGEST_BATCH_S = 0.25  # well inside the time after which an agent spools a frame
_COMPLAINT_INTERVAL_S = 10.0
_RECEIVE_MAXIMUM = 200
_FRAMES_PER_ARRIVAL = 100  # InfluxDB documents a limit of 64 kB for a text field
_STATUSES = {
    Fate.STORED: AckStatus.STORED,
    Fate.REFUSED: AckStatus.REJECTED,
    Fate.HELD: AckStatus.RETRY,
}

log = logging.getLogger(__name__)


class _Scored(NamedTuple):
    topic: str
    boot_id: int
    sequence: int
    row: Row


class Worker:
    """One scorer. It keeps nothing of a sensor, so any number can share the frames."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._assessor = Assessor(settings.scorer.model)
        if path := settings.register_path:
            # With no last good version to keep, frames would be scored blind and then deleted.
            read_register(path)
        self._register = RegisterWatcher(path) if path else None
        self._inbox = Inbox(settings.scorer.queue_max_bytes)
        self._quiet_until: dict[AckStatus, float] = {}
        self._metrics = ScorerMetrics(settings)
        self._client: Client
        self._has_subscribed = False
        self._id, self._arrival_ns = secrets.token_hex(4), 0

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Work until told to stop. Frames left in the inbox are sent again by their agents."""
        with (
            Store(self._settings.influx) as store,
            connect(
                self._settings.broker,
                on_connect=self._subscribe,
                on_message=self._receive,
                receive_maximum=_RECEIVE_MAXIMUM,
            ) as link,
            self._metrics.serving(link),
        ):
            while not should_stop():
                if not self._has_subscribed:
                    link.raise_if_refused()
                batch = self._score_batch()
                outcomes = self._write(store, [scored.row for scored in batch])
                self._metrics.turned([scored.row for scored in batch], outcomes)
                for (topic, boot_id, sequence, _), outcome in zip(batch, outcomes, strict=True):
                    status = _STATUSES[outcome.fate]
                    self._answer(
                        topic,
                        Ack(
                            boot_id=boot_id, sequence=sequence, status=status, reason=outcome.reason
                        ),
                    )

    def _write(self, store: Store, rows: list[Row]) -> list[Outcome]:
        """Store rows and announce them. One that the monitor cannot find must be sent again."""
        outcomes = store.write(rows)
        stored = [row for row, each in zip(rows, outcomes, strict=True) if each.fate is Fate.STORED]
        for first in range(0, len(stored), _FRAMES_PER_ARRIVAL):
            self._arrival_ns = max(time.time_ns(), self._arrival_ns + 1)
            part = stored[first : first + _FRAMES_PER_ARRIVAL]
            (told,) = store.write([arrival_row(part, scorer=self._id, time_ns=self._arrival_ns)])
            if told.fate is not Fate.STORED:
                held = Outcome(Fate.HELD, told.reason)
                return [held if each.fate is Fate.STORED else each for each in outcomes]
        return outcomes

    def _subscribe(self, client: Client) -> None:
        self._client = client
        self._has_subscribed = True
        client.on_subscribe = lambda *_: log.info(
            "scoring frames with the model %s", self._assessor.model_id
        )
        group = secret_group(self._settings.broker.password.get_secret_value())
        client.subscribe(shared_frames_filter(group), qos=1)

    def _receive(self, received: MQTTMessage) -> None:
        # MQTT's own ack goes out at once. Holding it back would only fill the broker's queue,
        # which drops in silence; from here the agent is told.
        message = Message(received.topic, bytes(received.payload))
        if not self._inbox.offer(message):
            self._ask_for_later(message, "the scorer's queue is full")

    def _ask_for_later(self, message: Message, reason: str) -> None:
        if claimed := peek_id(message.payload):
            _, boot_id, sequence = claimed
            self._answer(
                message.topic,
                Ack(boot_id=boot_id, sequence=sequence, status=AckStatus.RETRY, reason=reason),
            )

    def _score_batch(self) -> list[_Scored]:
        message = self._inbox.take(_IDLE_S)
        register = self._register.current() if self._register else None
        began = time.monotonic()
        batch: list[_Scored] = []
        while message:
            try:
                frame, row = score_message(message, self._assessor, register)
                batch.append(_Scored(message.topic, frame.boot_id, frame.sequence, row))
            except TooEarlyError as error:
                self._ask_for_later(message, str(error))
            except BearingwatchError as error:
                self._answer(message.topic, Ack.rejecting(message.payload, str(error)))
            except Exception as error:  # noqa: BLE001
                # Rejected, not stored, so that the agent keeps the frame in quarantine.
                rejection = Ack.rejecting(message.payload, f"scoring failed: {error!r}")
                self._answer(message.topic, rejection, cause=error)
            spent_s = time.monotonic() - began
            if len(batch) >= self._settings.scorer.batch_frames or spent_s > _LONGEST_BATCH_S:
                break
            message = self._inbox.take(max(0.0, _GATHER_S - spent_s))
        return batch

    def _answer(self, frame_topic: str, ack: Ack, cause: Exception | None = None) -> None:
        # QoS 0: a lost ack only makes the agent resend, and the row overwrites itself.
        self._client.publish(ack_topic_for(frame_topic), replace(ack, time_s=time.time()).encode())
        self._metrics.answered(ack.status)
        if ack.status is AckStatus.STORED:
            return
        if (now := time.monotonic()) >= self._quiet_until.get(ack.status, 0.0):
            self._quiet_until[ack.status] = now + _COMPLAINT_INTERVAL_S
            log.warning(
                "answered %s on %.300r: %s", ack.status, frame_topic, ack.reason, exc_info=cause
            )
