"""The chunks of a WAV file that libsndfile passes over."""

import os
import struct
from pathlib import Path

FRAME_SPEEDS = b"rpms"  # ours: a float64 for each frame
_HEADER = struct.Struct("<4sI")
_MAX_CHUNKS = 64
_MAX_BYTES = 2**16


def chunk(name: bytes, content: bytes) -> bytes:
    """Return a chunk as it stands in the file."""
    return _HEADER.pack(name, len(content)) + content + bytes(len(content) % 2)


def small_chunks(path: Path) -> dict[bytes, bytes]:
    """Return the small chunks by name; none for a file that is no WAV."""
    found: dict[bytes, bytes] = {}
    with path.open("rb") as file:
        if not file.read(12).startswith(b"RIFF"):
            return found
        for _ in range(_MAX_CHUNKS):
            if len(header := file.read(_HEADER.size)) < _HEADER.size:
                break
            name, size = _HEADER.unpack(header)
            if size <= _MAX_BYTES:
                found[name] = file.read(size + size % 2)[:size]
            else:
                file.seek(size + size % 2, os.SEEK_CUR)
    return found
