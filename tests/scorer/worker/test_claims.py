"""A batch's claims are looked up together, and must come out as they would one by one."""

import random
import time

from bearingwatch.schema import FRAME, LIVE, Row
from scorer.worker.claims import Claims


def row(sensor, start_s, *, agent="a", boot_id="1", sequence=0):
    fields = {"agent": agent, "boot_id": boot_id, "seconds": 1.0, "sequence": sequence}
    tags = {"sensor": sensor, "source": LIVE}
    return Row(measurement=FRAME, tags=tags, time_ns=start_s * 10**9, fields=fields)


def test_a_batch_is_refused_where_its_frames_alone_would_be(store):
    chance, now_s, batch = random.Random(0), round(time.time()), []
    for sensor in map(str, range(60)):
        began_s = now_s - chance.choice([100, 5000])
        rival = chance.choice([{"agent": "b"}, {"boot_id": "2"}])
        ages_s = chance.sample([-2000, -50, 0, 1, 2, 3, 50], 2)
        store.write([row(sensor, began_s + each, **rival) for each in ages_s])
        batch += [row(sensor, began_s + number, sequence=number) for number in range(5)]
    alone = Claims(store)
    expected = [alone.objections([each], None)[0] for each in batch]
    assert 0 < sum(map(bool, expected)) < len(batch)
    assert Claims(store).objections(batch, None) == expected
