import random
from itertools import pairwise

import numpy as np
import pytest

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.frame import Frame, SampleFormat
from edge_agent.clock import now_s as clock_s
from edge_agent.logbook import Logbook, Run
from edge_agent.outbox import Answer
from edge_agent.plant_time import PlantTime
from edge_agent.spool import open_spool
from edge_agent.timekeeper import Timekeeper

DAY_S = 86_400


def test_a_right_clock_is_believed_at_once_and_left_exact():
    time = PlantTime()
    for now_s in range(100):
        time.hear(now_s - 0.05, now_s)
        assert (time.is_known, time.offset_s(now_s)) == (True, 0)


@pytest.mark.parametrize(("heard_s", "offset_s"), [(0.9, 0.9), (-0.9, 0)])
def test_a_first_ack_sets_a_slow_clock_but_a_late_one_sets_none_back(heard_s, offset_s):
    time = PlantTime()
    time.hear(heard_s, 0)
    assert time.offset_s(0) == offset_s


@pytest.mark.parametrize("drift", [-2e-4, 2e-4])
@pytest.mark.parametrize("every_s", [60, 600])
def test_stamps_follow_a_drifting_crystal_for_months_without_a_step(drift, every_s):
    time, chance, stamps_s = PlantTime(), random.Random(0), []
    for now_s in range(0, 60 * DAY_S, every_s):
        true_s = now_s * (1 + drift)
        assert not time.hear(true_s - chance.uniform(0, 0.2), now_s)
        stamps_s.append(now_s + time.offset_s(now_s))
        assert abs(stamps_s[-1] - true_s) < 0.6
    assert all(abs(b - a - every_s) < 0.0011 * every_s for a, b in pairwise(stamps_s))


def test_held_up_acks_and_one_wrong_scorer_move_nothing():
    time = PlantTime()
    for now_s in range(1000):
        time.hear(now_s + (0, 3600, -30)[now_s % 3], now_s)
    assert time.offset_s(1000) == 0


def test_scorers_that_disagree_hold_no_frame_for_ever():
    time = PlantTime()
    for now_s in range(3):
        time.hear(now_s + (500, 900)[now_s % 2], now_s)
    assert (time.is_known, time.offset_s(3)) == (True, 500)


@pytest.mark.parametrize(("stepped_s", "when_s"), [(0, 61), (-3600, 3)])
def test_a_step_of_the_scorers_is_followed_once_proven(stepped_s, when_s):
    time = PlantTime()
    time.hear(0, 0)
    assert [s for s in range(1, 99) if time.hear(s - 3600, s, stepped_s=stepped_s)] == [when_s]


def run(boot, started_s, **more):
    return Run(machine_boot=boot, started_s=started_s, **{"epoch_offset_s": 0, **more})


@pytest.mark.parametrize(
    ("earlier", "offset_s", "dated"),
    [
        pytest.param(run("now", 100, epoch_offset_s=-40), 7000, (7040, False), id="same boot"),
        pytest.param(
            run("old", 100, stepped_s=50, is_synchronised=True), 7000, (50, False), id="ntp"
        ),
        pytest.param(run("old", 100), 0, (0, True), id="battery"),
        pytest.param(run("old", 100), 7000, (7800, True), id="never set"),
        pytest.param(
            run("old", 100, stepped_s=9000, is_synchronised=True), 0, (800, True), id="ahead"
        ),
        pytest.param(run("old", 100, offset_s=3), 7000, (3, False), id="dated before"),
    ],
)
def test_an_earlier_run_is_dated_by_the_best_that_is_known(earlier, offset_s, dated):
    earlier.boot_ids = {1}
    Logbook(runs=[earlier, run("now", 1000)]).date_runs(offset_s, {1: 200})
    assert (earlier.offset_s, earlier.is_guess) == dated


def test_boots_that_all_began_at_one_stale_time_are_laid_end_to_end():
    runs = [run("a", 0, boot_ids={1}), run("b", 0, boot_ids={2}), run("c", 0)]
    Logbook(runs=runs).date_runs(5000, {1: 100, 2: 30})
    assert [each.offset_s for each in runs] == [4870, 4970, 5000]


def test_a_live_frame_is_dated_in_whole_milliseconds(tmp_path):
    frame = Frame(
        sensor="pump",
        boot_id=1,
        sequence=0,
        start_ns=1_800_000_000_123_456_789,
        rate_hz=1000,
        samples=np.zeros((1, 1000)),
        sample_format=SampleFormat.FLOAT32,
    )
    with open_spool(tmp_path / "spool.sqlite", 2**20) as spool:
        timekeeper = Timekeeper(spool)
        ack = Ack(boot_id=1, sequence=0, status=AckStatus.RETRY, time_s=clock_s())
        timekeeper.hear([Answer("pump", ack, ack.time_s)])
        assert timekeeper.stamp(frame).start_ns == 1_800_000_000_123_000_000
