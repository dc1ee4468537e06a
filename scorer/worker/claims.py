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
    vouches: bool = False  # for the frames that follow it, once it has been checked


_Asked = tuple[str, _Claim]


class Claims:
    """Whoever wrote a sensor's latest row holds it. Replays claim nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._trusted: OrderedDict[tuple[str, str, str, int], None] = OrderedDict()

    def objections(self, rows: Sequence[Row], register: Register | None) -> list[Outcome | None]:
        """Return for each row why it is not to be written; None if it is."""
        batch: dict[str, _Claim] = {}
        sensors = [row.tags["sensor"] for row in rows]
        claims = [_claim_of(row) if row.tags["source"] == LIVE else None for row in rows]
        live = [(sensor, claim) for sensor, claim in zip(sensors, claims, strict=True) if claim]
        try:
            held = self._holders([each for each in live if _key(*each) not in self._trusted])
        except StoreError as error:
            return [Outcome(Fate.HELD, str(error))] * len(rows)
        return [
            self._objection(sensor, claim, batch, held, register) if claim else None
            for sensor, claim in zip(sensors, claims, strict=True)
        ]

    def _objection(
        self,
        sensor: str,
        claim: _Claim,
        batch: dict[str, _Claim],
        held: dict[_Asked, _Claim | None],
        register: Register | None,
    ) -> Outcome | None:
        entry = register.get(sensor) if register is not None else None
        for other in (batch.get(sensor), held.get((sensor, claim))):
            if reason := _conflict(claim, other, is_bound=bool(entry and entry.agent)):
                return Outcome(Fate.REFUSED, f"{sensor!r} is also sent by {reason}")
        batch[sensor] = claim
        if claim.vouches:
            self._trusted[_key(sensor, claim)] = None
            if len(self._trusted) > _MAX_TRUSTED:
                self._trusted.popitem(last=False)
        return None

    def _holders(self, asked: list[_Asked]) -> dict[_Asked, _Claim | None]:
        """Return whose row comes last before the end of each frame. One query answers most."""
        held: dict[_Asked, _Claim | None] = {}
        answered = set()
        latest = self._latest(asked) if asked else {}
        for sensor, claim in asked:
            # A sensor's backlog would otherwise cost a query for each frame.
            if (key := _key(sensor, claim)) in answered:
                continue
            found = latest.get(sensor)
            if found and found.start_ns >= claim.end_ns:
                found = self._latest([(sensor, claim)]).get(sensor)
            held[sensor, claim] = found
            if claim.vouches and not _conflict(claim, found, is_bound=False):
                answered.add(key)
        return held

    def _latest(self, asked: list[_Asked]) -> dict[str, _Claim]:
        names = {f"s{number}": sensor for number, sensor in enumerate(dict(asked))}
        since_ns = min(claim.start_ns for _, claim in asked) - HANDOVER_S * _NS
        until_ns = max(claim.end_ns for _, claim in asked)
        rows = self._store.query(
            f"SELECT agent, boot_id, seconds FROM {FRAME} "  # noqa: S608
            f"WHERE ({' OR '.join(f'sensor = ${name}' for name in names)}) AND source = '{LIVE}' "
            f"AND time > {since_ns:d} AND time < {until_ns:d} "
            "GROUP BY sensor ORDER BY time DESC LIMIT 1",
            **names,
        )
        return {
            row["sensor"]: _claim(row["time"], row["agent"], row["boot_id"], row["seconds"] or 0)
            for row in rows
        }


def _key(sensor: str, claim: _Claim) -> tuple[str, str, str, int]:
    # Sensors that start together should not all be looked up in the same second.
    span = (claim.start_ns + zlib.crc32(sensor.encode()) % 60 * _NS) // _TRUSTED_NS
    return sensor, claim.agent, claim.boot_id, span


def _claim_of(row: Row) -> _Claim:
    claim = _claim(row.time_ns, row.fields["agent"], row.fields["boot_id"], row.fields["seconds"])
    return claim._replace(vouches=not 0 <= int(row.fields["sequence"]) < _ALWAYS_CHECKED)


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
