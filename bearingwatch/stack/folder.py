"""The stack's data folder: its lock, its secrets and what a restart must find again."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import InfluxSettings
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.whole_files import write_private

_STATE_FILE = "stack.json"


class StackState(BaseModel):
    """What a restart must find again, so that agents can log in and no row expires early."""

    format_version: Literal[1] = 1
    ports: dict[str, int] = {}
    passwords: dict[str, str] = {}
    frame_retention_days: int | None = None
    tls: TlsListener | None = None

    def settle_retention(self, influx: InfluxSettings) -> int:
        """Take the days that the settings name. Falling back to the default would delete rows."""
        if "frame_retention_days" in influx.model_fields_set or not self.frame_retention_days:
            self.frame_retention_days = influx.frame_retention_days
        return self.frame_retention_days


def read_state(folder: Path) -> StackState:
    """Read a data folder's `stack.json`. This needs no lock."""
    path = folder / _STATE_FILE
    try:
        return StackState.model_validate_json(path.read_bytes()) if path.exists() else StackState()
    except ValidationError:
        raise BearingwatchError(
            f"{path} is damaged, or a later release wrote it: "
            "restore it from a backup, or upgrade bearingwatch"
        ) from None


def new_password() -> str:
    """Return 192 random bits, as text that needs no quoting anywhere."""
    return secrets.token_hex(24)


class DataFolder:
    """A data folder that this process has locked."""

    def __init__(self, path: Path, lock_fd: int) -> None:
        self.path = path
        self.lock_fd = lock_fd
        self.state = read_state(path)

    def private_folder(self, name: str) -> Path:
        """Return a folder within, made so that only its owner can enter."""
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def log(self, name: str) -> Path:
        """Return the path of a child's log."""
        return self.private_folder("logs") / f"{name}.log"

    def password(self, account: str) -> str:
        """Return an account's password, made and saved at first use."""
        if account not in self.state.passwords:
            self.state.passwords[account] = new_password()
            self.save()
        return self.state.passwords[account]

    def save(self) -> None:
        """Write `state` to disk."""
        write_private(self.path / _STATE_FILE, self.state.model_dump_json(indent=2))


@contextmanager
def lock_folder(path: Path) -> Iterator[DataFolder]:
    """Make the folder if need be, and keep any other stack out of it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    (path / "lock").touch(mode=0o600)
    with (path / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BearingwatchError(
                f"a stack is already running in {path}: stop it, or name another folder with --dir"
            ) from None
        yield DataFolder(path, lock.fileno())
