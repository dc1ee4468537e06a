"""Writes a file in one step or not at all, so that no reader and no restart finds half of it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from bearingwatch.files import reading

DRAFT_SUFFIX = ".draft"


@contextmanager
def replacing(path: Path, *, mode: int = 0o666, durable: bool = True) -> Iterator[BinaryIO]:
    """Give a new file that takes the place of `path`, unless the block fails.

    If `durable`, a power cut leaves the old file or the new one. It raises `OSError`.
    """
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}{DRAFT_SUFFIX}")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace a file, or refuse in plain words."""
    with reading(path), replacing(path, durable=durable) as file:
        file.write(content)


def write_private(path: Path, text: str, *, keep_access: bool = False) -> None:
    """Replace a file by one that only its owner can read.

    With `keep_access` it takes the old file's owner, group and their rights, so that a server
    which runs as another user can still read it.
    """
    with replacing(path, mode=0o600) as file:
        if keep_access and path.exists():
            old = path.stat()
            os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), old.st_mode & 0o660)
        file.write(text.encode())
