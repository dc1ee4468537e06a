"""How the agents and the scorers are doing."""

import time
from contextlib import suppress

from paho.mqtt.client import MQTTMessage
from pydantic import ValidationError

from bearingwatch.agent_status import AgentStatus
from bearingwatch.errors import BearingwatchError
from bearingwatch.schema import ARRIVAL, FieldValue, Row
from bearingwatch.store import Store
from bearingwatch.topics import ROOT, parse_topic
from monitor.series.names import AGENT, PIPELINE
from monitor.series.saving import save
from monitor.status import NS

ALL_STATUSES = f"{ROOT}/+/status"
STEP_S = 15

_TOTALS = ("frames_waiting", "frames_rejected", "frames_dropped")


def status_fields(payload: bytes | bytearray) -> dict[str, FieldValue]:
    """Turn a status into the fields of an `agent` row, or raise `ValidationError`."""
    status = AgentStatus.model_validate_json(payload)
    fields = status.model_dump(exclude={"state", "troubles"}, exclude_none=True)
    if status.clock_known is not None:
        fields["clock_known"] = int(status.clock_known)
    if status.troubles is not None:
        fields["troubles"] = "; ".join(f"{name}: {text}" for name, text in status.troubles.items())
    return fields | {"online": int(status.state == "online")}


class PipelineWriter:
    """`hear` and `forget` are called on the broker's thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._agents: dict[str, dict[str, FieldValue]] = {}

    def hear(self, message: MQTTMessage) -> None:
        """Take in an agent's status. One that is not understood is passed over."""
        with suppress(BearingwatchError, ValidationError):
            agent = parse_topic(message.topic).agent
            if not message.payload:  # how a retired agent's retained status is removed
                self._agents.pop(agent, None)
                return
            self._agents[agent] = status_fields(message.payload)

    def forget(self) -> None:
        """Without the broker, nothing is known of the agents."""
        self._agents = {}

    def write(self, *, broker_connected: bool) -> None:
        """Write a row for each agent, and one for the whole."""
        now_ns, agents = time.time_ns(), self._agents.copy()
        whole = {"broker_connected": int(broker_connected), **self._scoring(now_ns)}
        if broker_connected:
            online = sum(int(each["online"]) for each in agents.values())
            whole |= {"agents_online": online, "agents_offline": len(agents) - online}
            whole |= {
                name: sum(int(each.get(name, 0)) for each in agents.values()) for name in _TOTALS
            }
        rows = [
            Row(measurement=AGENT, tags={"agent": agent}, time_ns=now_ns, fields={**fields})
            for agent, fields in agents.items()
        ]
        save(self._store, [*rows, Row(measurement=PIPELINE, tags={}, time_ns=now_ns, fields=whole)])

    def _scoring(self, now_ns: int) -> dict[str, FieldValue]:
        scorers = self._store.query(
            "SELECT sum(count) AS frames, sum(scoring_ms) AS scoring_ms, max(lag_s) AS lag_s "  # noqa: S608
            f"FROM {ARRIVAL} WHERE time > {now_ns - STEP_S * NS:d} AND time <= {now_ns:d} "
            "GROUP BY scorer"
        )
        frames = sum(each["frames"] for each in scorers)
        fields: dict[str, FieldValue] = {"scorers": len(scorers), "frames_per_s": frames / STEP_S}
        if frames:
            fields["scoring_ms"] = sum(each["scoring_ms"] or 0 for each in scorers) / frames
        if lags_s := [each["lag_s"] for each in scorers if each["lag_s"] is not None]:
            fields["lag_s"] = float(max(lags_s))
        return fields
