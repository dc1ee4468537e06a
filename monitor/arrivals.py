"""Learns from the scorers' `arrival` rows which frames have come, however old they are."""

import logging

from bearingwatch.schema import ARRIVAL, arrived_frames
from bearingwatch.store import Store
from monitor.status import Key

_PAGE = 2000

log = logging.getLogger(__name__)


def newest_arrivals(store: Store) -> dict[str, int]:
    """Return the cursors that are past all there is."""
    found = store.query(f"SELECT last(count) FROM {ARRIVAL} GROUP BY scorer")  # noqa: S608
    return {row["scorer"]: row["time"] for row in found}


def read_arrivals(
    store: Store, cursors: dict[str, int]
) -> tuple[dict[Key, list[int]], dict[str, int]]:
    """Return the times of the frames stored since `cursors`, and the cursors to go on from.

    Each scorer has its own cursor, in its own time, so the hosts' clocks need not agree.
    """
    arrived: dict[Key, list[int]] = {}
    after = {}
    for scorer, newest_ns in newest_arrivals(store).items():
        after[scorer] = cursors.get(scorer, 0)
        if newest_ns <= after[scorer]:
            continue
        for row in store.query(
            f"SELECT frames FROM {ARRIVAL} WHERE scorer = $scorer AND time > {after[scorer]:d} "  # noqa: S608
            f"LIMIT {_PAGE}",
            scorer=scorer,
        ):
            after[scorer] = row["time"]
            try:
                for sensor, source, time_ns in arrived_frames(row["frames"]):
                    arrived.setdefault(Key(sensor, source), []).append(time_ns)
            except (ValueError, TypeError):
                log.warning("the arrival row at %d lists no frames, and is skipped", row["time"])
    return arrived, after
