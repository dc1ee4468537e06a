"""A short look at each configured sensor, for `doctor`."""

from collections.abc import Iterator
from typing import NamedTuple

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.settings import Settings
from edge_agent.capture.audio import LISTING_S
from edge_agent.capture.live import Capture
from edge_agent.clock import now_s


class Probed(NamedTuple):
    """A sensor's name, its input, and a frame or else how to mend it."""

    name: str
    description: str
    result: Frame | BearingwatchError


def probe(settings: Settings, seconds: float) -> Iterator[Probed]:
    """Capture one frame of `seconds` from every sensor. A running agent holds its inputs."""
    sensors = [
        each.model_copy(update={"frame_seconds": seconds}) for each in settings.agent.sensors
    ]
    try:
        found = _first_frames(sensors, seconds)
    except BearingwatchError as error:
        found = {each.name: Probed(each.name, str(each.input), error) for each in sensors}
    yield from (found[each.name] for each in sensors)


def _first_frames(sensors: list[SensorSettings], seconds: float) -> dict[str, Probed]:
    frames: dict[str, Frame] = {}
    deadline_s = now_s() + seconds + LISTING_S
    with Capture(sensors, seconds) as running:
        pairs = [(reader, sensor) for reader in running.readers for sensor in reader.sensors]
        for frame in running.frames():
            if frame:
                frames[frame.sensor] = frame
            if now_s() > deadline_s or all(
                sensor.settings.name in frames or reader.failure or sensor.flaw
                for reader, sensor in pairs
            ):
                break
    found = {}
    for reader, sensor in pairs:
        name = sensor.settings.name
        why = reader.failure or sensor.flaw or "no unbroken frame came: is the computer overloaded?"
        found[name] = Probed(name, reader.description, frames.get(name) or BearingwatchError(why))
    return found
