"""The real agent on simulated sensors that keep a ledger.

    python -m benchmarks.faults.agent CONFIG LEDGERS SENSOR...

Capture ends when the file LEDGERS/end appears. The agent then runs until all is stored.
"""

import itertools
import logging
import math
import os
import secrets
import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.settings import load_settings
from bearingwatch.simulator import Scenario
from bearingwatch.units import Unit
from benchmarks.faults.ledger import Capture
from edge_agent.clock import now_s
from edge_agent.delivery import run_agent
from edge_agent.schedule import Due

READY = "capturing"
SOUND = Scenario(sensor="sound", rate_hz=4000)
DAMAGED = Scenario(sensor="damaged", fault="inner_race")
_G_PER_COUNT = 16 / 2**15
_LOOP_FRAMES = 16


@cache
def _loop(scenario: Scenario) -> list[np.ndarray]:
    """Return frames to play again and again, so that simulating takes no time from the run."""
    return [
        np.round(samples / _G_PER_COUNT).astype(np.int16).reshape(1, -1)
        for samples, _ in itertools.islice(scenario.frames(), _LOOP_FRAMES)
    ]


def _capture(ledgers: Path, sensors: list[str], start_s: float) -> Iterator[Due | None]:
    boot_id = secrets.randbits(53)
    with (ledgers / str(os.getpid())).open("xb", buffering=0) as ledger:
        print(READY, flush=True)
        for number in itertools.count():
            sequence, index = divmod(number, len(sensors))
            first_s = start_s + number / len(sensors)
            while (wait_s := first_s + 1 - now_s()) > 0:
                time.sleep(min(wait_s, 0.05))
                yield None
            if (ledgers / "end").exists():
                return
            sensor, start_ns = sensors[index], round(first_s * 1e9)
            scenario = DAMAGED if sensor == DAMAGED.sensor else SOUND
            frame = Frame(
                sensor=sensor,
                boot_id=boot_id,
                sequence=sequence,
                start_ns=start_ns,
                rate_hz=scenario.rate_hz,
                samples=_loop(scenario)[sequence % _LOOP_FRAMES],
                sample_format=SampleFormat.INT16,
                scale=_G_PER_COUNT,
                unit=Unit.G,
                rpm=scenario.rpm,
            )
            ledger.write(Capture(sensor, boot_id, sequence, start_ns, time.monotonic()).line())
            yield Due(first_s + 1, frame)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    config, folder, *names = sys.argv[1:]
    source = partial(_capture, Path(folder), names)
    print(run_agent(load_settings(Path(config)), source, timeout_s=math.inf).failure)
