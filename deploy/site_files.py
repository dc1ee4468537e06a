"""Writes a Compose site's data folder. What is under `compose/` is made anew at each run."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from bearingwatch.register import write_register
from bearingwatch.settings import Settings, local_config
from bearingwatch.stack.broker_files import ca_file, write_broker_files
from bearingwatch.stack.certificates import Authority
from bearingwatch.stack.config_files import write_toml, write_variables
from bearingwatch.stack.folder import DataFolder
from bearingwatch.stack.logins import LOCAL_AGENT, MONITOR_USER, SCORER_USER
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.whole_files import write_private
from dashboards.command import write_provisioning
from deploy.choices import Choices
from deploy.influxdb2 import DATABASE

OWN_SETTINGS, ALERTS = "site.toml", "alerts.env"
NOBODY = "nobody@example.invalid"

_SHIPPED = Path(__file__).parent
_LOCAL_TIME = Path("/etc/localtime")
_IMAGE_USER = 10001
_FOLDERS = (
    *("influxdb2", "grafana", "monitor", "compose"),
    *("compose/register", "compose/scorer", "compose/monitor", "compose/grafana"),
)
_STARTERS = {
    OWN_SETTINGS: """\
# Your own settings. After a change, run `bearingwatch deploy` again.

[influx]
# frame_retention_days = 14

[scorer]
# model = "own.bwm"

[monitor]
# notify = "mailtos://user:password@example.com"
""",
    ALERTS: f"""\
# Where Grafana sends alerts. It does not start without an address or a URL.
# Keep the single quotes. After a change, run `bearingwatch deploy` again.
BW_ALERT_TYPE='email'
BW_ALERT_EMAIL='{NOBODY}'
BW_ALERT_URL=''
# GF_SMTP_ENABLED='true'
# GF_SMTP_HOST='mail.example.com:587'
# GF_SMTP_USER=''
# GF_SMTP_PASSWORD=''
# GF_SMTP_FROM_ADDRESS='bearingwatch@example.com'
""",
    "grafana.env": "",  # Compose wants it before InfluxDB has made Grafana's token
}


def write_starters(folder: DataFolder) -> None:
    """Make the folders, and the files that the user edits. What is there stays."""
    for name in _FOLDERS:
        folder.private_folder(name)  # Docker would make a missing one as root
    for name, text in _STARTERS.items():
        if not (folder.path / name).exists():
            write_private(folder.path / name, text)
    if not (folder.path / "plant.csv").exists():
        write_register(folder.path / "plant.csv", [])


def write_compose_files(folder: DataFolder, choices: Choices, own: Settings, image: str) -> None:
    """Write all that needs no token of InfluxDB's."""
    earlier = folder.state.tls.hosts if folder.state.tls else ()  # enrolled agents still use them
    hosts = tuple(dict.fromkeys([*choices.hosts, *earlier, choices.own_address, "mosquitto"]))
    tls = TlsListener(hosts=hosts, port=choices.broker_port)
    write_broker_files(folder, plain=None, tls=tls)
    # In its container the broker listens everywhere; `enrol` needs the address on the host.
    folder.state.tls = tls.model_copy(update={"address": choices.listen})
    folder.save()
    made = folder.path / "compose"
    shutil.copyfile(_SHIPPED / "compose.yaml", folder.path / "compose.yaml")
    for script in _SHIPPED.glob("*.sh"):
        write_private(made / script.name, script.read_text())
    write_provisioning(made / "grafana" / "provisioning", replace_policies=False)
    for service in ("monitor", "grafana"):
        certificate, key = _web_certificate(folder, choices, own)
        write_private(made / service / "server.pem", certificate)
        write_private(made / service / "server.key", key)
    if _LOCAL_TIME.exists():
        shutil.copyfile(_LOCAL_TIME, made / "monitor" / "localtime")
    if own.scorer.model:
        shutil.copyfile(own.scorer.model, made / "scorer" / "model.bwm")
    write_variables(
        folder.path / ".env",
        BW_USER="{}:{}".format(*_owner(folder.path)),
        BW_IMAGE=image,
        BW_SCORERS=choices.scorers,
        BW_LISTEN=choices.published_on,
        BW_BROKER_PORT=choices.broker_port,
        BW_INFLUX_PORT=choices.influx_port,
        BW_CONSOLE_PORT=own.monitor.console_port,
        BW_GRAFANA_PORT=choices.grafana_port,
    )


def write_logins(folder: DataFolder, choices: Choices, own: Settings) -> None:
    """Write each service's settings, with addresses that also work on the host."""
    url = f"http://{LOOPBACK}:{choices.influx_port}"

    def broker(user: str) -> dict[str, object]:
        return {
            "host": choices.own_address,
            "port": choices.broker_port,
            "ca_file": ca_file(Path()),
            "username": user,
            "password": folder.password(f"mosquitto/{user}"),
        }

    def service(user: str) -> dict[str, object]:
        influx = {
            "url": url,
            "database": DATABASE,
            "username": user,
            "password": folder.state.passwords[f"influxdb/{user}"],
            "frame_retention_days": folder.state.frame_retention_days,
            "timeout_s": own.influx.timeout_s,
        }
        return {"register": "plant.csv", "broker": broker(user), "influx": influx}

    agent = {"broker": broker(LOCAL_AGENT), "agent": {"spool_dir": "spool"}}
    scorer = own.scorer.model_dump() | {"model": own.scorer.model and "compose/scorer/model.bwm"}
    monitor = dict(own.monitor) | {
        "state_dir": "monitor",
        "console_password": own.monitor.console_password or folder.password("console"),
        "console_cert_file": "compose/monitor/server.pem",
        "console_key_file": "compose/monitor/server.key",
        "console_url": own.monitor.console_url or choices.url(own.monitor.console_port),
    }
    write_toml(local_config(folder.path, "agent"), agent)
    write_toml(local_config(folder.path, "scorer"), service(SCORER_USER) | {"scorer": scorer})
    write_toml(local_config(folder.path, "monitor"), service(MONITOR_USER) | {"monitor": monitor})
    write_variables(
        folder.path / "grafana.env",
        BW_INFLUX_URL=url,
        BW_INFLUX_DATABASE=DATABASE,
        BW_INFLUX_USERNAME="grafana",
        BW_INFLUX_PASSWORD=folder.state.passwords["influxdb/grafana"],
        GF_SECURITY_ADMIN_PASSWORD=folder.password("grafana/admin"),
        GF_SECURITY_SECRET_KEY=folder.password("grafana/secret-key"),
        GF_SERVER_ROOT_URL=choices.url(choices.grafana_port),
    )


def hand_over(path: Path) -> None:
    """Give what root wrote, or restored, to the user that the containers run as."""
    if os.geteuid() != 0:
        return
    owner = _owner(path)
    for each in (path, *path.rglob("*")):
        with suppress(FileNotFoundError):  # a running service may have removed it
            os.chown(each, *owner, follow_symlinks=False)


def _owner(path: Path) -> tuple[int, int]:
    status = path.stat()
    return (status.st_uid, status.st_gid) if status.st_uid else (_IMAGE_USER, _IMAGE_USER)


def _web_certificate(folder: DataFolder, choices: Choices, own: Settings) -> tuple[str, str]:
    certificate, key = own.monitor.console_cert_file, own.monitor.console_key_file
    if certificate and key:
        return certificate.read_text(), key.read_text()
    return Authority(folder.path / "authority.pem").issue(choices.hosts)
