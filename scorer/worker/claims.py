"""Keeps two senders from writing one sensor's history. The database is the scorers' memory."""

import zlib
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from bearingwatch.register import Register
from bearingwatch.schema import FRAME, LIVE, Row
from bearingwatch.store import Fate, Outcome, Store, StoreError

HANDOVER_S = 900
_NS = 10**9
_TRUSTED_NS = 60 * _NS  # one look at the database vouches for this much of a run
_ALWAYS_CHECKED = 3  # a run's first frames: two that start together both find nothing at first
_TOUCHING_NS = 10**7
_MAX_TRUSTED = 20_000


class _Claim(NamedTuple):
    agent: str
    boot_id: str
    start_ns: int
    end_ns: int


class Claims:
    """Whoever wrote a sensor's latest row holds it. Replays claim nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._trusted: OrderedDict[tuple[str, str, str, int], None] = OrderedDict()

    def objections(self, rows: Sequence[Row], register: Register | None) -> list[Outcome | None]:
        """Return for each row why it is not to be written; None if it is."""
        batch: dict[str, _Claim] = {}
        try:
            return [self._objection(row, batch, register) for row in rows]
        except StoreError as error:
            return [Outcome(Fate.HELD, str(error))] * len(rows)

    def _objection(
        self, row: Row, batch: dict[str, _Claim], register: Register | None
    ) -> Outcome | None:
        if row.tags["source"] != LIVE:
            return None
        sensor, fields = row.tags["sensor"], row.fields
        claim = _claim(row.time_ns, fields["agent"], fields["boot_id"], fields["seconds"])
        # Sensors that start together should not all be looked up in the same second.
        span = (row.time_ns + zlib.crc32(sensor.encode()) % 60 * _NS) // _TRUSTED_NS
        key = sensor, claim.agent, claim.boot_id, span
        entry = register.get(sensor) if register is not None else None
        is_bound = bool(entry and entry.agent)
        reason = _conflict(claim, batch.get(sensor), is_bound=is_bound)
        if not reason and key not in self._trusted:
            reason = _conflict(claim, self._latest(sensor, claim), is_bound=is_bound)
        if reason:
            return Outcome(Fate.REFUSED, f"{sensor!r} is also sent by {reason}")
        batch[sensor] = claim
        if not 0 <= int(fields["sequence"]) < _ALWAYS_CHECKED:
            self._trusted[key] = None
            if len(self._trusted) > _MAX_TRUSTED:
                self._trusted.popitem(last=False)
        return None

    def _latest(self, sensor: str, claim: _Claim) -> _Claim | None:
        rows = self._store.query(
            f"SELECT agent, boot_id, seconds FROM {FRAME} "  # noqa: S608
            f"WHERE sensor = $sensor AND source = '{LIVE}' "
            f"AND time > {claim.start_ns - HANDOVER_S * _NS:d} AND time < {claim.end_ns:d} "
            "ORDER BY time DESC LIMIT 1",
            sensor=sensor,
        )
        for row in rows:
            return _claim(row["time"], row["agent"], row["boot_id"], row["seconds"] or 0)
        return None


def _claim(start_ns: int, agent: object, boot_id: object, seconds: float | str) -> _Claim:
    length_ns = max(round(float(seconds) * _NS) - _TOUCHING_NS, 1)
    return _Claim(str(agent), str(boot_id), start_ns, start_ns + length_ns)


def _conflict(new: _Claim, held: _Claim | None, *, is_bound: bool) -> str:
    if held is None or not new.start_ns - HANDOVER_S * _NS < held.start_ns < new.end_ns:
        return ""
    if held.agent != new.agent:
        remedy = "rename one of the sensors, or name its agent in the register"
        return "" if is_bound else f"the agent {held.agent!r}: {remedy}"
    if held.boot_id != new.boot_id and held.end_ns > new.start_ns:
        return f"another process that logs in as {new.agent!r}: give each device its own login"
    return ""
