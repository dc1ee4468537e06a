import itertools
import random
import struct

import pytest

from benchmarks.fuzz import CHECKS, check_ack, check_frame, check_status, seeds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("kind", CHECKS)
def test_mutated_input_is_refused_or_sound(kind):
    chance, sound = random.Random(0), seeds(kind)
    for _ in range(300):
        data = bytearray(chance.choice(sound))
        data[chance.randrange(min(len(data), 80))] = chance.randrange(256)
        CHECKS[kind](bytes(data))


def test_frames_at_the_edges_of_every_limit_give_finite_rows():
    edges = itertools.product(
        (100, 12e3, 1e6), (1.2e-38, 1e33), (-1, 5e-324, 1797, 12e4), (1, 12000)
    )
    for seed, (rate_hz, scale, rpm, count) in zip(itertools.cycle(seeds("frame")[1::10]), edges):
        data = bytearray(seed)
        struct.pack_into("<dddI", data, 32, rate_hz, scale, rpm, count)
        check_frame(bytes(data))


@pytest.mark.parametrize("value", ["NaN", "1e999", "9" * 400, "-1", '"\\ud800"', "[]", "true"])
def test_odd_values_in_acks_and_statuses_do_no_harm(value):
    for key in ("time_s", "reason", "digest"):
        check_ack(f'{{"boot_id": 1, "sequence": 1, "status": "retry", "{key}": {value}}}'.encode())
    for key in ("clock_error_s", "gaps", "troubles"):
        check_status(f'{{"state": "online", "{key}": {value}}}'.encode())
