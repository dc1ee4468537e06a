"""The limits on what is heard, and on what is held in memory."""

import numpy as np
import pytest

from bearingwatch.frame import Frame, SampleFormat
from monitor.evidence.budget import EVERY_SENSOR, Budget
from monitor.evidence.recent import Recent
from monitor.status import Key

BYTES_S = 3_000_000


def listen(count, size, *, every_s=1, seconds=300):
    """Every sensor is wanted. Return the mean bytes a second, and each second's choice."""
    sensors = {f"s{number}": number for number in range(count)}
    budget, total, choices = Budget(BYTES_S), 0, []
    for second in range(seconds):
        choices.append(chosen := budget.choose(sensors, sensors, 0))
        heard = {
            sensor: [size]
            for sensor in (sensors if EVERY_SENSOR in chosen else chosen)
            if (second + sensors[sensor]) % every_s == 0
        }
        budget.spend(heard, sensors, 1.0)
        total += size * len(heard)
    return total / seconds, choices


@pytest.mark.parametrize(("count", "size"), [(2000, 48_000), (20, 800_000), (1, 16_000_000)])
def test_the_budget_is_used_and_not_exceeded(count, size):
    bytes_s, _ = listen(count, size, seconds=1500)
    assert 0.8 * BYTES_S < bytes_s < 1.15 * BYTES_S  # the first savings are 12% of that time


def test_the_first_wanted_are_heard_without_a_break():
    _, choices = listen(2000, 48_000, seconds=60)
    assert all("s0" in chosen for chosen in choices)


def test_a_small_plant_is_heard_whole():
    assert all(chosen == {EVERY_SENSOR} for chosen in listen(20, 100_000)[1])


def test_a_large_plant_of_sensors_that_seldom_send_comes_to_be_heard_whole():
    assert listen(1000, 100_000, every_s=600)[1][-1] == {EVERY_SENSOR}


def test_memory_is_bounded_at_the_cost_of_whoever_sends_most():
    recent = Recent(100_000)
    for sensor, start_ns in [("seldom", 0), *(("often", each) for each in range(99, -1, -1))] * 2:
        frame = Frame(
            sensor=sensor,
            boot_id=1,
            sequence=start_ns,
            start_ns=start_ns,
            rate_hz=1000,
            samples=np.zeros((1, 4000), np.int16),
            sample_format=SampleFormat.INT16,
        )
        recent.add(frame)
        assert recent.size <= 100_000
    assert [each.start_ns for each in recent.of(Key("often"))] == list(range(90, 100))
    assert len(recent.of(Key("seldom"))) == 1
