"""InfluxDB 1.x, with authentication on and usage reporting off."""

from pydantic import SecretStr

from bearingwatch.settings import InfluxSettings
from bearingwatch.stack.child import Child
from bearingwatch.stack.config_files import write_toml, write_variables
from bearingwatch.stack.folder import DataFolder
from bearingwatch.stack.ports import LOOPBACK
from bearingwatch.stack.programs import Programs
from bearingwatch.store import Store


def prepare_database(folder: DataFolder, programs: Programs, *, port: int, rpc_port: int) -> Child:
    """Write the database's configuration and return it, not yet started."""
    home = folder.private_folder("influxdb")
    sections: dict[str, dict[str, object]] = {
        "meta": {"dir": "meta"},
        "data": {"dir": "data", "wal-dir": "wal", "query-log-enabled": False},
        "monitor": {"store-enabled": False},
        "http": {
            "bind-address": f"{LOOPBACK}:{port}",
            "auth-enabled": True,
            "log-enabled": False,
            "pprof-enabled": False,
        },
    }
    write_toml(
        home / "influxdb.conf",
        {
            "reporting-disabled": True,
            "reporting-enabled": False,  # the same switch in Debian's build
            "bind-address": f"{LOOPBACK}:{rpc_port}",
            **sections,
        },
    )
    return Child(
        "InfluxDB",
        [programs.influxd, "run", "-config", "influxdb.conf"],
        log=folder.log("influxdb"),
        ready_text="Listening for signals",
        cwd=home,
        pass_fds=[folder.lock_fd],  # no second server opens the files while this one shuts down
    )


def set_up_database(folder: DataFolder, scorer: InfluxSettings) -> None:
    """Make sure of the administrator, the database, and the logins of scorers and Grafana."""
    admin_password = folder.password("influxdb/admin")
    admin = scorer.model_copy(update={"username": "admin", "password": SecretStr(admin_password)})
    with Store(admin) as store:
        # Creating a user who exists, with the same password, changes nothing.
        store.query(f"CREATE USER admin WITH PASSWORD '{admin_password}' WITH ALL PRIVILEGES")
        store.prepare()
        password = scorer.password.get_secret_value()
        store.query(f"CREATE USER \"{scorer.username}\" WITH PASSWORD '{password}'")
        store.query(f'GRANT ALL ON "{scorer.database}" TO "{scorer.username}"')
        # Anyone who can view a dashboard can send any query under Grafana's login.
        password = folder.password("influxdb/grafana")
        store.query(f"CREATE USER grafana WITH PASSWORD '{password}'")
        store.query(f'GRANT READ ON "{scorer.database}" TO grafana')
    write_variables(
        folder.path / "grafana.env",
        BW_INFLUX_URL=scorer.url,
        BW_INFLUX_DATABASE=scorer.database,
        BW_INFLUX_USERNAME="grafana",
        BW_INFLUX_PASSWORD=password,
    )
