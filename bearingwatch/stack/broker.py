"""Mosquitto, set up from `broker_config/`."""

import os
import pwd
import subprocess
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from bearingwatch.errors import BearingwatchError
from bearingwatch.stack.child import Child
from bearingwatch.stack.folder import DataFolder, write_private
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.stack.programs import Programs


def prepare_broker(
    folder: DataFolder, programs: Programs, *, port: int, passwords: Mapping[str, str]
) -> Child:
    """Write the broker's files and return it, not yet started. `passwords` is by user name."""
    home = folder.private_folder("mosquitto")
    shipped = files("broker_config")
    contents = {
        "mosquitto.conf": f"{(shipped / 'mosquitto.conf').read_text()}\n"
        f"listener {port} {LOOPBACK}\n",
        "acl": (shipped / "acl").read_text(),
        "passwords": "".join(f"{user}:{password}\n" for user, password in passwords.items()),
    }
    for name, text in contents.items():
        write_private(home / name, text)
    # Hashed in place, because a password given as an argument shows in the process list.
    hashing = subprocess.run(  # noqa: S603
        [programs.mosquitto_passwd, "-U", home / "passwords"], capture_output=True, check=False
    )
    if hashing.returncode:
        raise BearingwatchError(f"mosquitto_passwd failed: {hashing.stderr.decode().strip()}")

    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        # Mosquitto would drop root itself, which cancels the signal that ends it with its parent.
        # It reads its files by relative path, so it needs no way through the private data folder.
        account = _unprivileged_account()
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        for path, mode in [(home, 0o750), *((home / name, 0o640) for name in contents)]:
            os.chown(path, 0, account.pw_gid)
            path.chmod(mode)
    return Child(
        "Mosquitto",
        [programs.mosquitto, "-c", "mosquitto.conf"],
        log=folder.log("mosquitto"),
        ready_text=" running",
        cwd=home,
        **identity,
    )


def _unprivileged_account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("mosquitto")
    except KeyError:
        return pwd.getpwnam("nobody")
