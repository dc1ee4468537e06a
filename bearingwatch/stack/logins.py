"""Mosquitto's password file. It is also the one record of which agents are enrolled."""

import fcntl
import hashlib
import os
import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bearingwatch.errors import BearingwatchError
from bearingwatch.whole_files import write_private

LOCAL_AGENT = "local"
SCORER_USER = "scorer"
MONITOR_USER = "monitor"
SERVICE_USERS = (LOCAL_AGENT, SCORER_USER, MONITOR_USER)

# Mosquitto's own number. Passwords are 192 random bits, so more would only slow the broker.
_ITERATIONS = 101


class Logins:
    """The broker's users. Only hashes of their passwords are kept."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
            self._hashes = dict(line.split(":") for line in lines if line.strip())
        except ValueError:
            raise BearingwatchError(
                f"{path} is damaged: restore it from a backup, "
                "or delete it and enrol every agent again"
            ) from None

    @property
    def users(self) -> list[str]:
        """Every user's name."""
        return sorted(self._hashes)

    def add(self, user: str, password: str) -> None:
        """Add a user, or change the password."""
        salt = secrets.token_bytes(12)
        digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ITERATIONS)
        encoded = b"$".join(map(b64encode, (salt, digest))).decode()
        self._hashes[user] = f"$7${_ITERATIONS}${encoded}"

    def remove(self, user: str) -> None:
        """Remove a user."""
        del self._hashes[user]

    def save(self) -> None:
        """Replace the file. A running broker reads it again on SIGHUP."""
        text = "".join(f"{user}:{hashed}\n" for user, hashed in self._hashes.items())
        write_private(self._path, text, keep_access=True)


def passwords_file(folder: Path) -> Path:
    """Return the password file of a data folder."""
    return folder / "mosquitto" / "passwords"


@contextmanager
def locked_logins(folder: Path) -> Iterator[Logins]:
    """Read a data folder's logins, and keep other writers waiting while the block lasts."""
    path = passwords_file(folder)
    lock = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Logins(path)
    finally:
        os.close(lock)
