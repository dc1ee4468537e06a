"""Paths as people write them in files, on Windows and macOS too."""

import os
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from bearingwatch.errors import BearingwatchError
from bearingwatch.typed_text import folded


def parse_path(text: str) -> Path:
    """Read a path with either kind of slash. Refuse a drive where there are none."""
    if os.name == "nt" or text.startswith("/"):
        return Path(text)
    if (path := PureWindowsPath(text)).drive and path.root:
        raise BearingwatchError(
            f"{text} is a path on a Windows computer: write it from this file's folder"
        )
    return Path(text.replace("\\", "/"))


class FileFinder:
    """Finds files as Windows and macOS do, whatever the letter case and the form of accents."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, text: str) -> Path:
        """Return the file that a path from the folder means. An exact match wins."""
        written = parse_path(text)
        try:
            if not (path := self._folder / written).exists():
                path = self._folder
                for name in written.parts:
                    path = self._child(path, name)
            if path.is_dir():
                raise BearingwatchError(f"{path} is a folder: give each file a row")
        except OSError as error:
            cause = "" if isinstance(error, FileNotFoundError) else f" ({error.strerror})"
            raise BearingwatchError(f"{self._folder / written} cannot be found{cause}") from error
        return path

    def _child(self, folder: Path, name: str) -> Path:
        if (folder / name).exists():
            return folder / name
        if folder not in self._listings:
            listing = self._listings[folder] = defaultdict(list)
            for path in sorted(folder.iterdir()):
                listing[folded(path.name)].append(path)
        match self._listings[folder][folded(name)]:
            case [path] if path.exists():
                return path
            case [one, other, *_]:
                raise BearingwatchError(f"{name!r} may be {one} or {other}: write it exactly")
        raise FileNotFoundError
