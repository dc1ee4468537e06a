"""Which of a machine's bearings is the source of what several of them hear."""

import math
from collections.abc import Mapping

from bearingwatch.kinematics import Kinematics
from monitor.decision.bearing import Bearing, Finding
from monitor.decision.reading import ORDER_OF, RMS, VELOCITY
from monitor.status import UNSPECIFIC, ZONE

_LEAD_DB = 3.0  # of the bearing that was raised first
_SAME_RATE = 0.05


def heard_from(
    machine: Mapping[str, Bearing], kinematics: Mapping[str, Kinematics] | None = None
) -> dict[str, str]:
    """Return the source's sensor, for each raised bearing that is not a source itself.

    A named fault's source is where its impacts are strongest. What names no part is put down to a
    named fault on the machine, or else to the bearing that shakes most.
    """
    raised = {sensor: each.finding for sensor, each in machine.items() if each.level}
    found = _sources(raised, kinematics or {})
    # A source that is replaced leaves its echoes raised. They speak only if they show a sign since.
    for sensor in raised.keys() - found.keys():
        sign_ns = machine[sensor].sign_ns
        cleared = {
            name: each.former
            for name, each in machine.items()
            if each.former and sign_ns is not None and each.changes[-1].time_ns >= sign_ns
        }
        source = _sources(cleared | {sensor: raised[sensor]}, kinematics or {}).get(sensor)
        if source:
            found = {name: source if heard == sensor else heard for name, heard in found.items()}
            found[sensor] = source
    return found


def _sources(raised: Mapping[str, Finding], kinematics: Mapping[str, Kinematics]) -> dict[str, str]:
    if len(raised) < 2:
        return {}
    in_order = sorted(raised, key=lambda sensor: (raised[sensor].raised_ns, sensor))

    def loudest(sensors: list[str], name: str) -> str:
        comparable = all(name in raised[sensor].strength_db for sensor in sensors)
        if not comparable or len({raised[sensor].is_calibrated for sensor in sensors}) > 1:
            return min(sensors, key=in_order.index)
        return max(
            sensors, key=lambda s: (raised[s].strength_db[name] + _LEAD_DB * (s == in_order[0]), s)
        )

    groups: dict[str, list[str]] = {}  # by their first member
    for sensor in in_order:
        if (fault := raised[sensor].fault) not in UNSPECIFIC:
            own = kinematics.get(sensor)
            alike = (
                first
                for first, members in groups.items()
                if raised[first].fault == fault
                and all(_may_be_one(fault, kinematics.get(each), own) for each in members)
            )
            groups.setdefault(next(alike, sensor), []).append(sensor)
    sources: dict[str, str] = {}
    for first, sensors in groups.items():
        sources |= dict.fromkeys(sensors, loudest(sensors, raised[first].fault))
    only_zones = all(each.fault == ZONE for each in raised.values())
    overall = loudest([*sources.values()] or in_order, VELOCITY if only_zones else RMS)
    # A bearing that is worse off than its supposed source speaks for itself.
    return {
        sensor: source
        for sensor in raised
        if (source := sources.get(sensor, overall)) != sensor
        and raised[sensor].level <= raised[source].level
    }


def _may_be_one(fault: str, one: Kinematics | None, other: Kinematics | None) -> bool:
    """Impacts keep their rate as they travel, so two rates are two faults."""
    if not (fault in ORDER_OF and one and other and one.orders and other.orders):
        return True
    ratio = getattr(one.orders, ORDER_OF[fault]) / getattr(other.orders, ORDER_OF[fault])
    if one.rpm and other.rpm:
        ratio *= one.rpm / other.rpm
    return math.isclose(ratio, 1, rel_tol=_SAME_RATE)
