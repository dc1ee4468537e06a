"""The agent's processor time and memory with one 24-bit channel at 48 kHz. Linux only.

Simulated noise goes through a paced pipe, and a real broker, scorer and database take the frames.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from plant_load import memory_mb, processor_s

from bearingwatch.stack.child import bearingwatch_command
from bearingwatch.stack.local import LocalStack

RATE_HZ, WRITES_A_SECOND = 48_000, 50
WARM_UP_S, MEASURED_S = 5, 40


def feed(agent: "subprocess.Popen[bytes]", began_s: float, first_s: int, seconds: int) -> None:
    """Write samples at the pace of a converter."""
    random = np.random.default_rng(first_s)
    for number in range(first_s * WRITES_A_SECOND, (first_s + seconds) * WRITES_A_SECOND):
        time.sleep(max(began_s + number / WRITES_A_SECOND - time.monotonic(), 0))
        agent.stdin.write(random.bytes(3 * RATE_HZ // WRITES_A_SECOND))


def main() -> None:
    """Print the figures, after the agent's own count of stored frames."""
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder)) as stack:
        stack.start_scorer()
        command = bearingwatch_command(
            *("agent", "--config", stack.agent_config, "--sensor", "noise", "--pipe", "-"),
            *("--format", "s24le", "--rate", str(RATE_HZ), "--counts-per-g", "323619"),
        )
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as agent:  # noqa: S603
            began_s = time.monotonic()
            feed(agent, began_s, 0, WARM_UP_S)
            before_s = processor_s(agent.pid)
            feed(agent, began_s, WARM_UP_S, MEASURED_S)
            share = (processor_s(agent.pid) - before_s) / MEASURED_S
            peak_mb = memory_mb(agent.pid, "VmHWM")
    print(f"{share:.2%} of a core, {peak_mb:.0f} MB at the peak")


if __name__ == "__main__":
    main()
