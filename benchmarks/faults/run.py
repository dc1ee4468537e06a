"""One run: start the plant, harm it on schedule, let it recover, and gather what is left."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bearingwatch.background import repeating
from bearingwatch.settings import MonitorSettings, Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from benchmarks.faults import readings
from benchmarks.faults.agent import DAMAGED
from benchmarks.faults.audit import Findings, Memory
from benchmarks.faults.faults import Fault, draw_faults
from benchmarks.faults.plant import Plant
from benchmarks.faults.webhook import webhook

_PATIENCE_S = 120.0
_FIRST_FRAMES_S = 2.0


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The size of a run. Faults begin within `seconds`, and each lasts up to `longest_s`."""

    seed: int
    faults: int
    seconds: float
    longest_s: float
    agents: int
    sensors_each: int
    scorers: int = 2


def run(plan: Plan, folder: Path) -> Findings:
    """Carry it out in a new folder, which keeps the logs and the ledgers."""
    with ExitStack() as cleanup:
        url, titles = cleanup.enter_context(webhook())
        settings = Settings(monitor=MonitorSettings(notify=url, learning_s=60))
        stack = cleanup.enter_context(LocalStack(folder, settings))
        store = cleanup.enter_context(Store(stack.scorer_settings.influx))
        plant = Plant(
            stack, cleanup, agents=plan.agents, sensors_each=plan.sensors_each, scorers=plan.scorers
        )
        resident_mb: dict[tuple[str, int], list[float]] = defaultdict(list)

        def weigh() -> None:
            for name, child in plant.children.items():
                is_ours = name not in ("broker", "database")
                if is_ours and (pid := child.pid) and (size_mb := readings.resident_mb(pid)):
                    resident_mb[name, pid].append(size_mb)

        with repeating(weigh, name="memory", every_s=1.0):
            spans = _inflict(_schedule(plan, plant))
            # On a short run, the damaged bearing may not have been heard for long enough yet.
            _wait(lambda: any(DAMAGED.sensor in title for title in titles))
            kills = {each.name: len(each.killed) for each in plant.agents()}
            _wait(lambda: readings.shown_gaps(store) == kills)
        for child in plant.children.values():
            if child.pid is None:
                raise child.failure("ended by itself")
        plant.end_capture()
        _wait(lambda: not any(plant.children[each.name].pid for each in plant.agents()))
        for target in plant.targets:
            if target.role == "scorer":  # it may still hold a second copy of a frame
                plant.children[target.name].stop()
        state_dir = stack.monitor_settings.monitor.state_dir
        _wait(lambda: readings.is_monitor_settled(store, state_dir))
        plant.children["monitor"].stop()
        by_length = sorted(resident_mb.items(), key=lambda item: len(item[1]))
        logs = (child.log for child in plant.children.values())
        return Findings(
            spans=spans,
            lives=plant.lives(),
            rows=readings.stored_rows(store),
            judged=readings.judged_rows(state_dir),
            gaps=readings.shown_gaps(store),
            titles=titles,
            memory={name: Memory.of(sizes_mb) for (name, _), sizes_mb in by_length},
            crashes=[str(log) for log in logs if b"Traceback" in log.read_bytes()],
        )


def _schedule(plan: Plan, plant: Plant) -> list[Fault]:
    spared_from_s = {"agent-0": 0.0, "scorer-0": 0.0, "monitor": plan.seconds / 2}
    for target in plant.targets:
        target.spared_from_s = spared_from_s.get(target.name, target.spared_from_s)
    return draw_faults(
        plant.targets,
        seed=plan.seed,
        count=plan.faults,
        seconds=plan.seconds,
        longest_s=plan.longest_s,
    )


def _inflict(faults: Sequence[Fault]) -> list[tuple[str, str, float, float]]:
    called_off, zero_s = threading.Event(), time.monotonic() + _FIRST_FRAMES_S

    def inflict(fault: Fault) -> tuple[str, str, float, float] | None:
        if called_off.wait(zero_s + fault.at_s - time.monotonic()):
            return None
        began_s = time.monotonic()
        fault.target.suffer(fault.action, lambda: called_off.wait(fault.lasts_s))
        return fault.target.role, fault.action, began_s, time.monotonic()

    pending = [fault.target.thread.submit(inflict, fault) for fault in faults]
    try:
        return [span for each in pending if (span := each.result())]
    finally:
        called_off.set()


def _wait(condition: Callable[[], bool]) -> None:
    """Return when it holds, or after a long time: the audit then says what is missing."""
    deadline_s = time.monotonic() + _PATIENCE_S
    while not condition() and time.monotonic() < deadline_s:
        time.sleep(0.2)
