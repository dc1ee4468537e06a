"""The simulated source: scenarios as live frames."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.simulator import Scenario
from bearingwatch.topics import check_name
from bearingwatch.units import Unit
from edge_agent.schedule import Due, interleave, new_boot_id, to_ns


def read_plant(path: Path) -> list[Scenario]:
    """Read a JSON list of scenarios."""
    adapter = TypeAdapter(list[Scenario], config=ConfigDict(extra="forbid"))
    try:
        return adapter.validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise BearingwatchError(f"cannot read the simulated plant {path}: {error}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"[{step!r}]" for step in fault["loc"])
        raise BearingwatchError(f"simulated plant {path}{where}: {fault['msg']}") from error


def simulate(scenarios: Sequence[Scenario], start_s: float, seconds: float) -> Iterator[Due]:
    """Yield `seconds` of each sensor, in whole frames."""
    if not scenarios:
        raise BearingwatchError("the simulated plant has no sensors")
    name, times = Counter(check_name(each.sensor) for each in scenarios).most_common(1)[0]
    if times > 1:
        raise BearingwatchError(f"the sensor {name!r} is named {times} times")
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
