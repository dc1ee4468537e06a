"""Give an agent a login at a site's broker, and take it away."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import SecretStr

from bearingwatch.errors import BearingwatchError
from bearingwatch.mqtt import connect
from bearingwatch.settings import CONFIG_FILE, BrokerSettings
from bearingwatch.stack.broker_files import ca_file
from bearingwatch.stack.config_files import write_toml
from bearingwatch.stack.folder import new_password, read_state
from bearingwatch.stack.logins import SERVICE_USERS, Logins, locked_logins, passwords_file
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.topics import check_name
from bearingwatch.whole_files import write_private

# Each change gives this user a password that is then forgotten. A broker that takes it has
# read the change. No agent can have this name.
_WITNESS = "~witness"
CONFIRM_TIMEOUT_S = 20.0


def enrolled_agents(folder: Path) -> list[str]:
    """Return the names of a data folder's enrolled agents."""
    with _site_logins(folder) as logins:
        return _agents(logins)


def own_files(folder: Path, name: str) -> Path:
    """Return where an agent's files wait to be moved, unless the user names another place."""
    return folder / "enrolled" / check_name(name, "agent")


def enrol_agent(folder: Path, name: str, out: Path, *, replace: bool = False) -> bool:
    """Make a login, and write the agent's files into `out`. Return whether a broker has it now."""
    # It lets no ':' or line break into the password file, and no '/', '+' or '#' into the ACL.
    if check_name(name, "agent").lower() in SERVICE_USERS:
        raise BearingwatchError(f"the name {name!r} is reserved: choose another")
    with _site_logins(folder) as logins:
        if (tls := read_state(folder).tls) is None:
            raise BearingwatchError(
                f"the broker of {folder} takes no agents from other hosts. "
                "Start it with `bearingwatch up --host NAME`, then enrol"
            )
        if name in logins.users and not replace:
            raise BearingwatchError(
                f"{name!r} is already enrolled. --replace makes a new login and ends the old one"
            )
        if out != own_files(folder, name) and out.exists() and any(out.iterdir()):
            raise BearingwatchError(f"{out} is not empty: name another folder with --out")
        password = new_password()
        broker = {"host": tls.hosts[0], "port": tls.port, "ca_file": ca_file(folder).name}
        out.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        out.mkdir(mode=0o700, exist_ok=True)
        write_private(out / ca_file(folder).name, ca_file(folder).read_text())
        write_toml(
            out / CONFIG_FILE,
            {"broker": broker | {"username": name, "password": password}},
            comment="One agent's login. Keep it private.",
        )
        if out == own_files(folder, name):  # so that one `sudo enrol` does not lock the owner out
            _give_to_owner_of(
                folder, out.parent, out, out / CONFIG_FILE, out / ca_file(folder).name
            )
        logins.add(name, password)
        return _apply(folder, logins)


def revoke_agent(folder: Path, name: str) -> bool:
    """Remove a login. Return whether a broker has done so now, and closed its connections."""
    with _site_logins(folder) as logins:
        if name not in _agents(logins):
            raise BearingwatchError(
                f"no agent called {name!r} is enrolled: see `bearingwatch enrol --list`"
            )
        logins.remove(name)
        for file in (CONFIG_FILE, ca_file(folder).name):
            with suppress(OSError):  # made with sudo, say: that must not keep the login alive
                (own_files(folder, name) / file).unlink()
        return _apply(folder, logins)


def _give_to_owner_of(folder: Path, *paths: Path) -> None:
    if os.geteuid() == 0:
        owner = folder.stat()
        for path in paths:
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def _agents(logins: Logins) -> list[str]:
    return [user for user in logins.users if user not in (*SERVICE_USERS, _WITNESS)]


@contextmanager
def _site_logins(folder: Path) -> Iterator[Logins]:
    try:
        if not passwords_file(folder).exists():
            raise BearingwatchError(
                f"{folder} is no site's data folder: name one with --dir, "
                "or make one with `bearingwatch up --host NAME`"
            )
        with locked_logins(folder) as logins:
            yield logins
    except OSError as error:
        raise BearingwatchError(f"{error.filename or folder}: {error.strerror}") from None


def _apply(folder: Path, logins: Logins) -> bool:
    witness = _witness_login(folder)
    logins.add(_WITNESS, witness.password.get_secret_value())
    logins.save()
    try:
        socket.create_connection((witness.host, witness.port), CONFIRM_TIMEOUT_S).close()
    except OSError:
        return False
    deadline = time.monotonic() + CONFIRM_TIMEOUT_S
    with connect(witness) as link:
        while not link.connected:
            if time.monotonic() > deadline:
                raise BearingwatchError(
                    f"the change is saved, but NOT IN FORCE: the broker at {link.address} has "
                    f"not read {passwords_file(folder)} again. Send it SIGHUP, or restart it"
                )
            time.sleep(0.02)
    return True


def _witness_login(folder: Path) -> BrokerSettings:
    state = read_state(folder)
    login = BrokerSettings(username=_WITNESS, password=SecretStr(new_password()))
    if tls := state.tls:
        place = {"host": tls.own_address, "port": tls.port, "ca_file": ca_file(folder)}
    else:
        place = {"host": LOOPBACK, "port": state.ports.get("broker", login.port)}
    return login.model_copy(update=place)
