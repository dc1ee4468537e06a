"""Mosquitto as a child process."""

import os
import pwd
import signal
import threading
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from bearingwatch.background import on_threads
from bearingwatch.stack.broker_files import write_broker_files
from bearingwatch.stack.child import Child
from bearingwatch.stack.folder import DataFolder
from bearingwatch.stack.logins import passwords_file
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.stack.programs import Programs

_WATCH_INTERVAL_S = 0.2


def prepare_broker(folder: DataFolder, programs: Programs, *, port: int) -> Child:
    """Write the broker's files and return it, not yet started."""
    home = write_broker_files(folder, plain=(LOOPBACK, port), tls=folder.state.tls)
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        # Mosquitto would drop root itself, which cancels the signal that ends it with its parent.
        # It reads its files by relative path, so it needs no way through the private data folder.
        account = _unprivileged_account()
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        for path, mode in [(home, 0o750), *((path, 0o640) for path in home.iterdir())]:
            os.chown(path, 0, account.pw_gid, follow_symlinks=False)
            path.chmod(mode)
    return Child(
        "Mosquitto",
        [programs.mosquitto, "-c", "mosquitto.conf"],
        log=folder.log("mosquitto"),
        ready_text=" running",
        cwd=home,
        **identity,
    )


def following_logins(broker: Child, folder: Path) -> AbstractContextManager[None]:
    """Have the broker read its passwords again whenever `enrol` or `revoke` replaces them."""

    def follow(done: threading.Event) -> None:
        applied = None  # the file may have changed since the broker read it
        while not done.wait(_WATCH_INTERVAL_S):
            with suppress(OSError):
                status = passwords_file(folder).stat()
                version = status.st_ino, status.st_mtime_ns
                if version != applied and broker.signal_if_ready(signal.SIGHUP):
                    applied = version

    return on_threads([("logins", follow)])


def _unprivileged_account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("mosquitto")
    except KeyError:
        return pwd.getpwnam("nobody")
