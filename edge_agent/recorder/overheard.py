"""A sensor's frames as they pass the broker. No scorer loses or waits for one."""

import queue
from collections.abc import Generator
from contextlib import suppress

from paho.mqtt.client import MQTTMessage

from bearingwatch.admission import admit
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.mqtt import connect
from bearingwatch.register import Register
from bearingwatch.settings import BrokerSettings
from bearingwatch.topics import ROOT, check_name
from edge_agent.clock import now_s

_QUEUED_FRAMES = 16


def overhear(
    broker: BrokerSettings, sensor: str, register: Register, patience_s: float
) -> Generator[Frame | None]:
    """Yield frames in order, and None between them. Resent and older ones are left out."""
    topic = f"{ROOT}/+/{check_name(sensor)}/frame"
    frames = queue.Queue[Frame](_QUEUED_FRAMES)
    newest_ns = -1

    def receive(message: MQTTMessage) -> None:
        nonlocal newest_ns
        with suppress(BearingwatchError, queue.Full):  # a missing frame starts a new file
            _, frame = admit(message.topic, bytes(message.payload), register.get)
            if frame.start_ns > newest_ns:
                newest_ns = frame.start_ns
                frames.put(frame, timeout=1.0)

    with connect(
        broker, on_connect=lambda client: client.subscribe(topic), on_message=receive
    ) as link:
        heard_s = now_s()
        while now_s() < heard_s + patience_s:
            link.raise_if_refused()
            frame = None
            with suppress(queue.Empty):
                frame, heard_s = frames.get(timeout=0.1), now_s()
            yield frame
        raise BearingwatchError(
            link.problem
            or f"no frame of {sensor!r} came for {patience_s:g} s. Check its name and its agent, "
            "and use the monitor's settings: an agent's login may not read frames"
        )
