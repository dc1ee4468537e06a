"""Which of a machine's bearings is the source of what several of them hear."""

from collections.abc import Mapping

from monitor.decision.bearing import Bearing
from monitor.decision.reading import RMS, VELOCITY
from monitor.status import UNSPECIFIC, ZONE, Level

_LEAD_DB = 3.0  # of the bearing that was raised first


def heard_from(machine: Mapping[str, Bearing]) -> dict[str, str]:
    """Return the source's sensor, for each raised bearing that is not a source itself.

    A named fault's source is where its impacts are strongest. What names no part is put down to a
    named fault on the machine, or else to the bearing that shakes most.
    """
    raised = {sensor: each for sensor, each in machine.items() if each.level}
    if len(raised) < 2:
        return {}
    first = min(raised, key=lambda sensor: (_raised_ns(raised[sensor]), sensor))

    def loudest(sensors: list[str], name: str) -> str:
        comparable = all(name in raised[sensor].strength_db for sensor in sensors)
        calibrated = {raised[sensor].unit != "unknown" for sensor in sensors}
        if not comparable or len(calibrated) > 1:
            return min(sensors, key=lambda sensor: (_raised_ns(raised[sensor]), sensor))
        return max(
            sensors, key=lambda s: (raised[s].strength_db[name] + _LEAD_DB * (s == first), s)
        )

    by_fault: dict[str, list[str]] = {}
    for sensor, bearing in raised.items():
        by_fault.setdefault(bearing.fault, []).append(sensor)
    sources = {
        fault: loudest(sensors, fault)
        for fault, sensors in by_fault.items()
        if fault not in UNSPECIFIC
    }
    only_zones = by_fault.keys() == {ZONE}
    overall = loudest([*sources.values()] or [*raised], VELOCITY if only_zones else RMS)
    found = {sensor: sources.get(bearing.fault, overall) for sensor, bearing in raised.items()}
    # A bearing that is worse off than its supposed source speaks for itself.
    return {
        sensor: source
        for sensor, source in found.items()
        if source != sensor and raised[sensor].level <= raised[source].level
    }


def _raised_ns(bearing: Bearing) -> int:
    since_ns = 0
    for change in reversed(bearing.changes):
        if change.level is Level.OK:
            break
        since_ns = change.time_ns
    return since_ns
