"""A scorer: deals frames to two scoring threads, and is in the group only while both work."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from paho.mqtt.client import Client, MQTTMessage

from bearingwatch.background import on_threads
from bearingwatch.mqtt import connect
from bearingwatch.register import Register, read_register
from bearingwatch.register_watcher import RegisterWatcher
from bearingwatch.schema import Row
from bearingwatch.settings import Settings
from bearingwatch.store import Outcome, Store
from bearingwatch.topics import secret_group, shared_frames_filter
from bearingwatch.wire import peek_signal_s
from scorer.assessor import Assessor
from scorer.worker.answers import Answers
from scorer.worker.batch_writer import Arrivals, BatchWriter
from scorer.worker.inbox import Inbox, Message
from scorer.worker.lane import Lane
from scorer.worker.metrics import ScorerMetrics

# Scoring cannot be interrupted, so frames that may take over about 50 ms get their own thread.
COSTLY_BYTES = 2**20
COSTLY_SIGNAL_S = 10.0
QUICK_PATIENCE_S = 5.0
COSTLY_PATIENCE_S = 60.0
_WATCH_S = 0.1
_LAST_BATCH_S = 3.0
_RECEIVE_MAXIMUM = 200

log = logging.getLogger(__name__)


class Worker:
    """One scorer. It needs nothing of a sensor's past, so any number can share the frames."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._assessor = Assessor(settings.scorer.model)
        if path := settings.register_path:
            # With no last good version to keep, frames would be scored blind and then deleted.
            read_register(path)
        self._register = RegisterWatcher(path) if path else None
        self._register_lock = threading.Lock()
        self._metrics = ScorerMetrics(settings)
        self._answers = Answers(self._metrics)
        self._arrivals = Arrivals()
        self._frames = shared_frames_filter(
            secret_group(settings.broker.password.get_secret_value())
        )
        self._has_connected = self._has_left = False
        self._group_lock = threading.Lock()
        self._quick: Lane
        self._costly: Lane

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Work until told to stop. Frames left in the inboxes are sent again by their agents."""
        with Store(self._settings.influx) as store:
            self._quick = self._lane(store, QUICK_PATIENCE_S)
            self._costly = self._lane(store, COSTLY_PATIENCE_S)
            with (
                connect(
                    self._settings.broker,
                    on_connect=self._connected,
                    on_message=self._receive,
                    receive_maximum=_RECEIVE_MAXIMUM,
                ) as link,
                self._metrics.serving(link),
                on_threads(
                    [("quick", self._quick.run), ("costly", self._costly.run)],
                    grace_s=_LAST_BATCH_S,
                ),
            ):
                while not should_stop():
                    if not self._has_connected:
                        link.raise_if_refused()
                    if crash := self._quick.crash or self._costly.crash:
                        raise crash
                    self._keep_membership(link.client, self._quick.trouble or self._costly.trouble)
                    time.sleep(_WATCH_S)

    def _lane(self, store: Store, patience_s: float) -> Lane:
        return Lane(
            inbox=Inbox(self._settings.scorer.queue_max_bytes // 2),
            assessor=self._assessor,
            writer=BatchWriter(store, self._arrivals),
            answers=self._answers,
            register=self._current_register,
            batch_frames=self._settings.scorer.batch_frames,
            patience_s=patience_s,
            on_turn=self._turned,
        )

    def _current_register(self) -> Register | None:
        with self._register_lock:
            return self._register.current() if self._register else None

    def _turned(self, rows: Sequence[Row], outcomes: Sequence[Outcome]) -> None:
        if not (self._quick.is_hung or self._costly.is_hung):  # one must not vouch for the other
            self._metrics.turned(rows, outcomes)

    def _keep_membership(self, client: Client, trouble: str) -> None:
        # The broker deals blindly, so a stalled member would keep swallowing its share.
        with self._group_lock:
            if trouble and not self._has_left:
                client.on_unsubscribe = lambda *_: log.warning(
                    "left the frames to other scorers: %s", trouble
                )
                client.unsubscribe(self._frames)
            elif self._has_left and not trouble:
                client.subscribe(self._frames, qos=1)
            self._has_left = bool(trouble)

    def _connected(self, client: Client) -> None:
        self._answers.client = client
        self._has_connected = True
        client.on_subscribe = lambda *_: log.info(
            "scoring frames with the model %s", self._assessor.model_id
        )
        with self._group_lock:
            if not self._has_left:
                client.subscribe(self._frames, qos=1)

    def _receive(self, received: MQTTMessage) -> None:
        # MQTT's own ack goes out at once. Holding it back would only fill the broker's queue,
        # which drops in silence; from here the agent is told.
        message = Message(received.topic, bytes(received.payload))
        is_costly = (
            len(message.payload) > COSTLY_BYTES or peek_signal_s(message.payload) > COSTLY_SIGNAL_S
        )
        for turned_away in (self._costly if is_costly else self._quick).inbox.offer(message):
            self._answers.ask_for_later(turned_away, "the scorer's queue is full")
