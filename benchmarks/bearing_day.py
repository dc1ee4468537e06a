"""The bytes of one simulated bearing's day, at a frame a second: on the wire, and on disk.

The day repeats 1,200 scored frames, more than InfluxDB compresses together. Each kind of row is
written in turn, and the growth of the database's compressed (TSM) files is its size.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.register import read_register, write_register
from bearingwatch.schema import LIVE, Row, arrival_row
from bearingwatch.stack.demo_plant import demo_plant
from bearingwatch.stack.local import LocalStack
from bearingwatch.store import Fate, Store, line_of
from bearingwatch.topics import frame_topic
from bearingwatch.units import Unit
from bearingwatch.wire import encode
from edge_agent.schedule import new_boot_id
from monitor.decision.bearing import Bearing
from monitor.decision.reading import Reading
from monitor.describe import describe
from monitor.series.health import ROUND_S, health_row
from monitor.series.summaries import HOUR_NS, MINUTE_NS, Stretch, summarise
from monitor.status import NS, Key
from scorer.assessor import Assessor
from scorer.worker.inbox import Message
from scorer.worker.rows import score_message

DAY_S, DISTINCT, BATCH = 86_400, 1200, 100
PLANT = demo_plant(BATCH, None, agent="local")
SOUND = PLANT[1]
SENSOR = SOUND.entry.sensor


def jitter_ns() -> int:
    """Return how late a live agent might date a frame: a few whole milliseconds."""
    return random.randrange(4) * 10**6  # noqa: S311


def scored_day(stack: LocalStack, start_ns: int) -> list[Row]:
    """Print the sizes of a frame and its ack, and return the day's rows."""
    write_register(stack.register_path, [SOUND.entry])
    assessor, register = Assessor(None), read_register(stack.register_path)
    boot_id, rows = new_boot_id(), []
    for signal, _ in islice(SOUND.scenario.frames(), DISTINCT):
        facts = {"sensor": SENSOR, "boot_id": boot_id, "sequence": 0, "start_ns": start_ns}
        facts |= {"rate_hz": 12_000, "unit": Unit.G, "sample_format": SampleFormat.FLOAT32}
        frame = Frame(samples=signal[None], **facts)
        message = Message(frame_topic("local", SENSOR), encode(frame))
        rows.append(score_message(message, assessor, register)[1])
    for rate_hz in (12_000, 48_000):
        for form in SampleFormat:
            samples = signal.repeat(rate_hz // 12_000)[None].astype(int)
            size = len(encode(replace(frame, samples=samples, rate_hz=rate_hz, sample_format=form)))
            print(
                f"{form.name} at {rate_hz} Hz: {size} B a frame, {size * DAY_S / 1e9:.2f} GB a day"
            )
    ack = Ack(boot_id=boot_id, sequence=DAY_S, status=AckStatus.STORED, time_s=time.time())
    print(f"An ack: {len(ack.encode())} B. A row on its way: {len(line_of(rows[0]))} B")
    return [
        replace(row, time_ns=start_ns + n * NS + jitter_ns(), fields=row.fields | {"sequence": n})
        for n in range(DAY_S)
        for row in [rows[n % DISTINCT]]
    ]


def arrivals_of(day: Sequence[Row]) -> list[Row]:
    """Announce as many frames as the day has, in batches of different sensors."""
    phases_ns = {each.entry.sensor: random.randrange(NS) for each in PLANT}  # noqa: S311
    return [
        arrival_row(
            [
                replace(row, tags=row.tags | {"sensor": sensor}, time_ns=row.time_ns + phase_ns)
                for sensor, phase_ns in phases_ns.items()
            ],
            scorer="a",
            time_ns=row.time_ns + NS,
        )
        for row in day[: DAY_S // BATCH]
    ]


def health_of(day: Sequence[Row]) -> list[Row]:
    """Judge the day, and return a `health` row for each round."""
    bearing, rows = Bearing(), []
    for row in day[:: round(ROUND_S)]:
        reading = Reading.of(row.fields | {"time": row.time_ns})
        bearing.step(reading, iso_class=SOUND.entry.iso_class, learning_s=600)
        now_ns = row.time_ns + NS + random.randrange(NS)  # noqa: S311
        facts = {"events": [], "heard_from": "", "is_behind": False, "now_ns": now_ns}
        status = describe(Key(SENSOR), SOUND.entry, bearing, **facts)
        rows.append(health_row(status, (now_ns // NS + random.randrange(2)) * NS))  # noqa: S311
    return rows


def main(stack: LocalStack) -> None:
    """Print the sizes."""
    home = stack.path / "influxdb"
    stack.database.stop()
    conf = (home / "influxdb.conf").read_text()
    at_once = '[data]\ncache-snapshot-write-cold-duration = "3s"'
    (home / "influxdb.conf").write_text(conf.replace("[data]", at_once))
    stack.database.start()
    start_ns = (time.time_ns() // NS // DAY_S - 1) * DAY_S * NS

    def size(pattern: str) -> int:
        return sum(path.stat().st_size for path in home.rglob(pattern))

    def measure(rows: Sequence[Row], *, for_ever: bool = False) -> None:
        before = size("*.tsm")
        for first in range(0, len(rows), 5000):
            outcomes = store.write(rows[first : first + 5000], for_ever=for_ever)
            if any(each.fate is not Fate.STORED for each in outcomes):
                raise SystemExit("rows were not stored")
        while size("*.wal"):
            time.sleep(1)
        print(f"{rows[0].measurement}: {len(rows)} rows, {(size('*.tsm') - before) / 1e6:.3f} MB")

    with Store(stack.scorer_settings.influx) as store:
        day = scored_day(stack, start_ns)
        for rows in (day, arrivals_of(day), health_of(day)):
            measure(rows)
        for span_ns in (MINUTE_NS, HOUR_NS):
            stretch = Stretch(span_ns, LIVE, start_ns, start_ns + DAY_S * NS - span_ns)
            measure(summarise(store, stretch, [SENSOR]), for_ever=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, LocalStack(Path(folder)) as running:
        main(running)
