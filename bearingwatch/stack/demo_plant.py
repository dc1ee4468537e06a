"""The demo's simulated plant."""

from dataclasses import dataclass

from bearingwatch.assessment import BALL, INNER_RACE, NORMAL, OUTER_RACE
from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import RegisterEntry
from bearingwatch.simulator import Scenario

SITE = "Simulated plant"

_MACHINES = (
    ("Feed pump", 1780.0),
    ("Exhaust fan", 1475.0),
    ("Conveyor", 1170.0),
    ("Compressor", 1760.0),
    ("Mixer", 1450.0),
    ("Lube pump", 1790.0),
)
_POSITIONS = (("de", "drive end"), ("nde", "non-drive end"))
_STORY_S = 50.0
_TO_RAISE_S = 20.0  # a fault must last before the monitor raises it
# Each fault, with the share of the story after which it begins.
_FAULTS = ((INNER_RACE, 0.1), (OUTER_RACE, 0.25), (BALL, 0.4))
_GROWTH_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class DemoBearing:
    """A bearing as the register knows it, and as the simulator runs it."""

    entry: RegisterEntry
    scenario: Scenario


def demo_plant(bearings: int, seconds: float | None, *, agent: str) -> list[DemoBearing]:
    """Lay out a plant with one fault of each kind, or fewer where it has under six bearings.

    The faults are full-grown within a minute, and well before the end of a shorter run.
    """
    story_s = _STORY_S if seconds is None else min(_STORY_S, max(0.0, seconds - _TO_RAISE_S))
    faults = _FAULTS[: max(1, bearings // 2)]
    failing = {n * bearings // len(faults): fault for n, fault in enumerate(faults)}
    plant = []
    for index in range(bearings):
        machine_index, position_index = divmod(index, len(_POSITIONS))
        line, kind = divmod(machine_index, len(_MACHINES))
        name, rpm = _MACHINES[kind]
        machine = f"{name} {line + 1}"
        short_position, position = _POSITIONS[position_index]
        fault, onset_share = failing.get(index, (NORMAL, 0.0))
        scenario = Scenario(
            sensor=f"{machine} {short_position}".lower().replace(" ", "-"),
            seed=index,
            fault=fault,
            rpm=rpm,
            onset_s=onset_share * story_s,
            growth_s=_GROWTH_SHARE * story_s,
        )
        entry = RegisterEntry(
            sensor=scenario.sensor,
            agent=agent,
            site=SITE,
            machine=machine,
            position=position,
            bearing=scenario.bearing,
            iso_class="medium_flexible",
            kinematics=Kinematics(orders=parse_bearing(scenario.bearing), rpm=rpm),
        )
        plant.append(DemoBearing(entry, scenario))
    return plant
