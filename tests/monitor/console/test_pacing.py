import asyncio
import time
from itertools import pairwise

from monitor.console.pacing import Pacer


def test_jobs_take_turns_and_rest_between_them():
    spans = []

    def job():
        began_s, until_s = time.monotonic(), time.thread_time() + 0.01
        while time.thread_time() < until_s:
            pass
        spans.append((began_s, time.monotonic()))

    async def crowd():
        pacer = Pacer()
        await asyncio.gather(*(pacer.run(job) for _ in range(5)))

    asyncio.run(crowd())
    assert min(after[0] - before[1] for before, after in pairwise(spans)) > 0.075
