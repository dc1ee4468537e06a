"""The recordings behind the files, folders and manifests that a user names."""

import logging
from dataclasses import replace
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.manifest import ManifestEntry, is_manifest, read_manifest
from bearingwatch.recordings import find_recordings
from bearingwatch.units import Unit

_FOLDER_MANIFEST = "manifest.csv"

logger = logging.getLogger(__name__)


def entries_of(given: ManifestEntry) -> list[ManifestEntry]:
    """Expand a path and its options. A folder that has a manifest stands for that manifest."""
    path = given.path
    if not path.is_dir():
        return _listed(path, given) if is_manifest(path) else [given]
    if not (manifest := path / _FOLDER_MANIFEST).is_file():
        return [replace(given, path=file) for file in find_recordings(path)]
    entries = _listed(manifest, given)
    _warn_of_unlisted(manifest, entries)
    return entries


def _listed(manifest: Path, given: ManifestEntry) -> list[ManifestEntry]:
    if given.rate_hz is not None or given.channel is not None:
        raise BearingwatchError(
            f"{manifest} states each rate and channel: drop --rate and --channel"
        )
    return [_overridden(entry, given) for entry in read_manifest(manifest)]


def _overridden(entry: ManifestEntry, given: ManifestEntry) -> ManifestEntry:
    if given.unit and entry.unit not in (None, Unit.UNKNOWN, given.unit):
        raise BearingwatchError(f"by its manifest, {entry.path} is in {entry.unit}: drop --unit")
    kinematics = given.kinematics.filled_from(entry.kinematics)
    return replace(entry, unit=given.unit or entry.unit, kinematics=kinematics)


def _warn_of_unlisted(manifest: Path, entries: list[ManifestEntry]) -> None:
    try:
        present = find_recordings(manifest.parent)
    except BearingwatchError:  # the listed files lie elsewhere
        return
    listed = {entry.path.resolve() for entry in entries}
    if unlisted := [path for path in present if path.resolve() not in listed]:
        logger.warning(
            "%s does not list %d of the folder's recordings, such as %s; they are left out",
            manifest,
            len(unlisted),
            unlisted[0],
        )
