"""What a replay plays: the recordings behind files, folders and manifests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.manifest import is_manifest, read_manifest
from bearingwatch.recordings import Recording, find_recordings, open_recording
from bearingwatch.units import Unit

_FOLDER_MANIFEST = "manifest.csv"


@dataclass(frozen=True, kw_only=True, slots=True)
class Overrides:
    """What the user says about the recordings. None leaves it to the file or manifest."""

    rate_hz: float | None = None
    channel: str | None = None
    unit: Unit | None = None
    kinematics: Kinematics = field(default_factory=Kinematics)


@dataclass(frozen=True, kw_only=True, slots=True)
class Clip:
    """One recording, or one row of a manifest. It holds no samples and no open file."""

    path: Path
    open: Callable[[], Recording]
    frame_count: int
    frame_s: float
    kinematics: Kinematics
    channel: str = ""
    bearing_id: str = ""
    recorded_ns: int | None = None

    @property
    def seconds(self) -> float:
        """How long its whole frames last."""
        return self.frame_count * self.frame_s


def find_clips(paths: Sequence[Path], overrides: Overrides) -> list[Clip]:
    """Open everything once, so that a bad file is refused before anything is sent."""
    return [clip for path in paths for clip in _clips_of(path, overrides)]


def _clips_of(path: Path, overrides: Overrides) -> Iterator[Clip]:
    if not path.is_dir():
        if is_manifest(path):
            yield from _manifest_clips(path, overrides)
        else:
            yield _file_clip(path, overrides)
    elif (path / _FOLDER_MANIFEST).is_file():
        yield from _manifest_clips(path / _FOLDER_MANIFEST, overrides)
    else:
        yield from (_file_clip(file, overrides) for file in find_recordings(path))


def _file_clip(path: Path, overrides: Overrides) -> Clip:
    opener = partial(
        open_recording,
        path,
        rate_hz=overrides.rate_hz,
        channel=overrides.channel,
        unit=overrides.unit,
    )
    return _clip(path, opener, Kinematics(), overrides)


def _manifest_clips(path: Path, overrides: Overrides) -> Iterator[Clip]:
    if overrides.rate_hz is not None or overrides.channel is not None:
        raise BearingwatchError(f"{path} states each rate and channel: drop --rate and --channel")
    for entry in read_manifest(path):
        if overrides.unit and entry.unit not in (None, Unit.UNKNOWN, overrides.unit):
            raise BearingwatchError(
                f"{path} says that {entry.path} is in {entry.unit}: drop --unit"
            )
        opener = replace(entry, unit=overrides.unit or entry.unit).open
        when = entry.recorded_at
        yield replace(
            _clip(entry.path, opener, entry.kinematics, overrides),
            channel="" if entry.channel is None else str(entry.channel),
            bearing_id=entry.bearing_id,
            recorded_ns=None if when is None else round(when.timestamp() * 1e6) * 1000,
        )


def _clip(
    path: Path, opener: Callable[[], Recording], stated: Kinematics, overrides: Overrides
) -> Clip:
    recording = opener()
    given = overrides.kinematics
    speed = next(
        (each for each in (given, stated) if each.rpm is not None or each.rpm_range),
        None,
    ) or Kinematics(rpm=recording.rpm)
    kinematics = replace(
        stated, rpm=speed.rpm, rpm_range=speed.rpm_range, orders=given.orders or stated.orders
    )
    length = recording.frame_length(kinematics.frame_seconds)
    return Clip(
        path=path,
        open=opener,
        frame_count=recording.sample_count // length,
        frame_s=length / recording.rate_hz,
        kinematics=kinematics,
    )
