"""What `agent` sends: real sensors, or a simulation where one is plainly asked for."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.typed_text import as_seen
from edge_agent.capture import capture
from edge_agent.delivery import Source
from edge_agent.sensor_flags import chosen_sensors, flagged_settings

# Options, and the fields of a scenario that they set.
_STORY = {
    "fault": "fault",
    "severity": "severity",
    "onset": "onset_s",
    "growth": "growth_s",
    "rpm_end": "rpm_end",
    "ramp": "ramp_s",
    "seed": "seed",
}
_MACHINE = {"rpm": "rpm", "bearing": "bearing", "rate_hz": "rate_hz"}  # a real one has these too

log = logging.getLogger(__name__)


@contextmanager
def choose_source(
    configured: Sequence[SensorSettings], options: Mapping[str, Any]
) -> Iterator[Source]:
    """Give the source that the command's options ask for, and let go of its inputs afterwards."""
    options = {**options, "sensor": [as_seen(name) for name in options["sensor"] or []]}
    names, flagged = options["sensor"], flagged_settings(options)
    seconds = options["seconds"] or math.inf
    is_asked_for = options["simulate"] or options["simulate_plant"]
    is_link_test = options["seconds"] and not (configured or names or flagged)
    if is_asked_for or is_link_test or any(options[name] is not None for name in _STORY):
        if flagged.keys() - _MACHINE.keys():
            raise BearingwatchError("give the options of a real sensor or of a simulated one")
        yield _simulation(configured, options, seconds)
        return
    sensors = chosen_sensors(configured, names, flagged)
    if options["rpm"] is not None or options["bearing"]:
        raise BearingwatchError(
            "--rpm and --bearing are for a simulation: a real sensor's stand in the register"
        )
    patience_s = options["timeout"] if options["seconds"] else math.inf
    with closing(capture(sensors, seconds, patience_s)) as frames:
        yield lambda _: frames


def _simulation(
    configured: Sequence[SensorSettings], options: Mapping[str, Any], seconds: float
) -> Source:
    from bearingwatch.simulator import Scenario
    from edge_agent.simulated import read_plant, simulate

    fields = _STORY | _MACHINE
    given = {field: options[name] for name, field in fields.items() if options[name] is not None}
    if options["simulate_plant"]:
        if given or options["sensor"]:
            raise BearingwatchError("--simulate-plant describes every sensor: give it alone")
        scenarios = read_plant(Path(options["simulate_plant"]))
    else:
        seed = given.pop("seed", 0)
        scenarios = [
            Scenario(sensor=name, seed=seed + index, **given)
            for index, name in enumerate(options["sensor"] or ["simulated"])
        ]
    if real := {each.name for each in configured} & {each.sensor for each in scenarios}:
        raise BearingwatchError(f"{min(real)!r} is a real sensor: simulate under another name")
    log.warning("sending simulated signals, not a sensor's")
    return lambda start_s: simulate(scenarios, start_s, seconds)
