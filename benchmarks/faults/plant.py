"""The processes under test, each joined to the servers by proxies of its own."""

import sys
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlsplit

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import RegisterEntry, write_register
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.config_files import write_toml
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.logins import locked_logins
from bearingwatch.stack.ports import LOOPBACK
from benchmarks.faults.agent import DAMAGED, READY, SOUND
from benchmarks.faults.faults import Target
from benchmarks.faults.ledger import Life, read_ledger
from benchmarks.faults.proxy import Proxy

_ROOT = Path(__file__).parents[2]


class Plant:
    """Starts agents, scorers and the monitor beside a stack. `cleanup` stops them."""

    def __init__(
        self, stack: LocalStack, cleanup: ExitStack, *, agents: int, sensors_each: int, scorers: int
    ) -> None:
        self._stack, self._cleanup = stack, cleanup
        self.targets: list[Target] = []
        self.children: dict[str, Child] = {}
        sensors = {
            f"agent-{agent}": [f"sound-{agent}-{each}" for each in range(sensors_each)]
            for agent in range(agents)
        }
        sensors[f"agent-{agents - 1}"][0] = DAMAGED.sensor
        _register(stack.register_path, sensors)
        self._add("broker", "broker", stack.broker)
        self._add("database", "database", stack.database)
        passwords = self._enrol(list(sensors))
        new = [self._scorer(f"scorer-{number}") for number in range(scorers)]
        new += [self._agent(name, own, passwords[name]) for name, own in sensors.items()]
        starts = [each.thread.submit(self.children[each.name].start) for each in new]
        self._add("monitor", "monitor", stack.start_monitor())
        for start in starts:
            start.result()

    def agents(self) -> list[Target]:
        """Return the targets that are agents."""
        return [each for each in self.targets if each.role == "agent"]

    def end_capture(self) -> None:
        """Have each agent exit once all its frames are stored."""
        for agent in self.agents():
            (self._ledgers(agent.name) / "end").touch()

    def lives(self) -> list[Life]:
        """Read the ledgers."""
        return [
            Life(agent.name, int(path.name) in agent.killed, read_ledger(path))
            for agent in self.agents()
            for path in self._ledgers(agent.name).glob("[0-9]*")
        ]

    def _ledgers(self, agent: str) -> Path:
        return self._stack.path / "ledgers" / agent

    def _add(self, name: str, role: str, subject: Child | Proxy) -> Target:
        self.targets.append(target := Target(name, role, subject))
        self._cleanup.callback(target.thread.shutdown)
        if isinstance(subject, Child):
            self.children[name] = subject
            self._cleanup.callback(subject.stop)
        return target

    def _link(self, name: str, role: str, server_port: int) -> int:
        proxy = self._cleanup.enter_context(closing(Proxy(server_port)))
        self._add(f"{name}: {role}", role, proxy)
        return proxy.port

    def _enrol(self, agents: list[str]) -> dict[str, str]:
        passwords = {agent: token_hex(16) for agent in agents}
        with locked_logins(self._stack.path) as logins:
            for agent, password in passwords.items():
                logins.add(agent, password)
            logins.save()
        self._stack.broker.stop()  # so that it knows them before the first one calls
        self._stack.broker.start()
        return passwords

    def _scorer(self, name: str) -> Target:
        settings = tomllib.loads(self._stack.scorer_config.read_text())
        broker, influx = settings["broker"], settings["influx"]
        broker["port"] = self._link(name, "scorer to broker", broker["port"])
        port = self._link(name, "scorer to database", urlsplit(influx["url"]).port)
        influx["url"] = f"http://{LOOPBACK}:{port}"
        write_toml(config := self._stack.path / f"{name}.toml", settings)
        command = bearingwatch_command("scorer", "--config", config)
        child = Child(name, command, log=self._stack.log(name), ready_text="scoring frames")
        return self._add(name, "scorer", child)

    def _agent(self, name: str, sensors: list[str], password: str) -> Target:
        settings = tomllib.loads(self._stack.agent_config.read_text())
        port = self._link(name, "agent to broker", settings["broker"]["port"])
        settings["broker"] |= {"port": port, "username": name, "password": password}
        write_toml(config := self._stack.path / f"{name}.toml", settings)
        self._ledgers(name).mkdir(parents=True)
        command = [sys.executable, "-m", "benchmarks.faults.agent", config, self._ledgers(name)]
        log = self._stack.log(name)
        child = Child(name, [*command, *sensors], log=log, ready_text=READY, cwd=_ROOT)
        return self._add(name, "agent", child)


def _register(path: Path, sensors: dict[str, list[str]]) -> None:
    kinematics = Kinematics(orders=parse_bearing(SOUND.bearing), rpm=SOUND.rpm)
    entries = [
        RegisterEntry(sensor=sensor, agent=agent, machine=sensor, kinematics=kinematics)
        for agent, own in sensors.items()
        for sensor in own
    ]
    write_register(path, entries)
