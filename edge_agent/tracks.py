"""Which sensor plays which recordings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bearingwatch.errors import BearingwatchError
from bearingwatch.topics import MAX_NAME_BYTES, check_name, fits_in_name
from bearingwatch.typed_text import as_seen
from edge_agent.clips import Clip

_SUFFIX_BYTES = 12  # room for the numbers that tell namesakes and copies apart


@dataclass(frozen=True, slots=True)
class Track:
    """Clips that play in turn, under each of the sensors' names."""

    sensors: tuple[str, ...]
    clips: tuple[Clip, ...]

    @property
    def seconds(self) -> float:
        """How long the clips last together."""
        return sum(clip.seconds for clip in self.clips)


def arrange(
    clips: Sequence[Clip], *, sensor: str | None = None, bearings: int | None = None
) -> list[Track]:
    """Name the sensors, the same way on every run."""
    tracks = (
        _own_tracks(clips)
        if sensor is None
        else [Track((check_name(as_seen(sensor)),), _sort(clips))]
    )
    if bearings is None or bearings == len(tracks):
        return tracks
    if bearings < len(tracks):
        raise BearingwatchError(
            f"--bearings {bearings} would leave out some of the {len(tracks)} sensors found: "
            "name fewer recordings, or play them in turn with --sensor"
        )
    copied = []
    for index, track in enumerate(tracks):
        copies = range(1, len(range(index, bearings, len(tracks))) + 1)
        names = tuple(check_name(f"{track.sensors[0]}-{copy}") for copy in copies)
        copied.append(replace(track, sensors=names))
    return copied


def _own_tracks(clips: Sequence[Clip]) -> list[Track]:
    rows_of_file = Counter(clip.path for clip in clips)
    groups: defaultdict[tuple[str, int | None], list[Clip]] = defaultdict(list)
    for index, clip in enumerate(clips):
        if clip.bearing_id and clip.recorded_ns is not None:
            groups[clip.bearing_id, None].append(clip)
            continue
        # A name such as 2004.02.12.10.32.39 has no extension.
        stem = clip.path.name if clip.path.suffix[1:].isdigit() else clip.path.stem
        shared = clip.channel and rows_of_file[clip.path] > 1
        groups[f"{stem}-ch{clip.channel}" if shared else stem, index].append(clip)
    tracks: dict[str, Track] = {}
    numbers: Counter[str] = Counter()
    for (text, _), group in groups.items():
        name = wanted = _as_name(text)
        while name.casefold() in tracks:
            numbers[wanted] += 1
            name = f"{wanted}.{numbers[wanted] + 1}"
        tracks[name.casefold()] = Track((name,), _sort(group))
    return list(tracks.values())


def _sort(clips: Sequence[Clip]) -> tuple[Clip, ...]:
    if any(clip.recorded_ns is None for clip in clips):
        return tuple(clips)
    return tuple(sorted(clips, key=lambda clip: clip.recorded_ns or 0))


def _as_name(text: str) -> str:
    name = "".join(each if fits_in_name(each) else "_" for each in as_seen(text))
    name = name.encode()[: MAX_NAME_BYTES - _SUFFIX_BYTES].decode(errors="ignore")
    return check_name(name.lstrip("_-. ").rstrip() or "recording")
