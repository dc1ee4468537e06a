"""The whole stack on one machine, with default settings. Linux only.

    python benchmarks/whole_stack.py [BEARINGS [SECONDS [SCORERS]]]

This process is the agent. Its simulated signals are made beforehand.
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from plant_load import Plant, Usage, memory_mb

from bearingwatch.stack.demo_rows import count_rows
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store

REPORTS = 10


def report(store: Store, pids: dict[str, int], seconds: int) -> None:
    """Print each tenth of the run: the longest lag of a frame, and each process's usage."""
    began_s = time.monotonic()
    for number in range(1, REPORTS + 1):
        usage, since_ns = Usage(pids), time.time_ns()
        time.sleep(max(began_s + number * seconds / REPORTS - time.monotonic(), 0))
        found = store.query(f"SELECT max(lag_s) FROM arrival WHERE time > {since_ns:d}")  # noqa: S608
        lag = f"{found[0]['max']:.2f} s" if found else "unknown"
        print(f"{time.monotonic() - began_s:4.0f} s: lag at most {lag}; {usage}", flush=True)


def main(bearings: int = 500, seconds: int = 600, scorers: int = 1) -> None:
    """Run it on a new local stack."""
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder)) as stack,
        Store(stack.scorer_settings.influx) as store,
    ):
        plant = Plant(stack, bearings)
        scoring = {f"scorer {n + 1}": stack.start_scorer().pid for n in range(scorers)}
        pids = scoring | {"monitor": stack.start_monitor().pid, "agent": os.getpid()}
        pids |= {"broker": stack.broker.pid, "InfluxDB": stack.database.pid}
        reporter = threading.Thread(target=report, args=(store, pids, seconds))
        usage, began_s = Usage(pids), time.monotonic()
        reporter.start()
        tally, failure = plant.send(stack.agent_settings, seconds)
        scorers_s = sum(usage.shares()[name] for name in scoring) * (time.monotonic() - began_s)
        print(f"Whole run: {usage}")
        reporter.join()
        print("Peak MB:", {name: round(memory_mb(pid, "VmHWM")) for name, pid in pids.items()})
        print(tally.summary(), f"{count_rows(store, 0)} rows in the database", failure)
        print(f"{tally.stored / scorers_s:.0f} frames a second of a scorer's processor time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
