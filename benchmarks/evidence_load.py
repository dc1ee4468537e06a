"""What keeping evidence costs while simulated bearings each send a frame a second.

    python benchmarks/evidence_load.py BEARINGS [SECONDS]

The broker and the files are real. No scorer runs: every bearing is given a sound status.
"""

import multiprocessing
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.mqtt import connect
from bearingwatch.register import RegisterEntry
from bearingwatch.settings import BrokerSettings
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.stack.local import LocalStack
from bearingwatch.topics import frame_topic
from bearingwatch.wire import encode
from monitor.context import Context
from monitor.evidence import keeping_evidence
from monitor.status import NS, BearingStatus, Key

RATE_HZ = 12_000
WARM_UP_S = 5


class SoundFleet:
    """Stands in for the fleet, three seconds behind the frames."""

    is_ready = True

    def __init__(self, sensors: list[str]) -> None:
        self._statuses = {
            Key(each): BearingStatus(
                key=Key(each), entry=RegisterEntry(sensor=each), latest={"p_normal": 1.0}
            )
            for each in sensors
        }

    def update(self) -> None:
        """Move every last row on."""
        row_ns = (int(time.time()) - 3) * NS
        self._statuses = {k: replace(s, last_row_ns=row_ns) for k, s in self._statuses.items()}

    def statuses(self) -> list[BearingStatus]:
        """Return all."""
        return list(self._statuses.values())

    def status(self, key: Key) -> BearingStatus | None:
        """Return one."""
        return self._statuses.get(key)

    def events(self, _: Key | None = None) -> list[Any]:
        """Nobody has done anything."""
        return []


def send(broker: BrokerSettings, sensors: list[str]) -> None:
    """Publish until ended."""
    orders = parse_bearing("6205")
    machine = SimulatedMachine(seed=1, orders=orders, rpm=1500, rate_hz=RATE_HZ, count=RATE_HZ)
    samples = machine.run(1500, 1500, 0)[None]
    with connect(broker) as link:
        link.wait_connected(10)
        while True:
            second = int(time.time())
            for sensor in sensors:
                frame = Frame(
                    sensor=sensor,
                    boot_id=1,
                    sequence=second,
                    start_ns=second * NS,
                    rate_hz=RATE_HZ,
                    samples=samples,
                    sample_format=SampleFormat.FLOAT32,
                )
                sent = link.client.publish(frame_topic("local", sensor), encode(frame))
            sent.wait_for_publish(10)
            time.sleep(max(second + 1 - time.time(), 0))


def main(bearings: int, seconds: int = 60) -> None:
    """Print the share of a core, and how many baselines were taken."""
    sensors = [f"bearing-{number}" for number in range(bearings)]
    fleet: Any = SoundFleet(sensors)
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder)) as stack:
        sender = multiprocessing.get_context("spawn").Process(
            target=send, args=(stack.agent_settings.broker, sensors), daemon=True
        )
        sender.start()
        with keeping_evidence(Context(stack.monitor_settings, fleet)):
            marks = []
            for _ in range(WARM_UP_S + seconds):
                fleet.update()
                time.sleep(1)
                marks.append((time.monotonic(), time.process_time() - time.thread_time()))
            for at in range(WARM_UP_S, len(marks) - 19, 20):
                (began_s, before_s), (ended_s, after_s) = marks[at - 1], marks[at + 19]
                print(f"from {at} s: {(after_s - before_s) / (ended_s - began_s):.1%} of a core")
        sender.terminate()
        print(len(list(Path(folder).rglob("*-baseline-*"))), "baselines")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
