"""The monitor with all its parts, while each bearing gets a row a second. Linux only.

    python benchmarks/monitor_load.py [BEARINGS [SECONDS]]

The rows are copies of scored, simulated frames. No frames pass the broker, so the evidence keeper
chooses whom to listen to but hears nothing: `evidence_load.py` times that.
"""

import sys
import tempfile
import time
from pathlib import Path

from plant_load import Plant, Usage
from scored_rows import ScoredRows

from bearingwatch.health import read_health
from bearingwatch.settings import Settings
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from monitor.status import NS
from scorer.worker.batch_writer import Arrivals

WARM_UP_S, BATCH = 25, 100
LEARNING_S = 10  # so that rows are judged against a baseline, which costs more than learning


def main(bearings: int = 2000, seconds: int = 60) -> None:
    """Print the usage, and what shows that the monitor kept up."""
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalStack(Path(folder), Settings(monitor={"learning_s": LEARNING_S})) as stack,
        Store(stack.scorer_settings.influx) as store,
    ):
        scored, arrivals = ScoredRows(stack, Plant(stack, bearings)), Arrivals()
        pids = {"monitor": stack.start_monitor().pid, "InfluxDB": stack.database.pid}
        began_s = time.time()
        for second in range(WARM_UP_S + seconds):
            if second == WARM_UP_S:
                usage, measured_s = Usage(pids), time.time()
            for first in range(0, bearings, BATCH):
                due_s = began_s + second + first / bearings
                time.sleep(max(due_s - time.time(), 0))
                indexes = range(first, min(first + BATCH, bearings))
                rows = [scored.row(index, round((due_s - 1) * NS)) for index in indexes]
                store.write(rows)
                store.write([arrivals.announce(rows)])
        print(f"{bearings * seconds / (time.time() - measured_s):.0f} rows a second: {usage}")
        health = read_health(store)
        oldest = store.query("SELECT max(age_s) FROM health WHERE time > now() - 16s")[0]["max"]
        minutes = store.query("SELECT count(frames) FROM history.frame_1m")
        print(f"{len(health)} bearings judged, none on a row older than {oldest:.1f} s")
        print(f"{sum(each['count'] for each in minutes)} minute rows")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
