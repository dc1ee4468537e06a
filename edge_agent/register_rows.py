"""The register's rows for the sensors of a replay."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.register import RegisterEntry, write_register
from edge_agent.tracks import Track


def save_register(path: Path, tracks: Sequence[Track], agent: str) -> int:
    """Write a register of the tracks' sensors, and return how many there are."""
    if path.is_file() and len(path.read_bytes().strip().splitlines()) > 1:
        raise BearingwatchError(
            f"{path} already has rows, and they would be lost: write to a new file, "
            "and copy its rows over"
        )
    entries = []
    for track in tracks:
        if len({clip.kinematics.orders for clip in track.clips}) > 1:
            raise BearingwatchError(
                f"the recordings of {track.sensors[0]!r} are of different bearings, "
                "but a sensor has one: leave out --sensor"
            )
        kinematics = track.clips[0].kinematics
        if len({clip.kinematics.rpm for clip in track.clips}) > 1:
            kinematics = replace(kinematics, rpm=None)  # each frame carries its own
        entries += [
            RegisterEntry(sensor=name, agent=agent, kinematics=kinematics) for name in track.sensors
        ]
    write_register(path, entries)
    return len(entries)
