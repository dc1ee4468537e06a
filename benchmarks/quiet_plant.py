"""Counts the warnings raised on simulated sound bearings, each frame scored, at default settings.

Run: python benchmarks/quiet_plant.py [BEARINGS [HOURS_EACH [FIRST_SEED]]]

Each machine starts, stops, changes speed and is knocked. A third have a tachometer, a third only a
speed range, and a third one stated speed, which is wrong while they start and stop.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from multiprocessing import Pool

import numpy as np

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.frame import Frame, SampleFormat
from bearingwatch.kinematics import Kinematics
from bearingwatch.schema import frame_row
from bearingwatch.settings import Settings
from bearingwatch.simulator import SimulatedMachine
from bearingwatch.units import Unit
from monitor.decision.bearing import Bearing
from monitor.decision.reading import Reading
from monitor.status import NS
from scorer.assessor import Assessor

RATE_HZ = 12000
BEARINGS = ("6205", "6203", "ZA-2115", "balls=12,ball=12.7,pitch=72,angle=15")
KNOCK_EVERY_S = 90


def speeds(rng: np.random.Generator, top_rpm: float, *, variable: bool) -> Iterator[float]:
    """Yield the speed at each second: ramps of 5 to 40 s between runs and rests."""
    rpm, choices = 0.0, [1.0, 1.0, 0.85, 0.7] if variable else [1.0]
    while True:
        stops = rpm and rng.random() < (0.3 if variable else 1)
        target = 0.0 if stops else top_rpm * rng.choice(choices)
        yield from np.linspace(rpm, target, rng.integers(5, 41))
        yield from [rpm := target] * int(
            rng.integers(20, 120) if stops else rng.integers(200, 1500)
        )


def knock(rng: np.random.Generator, level: float) -> np.ndarray:
    """Return one to five hammer blows."""
    blows = np.zeros(RATE_HZ)
    blows[rng.integers(RATE_HZ, size=rng.integers(1, 6))] = level * rng.uniform(10, 100)
    time_s = np.arange(240) / RATE_HZ
    ring = np.exp(-time_s / 0.003) * np.sin(2 * np.pi * rng.uniform(500, 4000) * time_s)
    return np.convolve(blows, ring, "same")


def readings(seed: int, seconds: int) -> Iterator[Reading]:
    """Yield one machine's rows."""
    rng, assessor = np.random.default_rng(seed), Assessor()
    orders, top_rpm = parse_bearing(rng.choice(BEARINGS)), rng.uniform(900, 3000)
    machine = SimulatedMachine(
        seed=seed, orders=orders, rpm=top_rpm, rate_hz=RATE_HZ, count=RATE_HZ
    )
    kind, nameplate_rpm = seed % 3, top_rpm * rng.uniform(0.98, 1.02)
    steps = islice(pairwise(speeds(rng, top_rpm, variable=kind != 2)), seconds)
    for second, (rpm, rpm_end) in enumerate(steps):
        signal = machine.run(rpm, rpm_end, 0)
        if rng.random() < 1 / KNOCK_EVERY_S:
            signal += knock(rng, 0.03)
        stated = Kinematics(
            orders=orders,
            rpm=((rpm + rpm_end) / 2, None, nameplate_rpm)[kind],
            rpm_range=(0.68 * top_rpm, 1.02 * top_rpm),
            ignore_orders=machine.known_orders,
        )
        frame = Frame(
            sensor=str(seed),
            boot_id=1,
            sequence=second,
            start_ns=second * NS,
            rate_hz=RATE_HZ,
            samples=signal[None],
            sample_format=SampleFormat.FLOAT32,
            unit=Unit.G,
        )
        found = assessor.assess(frame.samples, rate_hz=RATE_HZ, unit=Unit.G, kinematics=stated)
        row = frame_row(frame, found, agent="", model_id="", register_version="")
        yield Reading.of(row.fields | {"time": row.time_ns})


def watch(seed: int, seconds: int) -> tuple[Counter[str], Counter[str], list[str]]:
    """Return one machine's verdicts, its states, and what was raised."""
    bearing, verdicts, states = Bearing(), Counter(), Counter()
    learning_s = Settings().monitor.learning_s
    for reading in readings(seed, seconds):
        bearing.step(reading, iso_class="", learning_s=learning_s)
        verdicts[reading.verdict] += 1
        states[bearing.state.value] += 1
    raised = [
        f"machine {seed}, {each.time_ns // NS} s: {each.level.name} {each.fault}: {each.reason}"
        for each in bearing.changes
        if each.level
    ]
    return verdicts, states, raised


def main(bearings: float = 40, hours: float = 2.5, first_seed: float = 5000) -> None:
    """Print the totals, and fail if anything was raised."""
    jobs = [(int(first_seed) + number, round(hours * 3600)) for number in range(int(bearings))]
    with Pool() as pool:
        verdicts, states, raised = zip(*pool.starmap(watch, jobs, chunksize=1), strict=True)
    print(f"{bearings * hours:g} bearing-hours on {bearings:g} simulated machines")
    print("Verdicts:", dict(sum(verdicts, Counter()).most_common()))
    print("States:", dict(sum(states, Counter()).most_common()))
    lines = [line for each in raised for line in each]
    print(f"Raised: {len(lines)}", *lines, sep="\n")
    sys.exit(bool(lines))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
