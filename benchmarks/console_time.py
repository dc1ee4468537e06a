"""Times the console's live parts on a large fleet: `python benchmarks/console_time.py`."""

import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median

import soundfile

from bearingwatch.register import write_register
from bearingwatch.schema import FRAME, LIVE, Row, arrival_row
from bearingwatch.stack.demo_plant import demo_plant
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Store
from bearingwatch.units import Unit
from monitor.console.pages import Pages
from monitor.evidence import Exhibit
from monitor.fleet import Fleet
from monitor.journal import Journal
from monitor.status import NS, Key

BEARINGS, REPEATS = 2000, 15
FIELDS = {"verdict": "normal", "unit": "g", "rms_g": 0.1, "velocity_mm_s": 1.0, "p_normal": 0.97}
FIELDS |= {f"p_{name}": 0.01 for name in ("inner_race", "outer_race", "ball")}
FIELDS |= {f"envelope_{name}_g": 0.002 for name in ("bpfo", "bpfi", "bsf")}


class FreshFrames:
    """Stands in for the evidence, with a new frame each time, so that nothing is cached."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def latest(self, key: Key) -> Exhibit:
        """Return the recording under a new time."""
        facts = {"seconds": 1.0, "rate_hz": 12000, "unit": Unit.G, "rpm": None}
        return Exhibit(key=key, kind="snapshot", start_ns=time.time_ns(), path=self._path, **facts)

    baseline = latest

    def exhibits(self, _: Key) -> list[Exhibit]:
        """Return none."""
        return []


def main(folder: Path) -> None:
    """Give one bearing an hour of rows and the others one each, and draw every part."""
    plant = demo_plant(BEARINGS, None, agent="local")
    signal, _ = next(islice(plant[0].scenario.frames(), 30, None))
    soundfile.write(folder / "frame.wav", signal, 12000, subtype="FLOAT")
    now_ns, first = time.time_ns(), plant[0].entry.sensor
    rows = [
        Row(measurement=FRAME, tags={"sensor": name, "source": LIVE}, time_ns=at, fields=FIELDS)
        for name, at in [(each.entry.sensor, now_ns) for each in plant]
        + [(first, now_ns - ago * NS) for ago in range(1, 3600)]
    ]
    with (
        LocalStack(folder / "stack") as stack,
        Store(stack.monitor_settings.influx) as store,
        closing(Journal(folder / "state")) as journal,
    ):
        write_register(stack.register_path, [each.entry for each in plant])
        store.write([*rows, arrival_row(rows, scorer="a", time_ns=now_ns)])
        fleet = Fleet(stack.monitor_settings, store, journal)
        while not fleet.is_settled:
            fleet.update()
        pages = Pages(fleet, FreshFrames(folder / "frame.wav"), store)
        status = fleet.status(Key(first))
        for name, draw in {
            "fleet": lambda: pages.fleet("fleet_part.html", "", "", 1),
            "fleet, searched": lambda: pages.fleet("fleet_part.html", "fan drive", "", 1),
            "status": lambda: pages.bearing("status_part.html", status),
            "trend of an hour": lambda: pages.trend(status, "1 h"),
            "frame and baseline": lambda: pages.frame(status, ""),
        }.items():
            costs_s = []
            for _ in range(REPEATS):
                began_s, html = time.thread_time(), draw()
                costs_s.append(time.thread_time() - began_s)
            print(f"{name:<20}{1000 * median(costs_s):6.1f} ms of CPU{len(html) / 1000:6.0f} kB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
