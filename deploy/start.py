"""Prepares a Compose site and starts it. Each step can be run again."""

from pathlib import Path

from pydantic import SecretStr

from bearingwatch.errors import BearingwatchError
from bearingwatch.files import check_file
from bearingwatch.register import read_register
from bearingwatch.settings import Settings, load_settings
from bearingwatch.stack.folder import DataFolder, lock_folder, new_password
from bearingwatch.stack.ports import LOOPBACK
from deploy import docker, site_files
from deploy.choices import Choices, choose
from deploy.influxdb2 import set_up_influxdb2
from monitor.console.guard import SHORTEST_PASSWORD, check_exposure

# All that a folder may hold before its first run.
_BROUGHT_ALONG = {"lock", "lost+found", "plant.csv", site_files.OWN_SETTINGS, site_files.ALERTS}
_SET_BY_COMPOSE = {"state_dir", "console_host", "metrics_port", "metrics_host"}


def start_site(path: Path, **flags: object) -> Choices:
    """Start the site in a data folder, and return the choices that it runs with."""
    try:
        choices = choose(path, **flags)
        _refuse_another_folder(path)
        docker.check_docker()
        with lock_folder(path.absolute()) as folder:
            path.chmod(0o700)
            site_files.write_starters(folder)
            own = _own_settings(folder.path)
            choices.save(path)
            _start(folder, choices, own)
    except OSError as error:
        raise BearingwatchError(f"cannot prepare the site in {path}: {error}") from None
    return choices


def _start(folder: DataFolder, choices: Choices, own: Settings) -> None:
    retention_days = folder.state.settle_retention(own.influx)
    site_files.write_compose_files(folder, choices, own, choices.image or docker.build_image())
    site_files.hand_over(folder.path)
    docker.compose_up(folder.path, "influxdb")
    url = f"http://{LOOPBACK}:{choices.influx_port}"
    set_up_influxdb2(folder, url, retention_days=retention_days)
    site_files.write_logins(folder, choices, own)
    site_files.hand_over(folder.path)
    # Compose does not notice that a mounted file has changed.
    docker.compose_up(folder.path, "--force-recreate", "--remove-orphans")


def _refuse_another_folder(path: Path) -> None:
    """The folder is made private and handed to the containers' user, so it must be the site's."""
    names = {each.name for each in path.iterdir()} if path.exists() else set()
    if "influxdb" in names:
        raise BearingwatchError(
            f"{path} belongs to `bearingwatch up`, whose database Compose cannot open: "
            "name another folder with --dir"
        )
    if "influxdb2" not in names and (others := names - _BROUGHT_ALONG):
        raise BearingwatchError(
            f"{path} holds other files, such as {min(others)}: name an empty folder with --dir"
        )


def _own_settings(path: Path) -> Settings:
    """Refuse here what would otherwise stop a container that is running well."""
    file = path / site_files.OWN_SETTINGS
    own = load_settings(file, role=None)
    fixed = (own.monitor.model_fields_set | own.scorer.model_fields_set) & _SET_BY_COMPOSE
    fixed |= own.influx.model_fields_set - {"frame_retention_days", "timeout_s"}
    fixed |= own.model_fields_set & {"broker", "agent"}
    if own.register_path:
        fixed.add("register")
    if fixed:
        raise BearingwatchError(f"a Compose site sets `{min(fixed)}` itself: take it out of {file}")
    console = own.monitor
    if 0 < len(console.console_password) < SHORTEST_PASSWORD:
        raise BearingwatchError(
            f"monitor.console_password needs {SHORTEST_PASSWORD} characters or more"
        )
    check_exposure(console.model_copy(update={"console_password": SecretStr(new_password())}))
    for named in filter(
        None, (own.scorer.model, console.console_cert_file, console.console_key_file)
    ):
        check_file(named, max_megabytes=None)
    read_register(path / "plant.csv")
    return own
