"""The register's rows for the sensors of a replay."""

from collections import Counter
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
    tracks_of = Counter(track.clips[0].path for track in tracks if len(track.sensors) == 1)
    first_of = {track.clips[0].path: track.sensors[0] for track in reversed(tracks)}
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
        # The channels of one file were recorded on one machine, and hear each other's faults.
        file = track.clips[0].path
        machine = f"Machine of {first_of[file]}" if tracks_of[file] > 1 else ""
        entries += [
            RegisterEntry(sensor=name, agent=agent, machine=machine, kinematics=kinematics)
            for name in track.sensors
        ]
    write_register(path, entries)
    return len(entries)
