"""Sends a scorer's acks, from any thread."""

import logging
import time
from dataclasses import replace

from paho.mqtt.client import Client

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.topics import ack_topic_for
from bearingwatch.wire import peek_id
from scorer.worker.inbox import Message
from scorer.worker.metrics import ScorerMetrics

_COMPLAINT_INTERVAL_S = 10.0

log = logging.getLogger(__name__)


class Answers:
    """Adds the time to each ack, counts it, and logs a sample of the bad ones."""

    client: Client

    def __init__(self, metrics: ScorerMetrics) -> None:
        self._metrics = metrics
        self._quiet_until: dict[AckStatus, float] = {}

    def send(
        self,
        frame_topic: str,
        ack: Ack,
        *,
        cause: Exception | None = None,
        is_routine: bool = False,
    ) -> None:
        """Answer a frame."""
        # QoS 0: a lost ack only makes the agent resend, and the row overwrites itself.
        self.client.publish(ack_topic_for(frame_topic), replace(ack, time_s=time.time()).encode())
        self._metrics.answered(ack.status)
        if ack.status is AckStatus.STORED or is_routine:
            return
        if (now := time.monotonic()) >= self._quiet_until.get(ack.status, 0.0):
            self._quiet_until[ack.status] = now + _COMPLAINT_INTERVAL_S
            log.warning(
                "answered %s on %.300r: %s", ack.status, frame_topic, ack.reason, exc_info=cause
            )

    def ask_for_later(self, message: Message, reason: str, *, is_routine: bool = False) -> None:
        """Answer `retry`, if the message names a frame."""
        if claimed := peek_id(message.payload):
            _, boot_id, sequence = claimed
            ack = Ack(boot_id=boot_id, sequence=sequence, status=AckStatus.RETRY, reason=reason)
            self.send(message.topic, ack, is_routine=is_routine)
