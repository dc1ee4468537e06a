"""The simulated source: scenarios as live frames."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import read_text
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.simulator import Scenario
from bearingwatch.topics import check_sensor_names
from bearingwatch.typed_text import as_seen, folded
from bearingwatch.units import Unit
from bearingwatch.validation_faults import cause_of
from edge_agent.schedule import Due, interleave, new_boot_id, to_ns

MAX_MEGABYTES = 2


def read_plant(path: Path) -> list[Scenario]:
    """Read a JSON list of scenarios."""
    try:
        items = json.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
    except (ValueError, RecursionError) as error:
        raise BearingwatchError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BearingwatchError(f'{path} is not a list such as [{{"sensor": "pump-1"}}]')
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    adapter = TypeAdapter(list[Scenario], config=config)
    scenarios = []
    for number, item in enumerate(items, start=1):
        fields = {folded(key): value for key, value in item.items() if value is not None}
        if isinstance(fault := fields.get("fault"), str):
            fields["fault"] = "_".join(folded(fault).split())
        try:
            (scenario,) = adapter.validate_python([fields])
            parse_bearing(scenario.bearing)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{first['loc'][-1]}: {cause_of(first)}"
            raise BearingwatchError(f"sensor {number} in {path}: {cause}") from error
        except BearingwatchError as error:
            raise BearingwatchError(f"sensor {number} in {path}: {error}") from error
        scenarios.append(replace(scenario, sensor=as_seen(scenario.sensor)))
    return scenarios


def simulate(scenarios: Sequence[Scenario], start_s: float, seconds: float) -> Iterator[Due]:
    """Yield `seconds` of each sensor, in whole frames."""
    if not scenarios:
        raise BearingwatchError("the simulated plant has no sensors")
    check_sensor_names(each.sensor for each in scenarios)
    boot_id = new_boot_id()
    # Real sensors do not finish their frames in the same instant, so spread them over a second.
    return interleave(
        _frames(scenario, boot_id, start_s + index / len(scenarios), seconds)
        for index, scenario in enumerate(scenarios)
    )


def _frames(scenario: Scenario, boot_id: int, start_s: float, seconds: float) -> Iterator[Due]:
    slowest_rpm = min(scenario.rpm, scenario.rpm_end or math.inf)
    frame_seconds = Kinematics(rpm=slowest_rpm).frame_seconds
    count = 0
    for sequence, (samples, rpm) in enumerate(scenario.frames(frame_seconds)):
        frame = Frame(
            sensor=scenario.sensor,
            boot_id=boot_id,
            sequence=sequence,
            start_ns=to_ns(start_s) + to_ns(count / scenario.rate_hz),
            rate_hz=scenario.rate_hz,
            samples=samples.reshape(1, -1),
            sample_format=SampleFormat.FLOAT32,
            unit=Unit.G,
            rpm=rpm,
        )
        count += len(samples)
        yield Due(start_s + count / scenario.rate_hz, frame)
        if (sequence + 1) * frame_seconds >= seconds:
            return
