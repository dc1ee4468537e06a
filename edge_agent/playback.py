"""Tracks as frames: when each is due, and what time it carries."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from edge_agent.clock import now_s
from edge_agent.schedule import Due, interleave, new_boot_id, to_ns
from edge_agent.tracks import Track

MAX_OPEN_TRACKS = 200  # each holds a file open, and some systems allow only 256
ENDLESS_HEAD_START_S = 12 * 3600.0  # well inside the shortest retention


@dataclass(frozen=True, kw_only=True, slots=True)
class Playback:
    """How to play.

    Attributes:
        speed: Times real time; infinity is as fast as acks allow.
        seconds: The most signal to play for each sensor.
        recorded_times: Stamp frames with the manifest's times.
        as_live: Leave out the flag that keeps a replay apart from the live plant.
    """

    speed: float = 1.0
    loop: bool = False
    seconds: float = math.inf
    recorded_times: bool = False
    as_live: bool = False

    def check(self, tracks: Sequence[Track], time_s: float) -> None:
        """Refuse, before anything is sent, what would collide or lie in the future."""
        if self.loop and self.recorded_times:
            raise BearingwatchError("--loop with --recorded-times would overwrite its own rows")
        if self.loop and len(tracks) > MAX_OPEN_TRACKS:
            raise BearingwatchError(
                f"--loop plays at most {MAX_OPEN_TRACKS} recordings side by side, not "
                f"{len(tracks)}: use --sensor to play them in turn, or --bearings to copy a few"
            )
        for track in tracks if self.recorded_times else ():
            _check_recorded_times(track, time_s)

    def frame_count(self, tracks: Sequence[Track]) -> float | None:
        """Return about how many frames will be played; None if they have no end."""
        count = sum(
            len(track.sensors) * self._length_s(track) / track.clips[0].frame_s for track in tracks
        )
        return count if count < math.inf else None

    def frames(self, tracks: Sequence[Track], start_s: float) -> Iterator[Due]:
        """Play the tracks side by side, `MAX_OPEN_TRACKS` at a time."""
        boot_id = new_boot_id()
        for first in range(0, len(tracks), MAX_OPEN_TRACKS):
            group = tracks[first : first + MAX_OPEN_TRACKS]
            yield from (
                Due(at_s if self._is_paced(at_s) else -math.inf, frame)
                for at_s, frame in interleave(
                    self._play(track, boot_id, now_s() if first else start_s, index / len(group))
                    for index, track in enumerate(group)
                )
            )

    def _is_paced(self, at_s: float) -> bool:
        return self.speed < math.inf or at_s > now_s()

    def _length_s(self, track: Track) -> float:
        return min(math.inf if self.loop else track.seconds, self.seconds)

    def _head_start_s(self, track: Track) -> float:
        """How far back the first stamp lies, so that a fast replay ends at the present."""
        length_s = self._length_s(track)
        if self.speed <= 1:
            return 0.0
        if length_s == math.inf:
            return ENDLESS_HEAD_START_S
        return length_s * (1 - 1 / self.speed)

    def _play(self, track: Track, boot_id: int, start_s: float, phase: float) -> Iterator[Due]:
        origin_ns = to_ns(start_s - self._head_start_s(track))
        played_ns = 0
        sequences = itertools.count()
        reopen = lru_cache(maxsize=1)(lambda clip: clip.open())  # one looped file is opened once
        for clip in itertools.cycle(track.clips) if self.loop else track.clips:
            recording = reopen(clip)
            clip_ns, count = played_ns, 0
            if self.recorded_times and clip.recorded_ns is not None:
                origin_ns = clip.recorded_ns - clip_ns
            for samples in recording.frames(clip.frame_s):
                sequence, start_ns = next(sequences), origin_ns + played_ns
                count += samples.shape[-1]
                played_ns = clip_ns + to_ns(count / recording.rate_hz)
                # Whatever the speed, no frame leaves before the time that it ends at.
                at_s = max(start_s + played_ns / 1e9 / self.speed, (origin_ns + played_ns) / 1e9)
                spread_s = min(clip.frame_s, 1.0) / max(self.speed, 1.0) / len(track.sensors)
                for copy, sensor in enumerate(track.sensors):
                    frame = Frame(
                        sensor=sensor,
                        boot_id=boot_id,
                        sequence=sequence,
                        start_ns=start_ns,
                        rate_hz=recording.rate_hz,
                        samples=samples,
                        sample_format=SampleFormat.FLOAT32,
                        unit=recording.unit,
                        rpm=recording.rpm_at(count - 1, clip.kinematics.rpm),
                        flags=Flags.NONE if self.as_live else Flags.REPLAY,
                    )
                    yield Due(at_s + (copy + phase) * spread_s, frame)
                if played_ns / 1e9 >= self.seconds - 1 / recording.rate_hz:
                    return
            if not count:
                raise BearingwatchError(f"{clip.path} holds no samples")


def _check_recorded_times(track: Track, time_s: float) -> None:
    free_from_ns = 0
    for clip in track.clips:
        if clip.recorded_ns is None:
            raise BearingwatchError(
                f"--recorded-times needs a manifest with recorded_at, and {clip.path} has none"
            )
        if clip.recorded_ns < free_from_ns:
            raise BearingwatchError(
                f"{clip.path} starts before 1970 or before the previous recording of "
                f"{track.sensors[0]!r} ends, so their rows could overwrite each other"
            )
        # Stated times are often rounded, so the next clip may begin within the last frame.
        free_from_ns = clip.recorded_ns + to_ns(clip.seconds - clip.frame_s / 2)
        if clip.recorded_ns / 1e9 + clip.seconds > time_s:
            raise BearingwatchError(f"by its recorded_at, {clip.path} ends in the future")
