"""All of an agent's sensors as one live source."""

import math
import queue
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.topics import check_sensor_names
from edge_agent.capture.inputs import BLOCK_S, STALL_S
from edge_agent.capture.reader import Reader
from edge_agent.capture.sensor import Sensor
from edge_agent.capture.tachometer import Tachometer
from edge_agent.clock import now_s
from edge_agent.schedule import Due, Trouble

_QUEUED_FRAMES_A_SENSOR = 8
_WAIT_S = 0.05


class Capture:
    """Checks the sensors at once, and reads them for as long as its `with` block lasts."""

    def __init__(self, sensors: Sequence[SensorSettings], seconds: float = math.inf) -> None:
        self._stop = threading.Event()
        self._frames = queue.Queue[Frame](_QUEUED_FRAMES_A_SENSOR * len(sensors))
        self._meters = {s.rpm_from: Tachometer(s.rpm_from) for s in sensors if s.rpm_from}
        self.readers = [
            Reader([self._sensor(each) for each in group], self._frames, self._stop, seconds)
            for group in _by_input(sensors)
        ]

    def __enter__(self) -> Self:
        for meter in self._meters.values():
            meter.poll()
        for reader in self.readers:
            reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for reader in self.readers:
            reader.join(STALL_S)
        for meter in self._meters.values():
            meter.close()

    def frames(self) -> Iterator[Frame | None]:
        """Yield frames as they come and None between them, until every input is done."""
        while any(reader.is_alive() for reader in self.readers) or not self._frames.empty():
            for meter in self._meters.values():
                meter.poll()
            frame = None
            with suppress(queue.Empty):
                frame = self._frames.get(timeout=_WAIT_S)
            yield frame

    def _sensor(self, settings: SensorSettings) -> Sensor:
        return Sensor(settings, self._meters[settings.rpm_from] if settings.rpm_from else None)


def capture(
    sensors: Sequence[SensorSettings], seconds: float = math.inf, patience_s: float = math.inf
) -> Generator[Due | Trouble | None]:
    """Yield `seconds` of each sensor's frames, and each change in what is wrong with one.

    An input that gives no samples for `patience_s` ends the run with its reason.
    """
    told: dict[str, str] = defaultdict(str)
    started_s = checked_s = now_s()
    with Capture(sensors, seconds) as running:
        for frame in running.frames():
            yield Due(min(frame.start_ns / 1e9 + frame.seconds, now_s()), frame) if frame else None
            if now_s() < checked_s + BLOCK_S:
                continue
            checked_s = now_s()
            for reader in running.readers:
                if reader.failure and checked_s > reader.heard_s + patience_s:
                    raise BearingwatchError(f"{reader.sensors[0].settings.name}: {reader.failure}")
                for trouble in _troubles(reader, checked_s - started_s):
                    if trouble.text != told[trouble.sensor]:
                        told[trouble.sensor] = trouble.text
                        yield trouble
        for reader in running.readers:
            for sensor in reader.sensors:
                if not sensor.seconds:
                    why = sensor.flaw or reader.failure
                    raise BearingwatchError(f"{sensor.settings.name} gave no whole frame: {why}")


def _troubles(reader: Reader, running_s: float) -> Iterator[Trouble]:
    for sensor in reader.sensors:
        speed = sensor.speed_trouble if running_s > sensor.settings.rpm_max_age_s else ""
        text = reader.failure or sensor.flaw or reader.rate_check.trouble or speed
        yield Trouble(sensor.settings.name, text)


def _by_input(sensors: Sequence[SensorSettings]) -> list[list[SensorSettings]]:
    check_sensor_names(each.name for each in sensors)
    groups: dict[str | Path, list[SensorSettings]] = defaultdict(list)
    for sensor in sensors:
        for other in groups[sensor.input]:
            _check_sharing(other, sensor)
        groups[sensor.input].append(sensor)
    return list(groups.values())


def _check_sharing(one: SensorSettings, other: SensorSettings) -> None:
    both = f"{one.name} and {other.name} share {one.input}"
    for key in ("rate_hz", "bits", "format", "input_channels"):
        if getattr(one, key) != getattr(other, key):
            raise BearingwatchError(f"{both}, so give them the same {key}")
    if set(one.channels) & set(other.channels):
        raise BearingwatchError(f"{both}, so give each its own channels")
