"""Find the servers' programs, or say what to install."""

import os
import shutil
from dataclasses import dataclass

from bearingwatch.errors import BearingwatchError

# Mosquitto is installed here, off the PATH of a user who is not root.
SYSTEM_FOLDERS = ("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")
_PACKAGES = {"mosquitto": "mosquitto", "influxd": "influxdb"}


@dataclass(frozen=True, kw_only=True, slots=True)
class Programs:
    """The full path of each program."""

    mosquitto: str
    influxd: str


def find_programs() -> Programs:
    """Look on the PATH, then in the system's folders."""
    folders = os.pathsep.join([*os.get_exec_path(), *SYSTEM_FOLDERS])
    found = {name: path for name in _PACKAGES if (path := shutil.which(name, path=folders))}
    if missing := [name for name in _PACKAGES if name not in found]:
        packages = " ".join(dict.fromkeys(_PACKAGES[name] for name in missing))
        raise BearingwatchError(
            f"cannot find {', '.join(missing)}. On Debian or Ubuntu, run: "
            f"sudo apt-get install {packages}\n"
            "Elsewhere, install Mosquitto 2 and InfluxDB 1.x, and put their programs on the PATH."
        )
    return Programs(**found)
