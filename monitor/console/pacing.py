"""Keeps drawing from taking the time that the decision needs, however many people watch."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

_RESTS_PER_WORK = 8
_REQUEST_S = 0.002  # about what serving a request costs besides
_Result = TypeVar("_Result")


class Pacer:
    """Runs one job at a time, and rests after each: a ninth of a core at most."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._rested_s = 0.0

    async def run(self, job: Callable[[], _Result]) -> _Result:
        """Wait for a turn, and do the job on a thread, so that other pages are still served."""
        async with self._turn:
            await asyncio.sleep(self._rested_s - time.monotonic())
            return await asyncio.to_thread(self._timed, job)

    def _timed(self, job: Callable[[], _Result]) -> _Result:
        began_s = time.thread_time()
        try:
            return job()
        finally:
            work_s = time.thread_time() - began_s + _REQUEST_S
            self._rested_s = time.monotonic() + _RESTS_PER_WORK * work_s
