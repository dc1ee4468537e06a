"""The broker's files, for `up` and for a container alike. No Mosquitto program is needed."""

from importlib.resources import files
from pathlib import Path

from bearingwatch.stack.folder import DataFolder
from bearingwatch.stack.logins import SERVICE_USERS, locked_logins
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.whole_files import write_private

_CA, _CERTIFICATE, _KEY = "ca.pem", "server.pem", "server.key"


def ca_file(folder: Path) -> Path:
    """Return the certificate that clients of a data folder's broker trust."""
    return folder / "mosquitto" / _CA


def write_broker_files(
    folder: DataFolder, *, plain: tuple[str, int] | None, tls: TlsListener | None
) -> Path:
    """Write `mosquitto/` in a data folder, and return it. Enrolled agents and the authority stay.

    Run `mosquitto -c mosquitto.conf` in that folder, as a user who can read it. `enrol` and
    `revoke` replace `passwords` there: whoever runs the broker must then send it SIGHUP.
    A backup needs `mosquitto/passwords` and `authority.pem`, which holds the authority's key.

    Args:
        folder: The data folder. `folder.password("mosquitto/scorer")` is the scorers' password,
            and likewise for `monitor` and `local`.
        plain: The address and port without TLS: loopback, or a private container network.
        tls: The port for other hosts. It is noted in `stack.json`, where `enrol` finds it.
    """
    home = folder.private_folder("mosquitto")
    shipped = files("broker_config")
    lines = [(shipped / "mosquitto.conf").read_text()]
    contents = {"acl": (shipped / "acl").read_text()}
    if plain:
        address, port = plain
        lines.append(f"listener {port} {address}")
    if tls:
        from bearingwatch.stack.certificates import Authority

        authority = Authority(folder.path / "authority.pem")
        hosts = list(dict.fromkeys([*tls.hosts, tls.own_address]))
        contents[_CA] = authority.certificate_pem
        contents[_CERTIFICATE], contents[_KEY] = authority.issue(hosts)
        lines += [
            f"listener {tls.port} {tls.address}".strip(),
            f"certfile {_CERTIFICATE}",
            f"keyfile {_KEY}",
            "tls_version tlsv1.2",  # the lowest
        ]
    contents["mosquitto.conf"] = "\n".join([*lines, ""])
    with locked_logins(folder.path) as logins:
        for name, text in contents.items():
            write_private(home / name, text, keep_access=True)
        for user in SERVICE_USERS:
            logins.add(user, folder.password(f"mosquitto/{user}"))
        logins.save()
    folder.state.tls = tls
    folder.save()
    return home
