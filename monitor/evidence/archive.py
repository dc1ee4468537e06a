"""The recordings on disk. Their names are the only index, so nothing can disagree with them."""

import re
import shutil
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.frame import Frame
from bearingwatch.schema import LIVE, REPLAY
from bearingwatch.topics import check_name
from bearingwatch.whole_files import DRAFT_SUFFIX, write_whole
from monitor.status import Key

NOW = "now"
"""The kind of a frame that is on disk only while someone looks at it."""
LEFT_FREE_BYTES = 2**29  # the event log and the database may share the disk
_LEAST_BYTES = 2**14  # what a file counts as, which also bounds the index in memory
_SPARE_SHARE = 0.02  # made room for at once, because ranking every file is slow
_NAME = re.compile(r"(\d+)-(now|baseline|snapshot|alarm)-(\d+)-(\d+)-(\d+)\.wav")


class Kept(NamedTuple):
    """One file.

    Attributes:
        last_ns: The start of its last frame.
        raised_ns: Since when the bearing had been on warning or alarm; 0 where it was not.
    """

    start_ns: int
    kind: str
    frames: int
    last_ns: int
    raised_ns: int
    size: int


Worth = Callable[[Mapping[Key, Sequence[Kept]]], Iterable[tuple[int, Kept, Key]]]
"""Ranks every file. The lowest go first."""


class NoRoomError(BearingwatchError):
    """All that is kept is worth more than the new recording."""


class Archive:
    """Files within a size limit. Any thread may use it."""

    def __init__(self, folder: Path, max_bytes: int, worth: Worth) -> None:
        self._folder, self._max_bytes, self._worth = folder, max_bytes, worth
        self._lock = threading.Lock()
        self._kept: dict[Key, tuple[Kept, ...]] = {}
        self.size = 0

    def load(self) -> None:
        """Find what earlier runs kept, and clear away what they left unfinished."""
        found: dict[Key, list[Kept]] = {}
        with self._lock, reading(self._folder):
            for source in (LIVE, REPLAY):
                for folder in (self._folder / source).glob("*.*/"):
                    key = Key(folder.name.rpartition(".")[0], source)
                    with suppress(BearingwatchError):
                        if folder == self._folder_of(key):
                            found[key] = _files_in(folder)
            self._kept = {key: tuple(sorted(files)) for key, files in found.items()}
            self.size = sum(each.size for files in found.values() for each in files)

    def of(self, key: Key) -> tuple[Kept, ...]:
        """Return a bearing's files, oldest first."""
        return self._kept.get(key, ())

    def path(self, key: Key, kept: Kept) -> Path:
        """Return where a file is."""
        return self._folder_of(key) / f"{'-'.join(map(str, kept[:-1]))}.wav"

    def add(self, key: Key, kept: Kept, content: bytes) -> None:
        """Write a file, dropping what is worth less if need be."""
        kept = kept._replace(size=max(len(content), _LEAST_BYTES))
        path = self.path(key, kept)
        with self._lock, reading(self._folder):
            if kept in self.of(key):
                return
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(key, kept)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content, durable=kept.kind != NOW)
            self._kept[key] = tuple(sorted((*self.of(key), kept)))
            self.size += kept.size

    def remove(self, key: Key, kept: Kept) -> None:
        """Delete a file, if it is still there."""
        with self._lock, reading(self._folder):
            self._remove(key, kept)

    def _make_room(self, key: Key, new: Kept) -> None:
        on_disk = self.size + shutil.disk_usage(self._folder).free - LEFT_FREE_BYTES
        limit = min(self._max_bytes, on_disk)
        if self.size + new.size <= limit:
            return
        everything = list(self._worth(self._kept | {key: (*self.of(key), new)}))
        worth = next(rank for rank, each, _ in everything if each is new)
        ranked = sorted(
            (rank, each, owner)
            for rank, each, owner in everything
            # One baseline for another would only have to be taken again.
            if rank < worth or (rank == worth and each is not new and new.kind != "baseline")
        )
        if self.size - sum(each.size for _, each, _ in ranked) + new.size > limit:
            cause = "monitor.evidence_max_bytes is reached"
            cause = cause if limit == self._max_bytes else "the disk is nearly full"
            raise NoRoomError(f"no room for more recordings in {self._folder}: {cause}")
        for rank, each, owner in ranked:
            spare = _SPARE_SHARE * limit if rank <= ranked[0][0] else 0
            if self.size + new.size + spare <= limit:
                return
            self._remove(owner, each)

    def _remove(self, key: Key, kept: Kept) -> None:
        if kept in self.of(key):
            self.path(key, kept).unlink(missing_ok=True)
            self._kept[key] = tuple(each for each in self.of(key) if each != kept)
            self.size -= kept.size

    def _folder_of(self, key: Key) -> Path:
        # The checksum keeps `Pump` and `pump` apart where file names ignore case.
        name = f"{check_name(key.sensor)}.{zlib.crc32(key.sensor.encode()):08x}"
        return self._folder / check_name(key.source) / name


def kept_as(kind: str, run: Sequence[Frame], raised_ns: int = 0) -> Kept:
    """Describe a run of frames. `Archive.add` fills in the size."""
    return Kept(run[0].start_ns, kind, len(run), run[-1].start_ns, raised_ns, 0)


def _files_in(folder: Path) -> list[Kept]:
    files = []
    for path in folder.iterdir():
        name = _NAME.fullmatch(path.name)
        if path.suffix == DRAFT_SUFFIX or (name and name[2] == NOW):
            path.unlink()
        elif name:
            size = max(path.stat().st_size, _LEAST_BYTES)
            files.append(
                Kept(int(name[1]), name[2], int(name[3]), int(name[4]), int(name[5]), size)
            )
    return files
