"""Frames a second from a filled backlog, with one scorer and with two, in turn. Linux only.

The backlog is simulated frames, encoded beforehand. This process sends them as agents do, at
QoS 1, with a fixed number waiting for their acks. Only frames answered `stored` count.
"""

import os
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from plant_load import Plant, Usage

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.mqtt import connect
from bearingwatch.stack.local import LocalStack
from bearingwatch.topics import ack_filter, frame_topic
from bearingwatch.wire import encode

BEARINGS, BACKLOG_S, WARM_UP_S = 60, 100, 10
WINDOW = 600
ROUNDS = 3


def drain(stack: LocalStack, backlog: list[tuple[str, bytes]]) -> float:
    """Send it all, and return the frames stored a second."""
    waiting, answers, done = iter(backlog), [], threading.Event()

    def send_next() -> None:
        if message := next(waiting, None):
            link.client.publish(*message, qos=1)

    def answered(payload: bytes) -> None:
        answers.append(payload)
        send_next()
        if len(answers) == len(backlog):
            done.set()

    with connect(
        stack.agent_settings.broker,
        on_connect=lambda client: client.subscribe(ack_filter("local")),
        on_message=lambda message: answered(message.payload),
    ) as link:
        link.wait_connected(10)
        began_s = time.monotonic()
        for _ in range(WINDOW):
            send_next()
        done.wait(120)
        elapsed_s = time.monotonic() - began_s
    if (stored := sum(Ack.decode(each).status is AckStatus.STORED for each in answers)) < len(
        backlog
    ):
        raise SystemExit(f"only {stored} of {len(backlog)} frames were stored")
    return stored / elapsed_s


def main() -> None:
    """Print each round, and the median ratio."""
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder)) as stack:
        plant, start_s = Plant(stack, BEARINGS), time.time() - 3600
        pids = {"sender": os.getpid(), "broker": stack.broker.pid, "InfluxDB": stack.database.pid}
        pids["scorer"] = stack.start_scorer().pid

        def rate(label: str, seconds: int) -> float:
            nonlocal start_s
            backlog = [
                (frame_topic("local", frame.sensor), encode(frame))
                for _, frame in plant.frames(start_s, seconds)
            ]
            start_s += seconds
            usage = Usage(pids)
            frames_per_s = drain(stack, backlog)
            print(f"{label}: {frames_per_s:.0f} frames a second; {usage}", flush=True)
            return frames_per_s

        ratios = []
        rate("warming up", WARM_UP_S)
        for _ in range(ROUNDS):
            one = rate("one scorer", BACKLOG_S)
            second = stack.start_scorer()
            rate("warming up", WARM_UP_S)
            ratios.append(rate("two scorers", 2 * BACKLOG_S) / one)
            second.stop()
        print(f"{median(ratios):.2f}x, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
