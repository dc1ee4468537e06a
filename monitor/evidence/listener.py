"""The subscriptions, and what comes through them."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from paho.mqtt.client import Client, MQTTMessage

from bearingwatch.admission import admit
from bearingwatch.errors import BearingwatchError
from bearingwatch.register import RegisterEntry
from bearingwatch.topics import ALL_FRAMES, ROOT
from monitor.evidence.budget import EVERY_SENSOR, LEAST_FRAME_BYTES
from monitor.evidence.recent import Recent


class Listener:
    """Its subscriptions are plain ones at QoS 0, so no scorer loses or waits for a frame."""

    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._filters: set[str] = set()
        self._entries: Mapping[str, RegisterEntry] = {}
        self._heard: dict[str, list[int]] = defaultdict(list)

    def connected(self, client: Client) -> None:
        """Note a new session, which has no subscriptions."""
        with self._lock:
            self._client, self._filters = client, set()

    def receive(self, message: MQTTMessage) -> None:
        """Keep a frame if it counts. The scorer tells the agent of one that does not."""
        sensor = ""
        with suppress(BearingwatchError):
            _, frame = admit(message.topic, bytes(message.payload), self._entries.get)
            self._recent.add(frame)
            sensor = frame.sensor
        with self._lock:
            self._heard[sensor].append(max(len(message.payload), LEAST_FRAME_BYTES))

    def take_heard(self) -> dict[str, list[int]]:
        """Return the sizes heard since the last call by sensor; blank for what did not count."""
        with self._lock:
            heard, self._heard = self._heard, defaultdict(list)
        return heard

    def listen_to(self, sensors: set[str], entries: Mapping[str, RegisterEntry]) -> None:
        """Change the subscriptions, new ones first so that no frame falls between."""
        self._entries = entries
        filters = {_filter(sensor, entries.get(sensor)) for sensor in sensors}
        with self._lock:
            client, before = self._client, self._filters
            self._filters = filters
        if client and (added := filters - before):
            client.subscribe([(each, 0) for each in added])
        if client and (removed := before - filters):
            client.unsubscribe(list(removed))


def _filter(sensor: str, entry: RegisterEntry | None) -> str:
    if sensor == EVERY_SENSOR:
        return ALL_FRAMES
    return f"{ROOT}/{(entry and entry.agent) or '+'}/{sensor}/frame"
