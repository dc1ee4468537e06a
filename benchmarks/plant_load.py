"""What the stack's benchmarks share: a simulated plant, its agent, and a process's usage."""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.register import write_register
from bearingwatch.settings import Settings
from bearingwatch.stack.demo_plant import demo_plant
from bearingwatch.stack.local import LocalStack
from bearingwatch.units import Unit
from edge_agent.delivery import Outcome, run_agent
from edge_agent.schedule import Due, new_boot_id, to_ns

RATE_HZ = 12_000
MACHINES, SIGNALS_EACH = 60, 8  # the demo's speeds repeat after 12 bearings, so these fit them
_G_A_COUNT = 50 / 2**23


class Plant:
    """Registers bearings with stated speeds. Their 24-bit signals repeat; 1 in 20 is damaged."""

    def __init__(self, stack: LocalStack, bearings: int) -> None:
        entries = [each.entry for each in demo_plant(bearings, None, agent="local")]
        write_register(stack.register_path, entries)
        self.sensors = [entry.sensor for entry in entries]
        self._boot_id = new_boot_id()
        self._signals: list[list[NDArray[np.int32]]] = [
            [
                np.round(signal[None] / _G_A_COUNT).astype(np.int32)
                for signal, _ in islice(each.scenario.frames(), 1, 1 + SIGNALS_EACH)
            ]
            for each in demo_plant(MACHINES, 0, agent="local")
        ]

    def frames(self, start_s: float, seconds: int) -> Iterator[Due]:
        """Yield a frame a second for each bearing, spread over the second."""
        for sequence in range(seconds):
            for index, sensor in enumerate(self.sensors):
                began_s = start_s + sequence + index / len(self.sensors)
                frame = Frame(
                    sensor=sensor,
                    boot_id=self._boot_id,
                    sequence=sequence,
                    start_ns=to_ns(began_s),
                    rate_hz=RATE_HZ,
                    samples=self._signals[index % MACHINES][sequence % SIGNALS_EACH],
                    sample_format=SampleFormat.INT24,
                    scale=_G_A_COUNT,
                    unit=Unit.G,
                )
                yield Due(began_s + 1, frame)

    def send(self, settings: Settings, seconds: int) -> Outcome:
        """Be the plant's live agent."""
        return run_agent(settings, lambda start_s: self.frames(start_s, seconds), timeout_s=30)


def processor_s(pid: int) -> float:
    """Return the user and system time of all of a process's threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid: int, kind: str = "VmRSS") -> float:
    """Return a process's resident memory, or with `VmHWM` its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{kind}:\s+(\d+)", status)[0]) * 1024 / 1e6


class Usage:
    """The processor time that some processes take from now on."""

    def __init__(self, pids: dict[str, int]) -> None:
        self._pids, self._began_s = pids, time.monotonic()
        self._before_s = {name: processor_s(pid) for name, pid in pids.items()}

    def shares(self) -> dict[str, float]:
        """Return each one's share of a core."""
        elapsed_s = time.monotonic() - self._began_s
        return {
            name: (processor_s(pid) - self._before_s[name]) / elapsed_s
            for name, pid in self._pids.items()
        }

    def __str__(self) -> str:
        return ", ".join(
            f"{name} {share:.1%} {memory_mb(self._pids[name]):.0f} MB"
            for name, share in self.shares().items()
        )
