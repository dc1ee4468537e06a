"""The local stack as one object: start it, find its settings, stop it."""

import logging
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, Self

from bearingwatch.errors import BearingwatchError
from bearingwatch.health import is_monitor_running
from bearingwatch.register import write_register
from bearingwatch.settings import Settings, load_settings, local_config
from bearingwatch.stack.broker import following_logins, prepare_broker
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.config_files import write_toml
from bearingwatch.stack.database import prepare_database, set_up_database
from bearingwatch.stack.folder import lock_folder
from bearingwatch.stack.logins import LOCAL_AGENT, MONITOR_USER, SCORER_USER
from bearingwatch.stack.ports import LOOPBACK, check_free, start_on_free_ports
from bearingwatch.stack.programs import find_programs
from bearingwatch.stack.tls_listener import TlsListener
from bearingwatch.store import Store

_FIRST_HEARTBEAT_S = 10.0
_MONITOR_READY = "the console is at"
_SCORER_READY = "scoring frames"  # what a scorer logs once it has subscribed

logger = logging.getLogger(__name__)


class LocalStack:
    """A context manager that runs Mosquitto and InfluxDB, and scorers on request.

    Args:
        path: The data folder. It is made if need be, and reused if it is there.
        settings: The register, model, limits and retention to use. Addresses and logins in it
            are ignored.
        broker_port: The port to try first. By default the last run's, or else any.
        influx_port: The same for InfluxDB.
        tls: Where to take agents from other hosts; None for nowhere. By default as last time.
    """

    broker: Child
    database: Child

    def __init__(
        self,
        path: Path,
        settings: Settings | None = None,
        *,
        broker_port: int | None = None,
        influx_port: int | None = None,
        tls: TlsListener | Literal["as before"] | None = "as before",
    ) -> None:
        self.path = path.absolute()
        self._settings = settings or Settings()
        self._wanted_ports = {"broker": broker_port, "influx": influx_port}
        self._tls = tls
        self.agent_config = local_config(self.path, "agent")
        self.scorer_config = local_config(self.path, "scorer")
        self.monitor_config = local_config(self.path, "monitor")
        self.register_path = (self._settings.register_path or self.path / "plant.csv").absolute()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._programs = find_programs()
        with self._cleanup:  # on failure, stops what has started
            try:
                self._folder = self._cleanup.enter_context(lock_folder(self.path))
                self._start_services()
            except OSError as error:
                raise BearingwatchError(f"cannot run the stack in {self.path}: {error}") from None
            started = self._cleanup.pop_all()
        self._cleanup = started
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def agent_settings(self) -> Settings:
        """What an agent needs to reach this stack."""
        return load_settings(self.agent_config)

    @property
    def scorer_settings(self) -> Settings:
        """What a scorer, or a reader of the database, needs to reach this stack."""
        return load_settings(self.scorer_config)

    @property
    def monitor_settings(self) -> Settings:
        """What the monitor runs with. The console's port is settled by `start_monitor`."""
        return load_settings(self.monitor_config)

    def start_monitor(self) -> Child:
        """Start the monitor, and wait until its console answers."""
        self._make_sure_of_register()
        state, given = self._folder.state, self._settings.monitor
        command = bearingwatch_command("monitor", "--config", self.monitor_config)
        child = Child("The monitor", command, log=self.log("monitor"), ready_text=_MONITOR_READY)

        def start(port: int) -> None:
            state.ports["console"] = port
            self._write_settings()
            self.adopt(child)

        is_named = "console_port" in given.model_fields_set
        wanted = given.console_port if is_named else state.ports.get("console", given.console_port)
        start_on_free_ports(start, [wanted])
        self._folder.save()
        return child

    def wait_for_heartbeat(self) -> None:
        """Give the monitor a moment to write its first rows, without which `status` refuses."""
        deadline_s = time.monotonic() + _FIRST_HEARTBEAT_S
        with Store(self.scorer_settings.influx) as store:
            while not is_monitor_running(store) and time.monotonic() < deadline_s:
                time.sleep(0.1)

    def start_scorer(self) -> Child:
        """Start one more scorer, and wait until it has subscribed."""
        self._make_sure_of_register()
        command = bearingwatch_command("scorer", "--config", self.scorer_config)
        log = self.log("scorer")
        return self.adopt(Child("The scorer", command, log=log, ready_text=_SCORER_READY))

    def log(self, name: str) -> Path:
        """Return where a child of this name logs."""
        return self._folder.log(name)

    def adopt(self, child: Child) -> Child:
        """Start a child. It will be stopped before those that started earlier."""
        self._cleanup.callback(child.stop)
        child.start()
        return child

    def _make_sure_of_register(self) -> None:
        if not self._settings.register_path and not self.register_path.exists():
            write_register(self.register_path, [])

    def _start_services(self) -> None:
        state = self._folder.state
        if (self.path / "influxdb2").exists():
            raise BearingwatchError(
                f"{self.path} belongs to `bearingwatch deploy`: name another folder with --dir"
            )
        for path in (self.agent_config, self.scorer_config, self.monitor_config):
            if path.exists() and not state.passwords:
                raise BearingwatchError(
                    f"{path} would be overwritten, and no stack.json says that a stack wrote it: "
                    "name another folder with --dir"
                )
        state.settle_retention(self._settings.influx)
        if self._tls != "as before":
            state.tls = self._tls
        if state.tls:
            check_free(state.tls)
        wanted = {
            name: port or state.ports.get(name, 0) for name, port in self._wanted_ports.items()
        }
        state.ports["broker"], *_ = start_on_free_ports(self._start_broker, [wanted["broker"]])
        self._cleanup.enter_context(following_logins(self.broker, self.path))
        state.ports["influx"], *_ = start_on_free_ports(self._start_database, [wanted["influx"], 0])
        self._folder.save()
        for name, port in wanted.items():
            if port not in (0, state.ports[name]):
                logger.warning("port %d is taken: using %d instead", port, state.ports[name])
        self._write_settings()
        set_up_database(self._folder, self.scorer_settings.influx)

    def _start_broker(self, port: int) -> None:
        self.broker = self.adopt(prepare_broker(self._folder, self._programs, port=port))

    def _start_database(self, port: int, rpc_port: int) -> None:
        self.database = self.adopt(
            prepare_database(self._folder, self._programs, port=port, rpc_port=rpc_port)
        )

    def _broker_login(self, user: str) -> dict[str, object]:
        return {
            "host": LOOPBACK,
            "port": self._folder.state.ports["broker"],
            "username": user,
            "password": self._folder.password(f"mosquitto/{user}"),
        }

    def _write_settings(self) -> None:
        write_toml(
            self.agent_config,
            {"broker": self._broker_login(LOCAL_AGENT), "agent": {"spool_dir": "spool"}},
        )
        state, given = self._folder.state, self._settings
        influx = given.influx.model_dump() | {
            "url": f"http://{LOOPBACK}:{state.ports['influx']}",
            "ca_file": None,
            "username": SCORER_USER,
            "frame_retention_days": state.frame_retention_days,
            "password": self._folder.password(f"influxdb/{SCORER_USER}"),
        }
        shared = {"register": self.register_path, "influx": influx}
        model = given.scorer.model
        scorer = given.scorer.model_dump() | {"model": model and model.absolute()}
        write_toml(
            self.scorer_config,
            shared | {"broker": self._broker_login(SCORER_USER), "scorer": scorer},
        )
        is_named = "state_dir" in given.monitor.model_fields_set
        monitor = dict(given.monitor) | {
            "state_dir": given.monitor.state_dir.absolute() if is_named else "monitor",
            "console_port": state.ports.get("console", given.monitor.console_port),
        }
        write_toml(
            self.monitor_config,
            shared | {"broker": self._broker_login(MONITOR_USER), "monitor": monitor},
        )
