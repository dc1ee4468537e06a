"""The demo: the local stack, fed by an agent with a simulated plant."""

import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from rich.console import Console
from rich.live import Live

from bearingwatch.assessment import NORMAL
from bearingwatch.errors import BearingwatchError
from bearingwatch.register import read_register, write_register
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.stack.child import Child, bearingwatch_command
from bearingwatch.stack.demo_plant import SITE, DemoBearing, demo_plant
from bearingwatch.stack.demo_rows import Alarms, Rows, alarms, count_rows, latest_rows
from bearingwatch.stack.demo_view import alarm_words, fleet_view
from bearingwatch.stack.local import LocalStack
from bearingwatch.stack.logins import LOCAL_AGENT
from bearingwatch.stopping import StopRequest
from bearingwatch.store import Store

_REFRESH_S = 0.5
_LEARNING_S = 5.0  # so that there is a baseline before the first fault begins
_LAST_ROWS_S = 2.0  # for the monitor to read them
_READING_SHARE = 0.1  # of the time, so that watching a large plant does not slow its scoring


def run_demo(
    folder: Path, bearings: int, seconds: int | None, *, console: Console, stop: StopRequest
) -> dict[str, Any]:
    """Run until `seconds` have passed or `stop` is set, and return the summary."""
    plant = demo_plant(bearings, seconds, agent=LOCAL_AGENT)
    stack = LocalStack(folder, Settings(monitor=MonitorSettings(learning_s=_LEARNING_S)))
    _refuse_a_real_plant(stack.register_path)
    console.print(
        f"Starting Mosquitto, InfluxDB, a scorer and the monitor in {folder}", style="dim"
    )
    with tempfile.TemporaryFile() as report, stack, Store(stack.scorer_settings.influx) as store:
        since_ns = time.time_ns()
        write_register(stack.register_path, [each.entry for each in plant])
        services = [stack.broker, stack.database, stack.start_scorer(), stack.start_monitor()]
        address = f"Console: {stack.monitor_settings.monitor.console_address}"
        Console(stderr=console.quiet, highlight=False).print(address)
        agent = _start_agent(stack, plant, seconds, report)
        began = time.monotonic()

        def readings() -> Iterator[tuple[float, dict[str, Rows], Alarms]]:
            while agent.pid and not stop.is_set():
                for service in services:
                    if service.pid is None:
                        raise service.failure("ended")
                asked = time.monotonic()
                yield asked - began, latest_rows(store, since_ns), alarms(store)
                stop.wait(max(_REFRESH_S, (time.monotonic() - asked) / _READING_SHARE))

        if console.is_interactive and not console.quiet:
            _show_live(console, plant, readings())
        else:
            _show_changes(console, readings())
        elapsed_s = time.monotonic() - began
        agent.stop(grace_s=60)
        sent = _read_report(agent, report, interrupted=stop.is_set())
        latest, rows_stored = latest_rows(store, since_ns), count_rows(store, since_ns)
        stop.wait(_LAST_ROWS_S)
        raised = alarms(store)

    status = f"{bearings} simulated bearings, after {elapsed_s:.0f} s"
    console.print(fleet_view(plant, latest, raised, status=status, height=max(console.height, 40)))
    return {
        "frames_sent": sent["frames_sent"],
        "rows_stored": rows_stored,
        "latency_p99_s": sent["latency_p99_s"],
        "alarms": [{"sensor": name, "fault": fault} for name, (_, fault) in sorted(raised.items())],
        "injected": [
            {"sensor": scenario.sensor, "fault": scenario.fault}
            for scenario in sorted((each.scenario for each in plant), key=lambda s: s.sensor)
            if scenario.fault != NORMAL and scenario.onset_s < elapsed_s
        ],
    }


def _refuse_a_real_plant(register_path: Path) -> None:
    if register_path.exists() and any(entry.site != SITE for entry in read_register(register_path)):
        raise BearingwatchError(
            f"{register_path} lists sensors of your own, and the demo would replace it and mix "
            "simulated rows into their database: name another folder with --dir"
        )


def _start_agent(
    stack: LocalStack, plant: Sequence[DemoBearing], seconds: int | None, report: IO[bytes]
) -> Child:
    scenarios = stack.path / "simulated-plant.json"
    scenarios.write_text(json.dumps([asdict(each.scenario) for each in plant], indent=1))
    command = bearingwatch_command(
        *("agent", "--config", stack.agent_config, "--simulate-plant", scenarios, "--json"),
        *(("--seconds", str(seconds)) if seconds else ()),
    )
    return stack.adopt(Child("The agent", command, log=stack.log("agent"), stdout=report))


def _read_report(agent: Child, report: IO[bytes], *, interrupted: bool) -> Any:  # noqa: ANN401
    report.seek(0)
    if lines := report.read().splitlines():
        return json.loads(lines[-1])
    if interrupted:
        raise BearingwatchError("the demo was stopped before it had begun")
    raise agent.failure("ended early")


def _show_live(
    console: Console,
    plant: Sequence[DemoBearing],
    readings: Iterator[tuple[float, dict[str, Rows], Alarms]],
) -> None:
    with Live(console=console, auto_refresh=False, transient=True) as live:
        for elapsed_s, latest, raised in readings:
            status = f"{len(plant)} simulated bearings, {elapsed_s:.0f} s. Ctrl-C stops."
            view = fleet_view(plant, latest, raised, status=status, height=console.height)
            live.update(view, refresh=True)


def _show_changes(
    console: Console, readings: Iterator[tuple[float, dict[str, Rows], Alarms]]
) -> None:
    before: Alarms = {}
    for elapsed_s, _, now in readings:
        for sensor in sorted(before.keys() | now.keys()):
            if before.get(sensor) != now.get(sensor):
                news = alarm_words(now[sensor]) if sensor in now else "alarm cleared"
                console.print(f"{elapsed_s:4.0f} s  {sensor}: {news}")
        before = now
