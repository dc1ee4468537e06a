"""Writes `health` rows, `page` rows and the heartbeat, on the wall clock."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from bearingwatch.health import HEALTH, HEARTBEAT
from bearingwatch.iso_zones import ZONE_LIMITS_MM_S
from bearingwatch.schema import LIVE, FieldValue, Row
from bearingwatch.store import Store
from monitor.context import Context
from monitor.notify.service import Lookout
from monitor.series.names import ZONE_LIMITS
from monitor.series.outages import Outages
from monitor.series.paging import NO_ALERTS, Alert, alerts_of
from monitor.series.saving import save
from monitor.status import NS, BearingStatus, Key, Level, State

ROUND_S = 15.0


def health_row(status: BearingStatus, time_ns: int) -> Row:
    """Return the row. What is not known is left out."""
    entry = status.entry
    fields: dict[str, FieldValue] = {
        "level": int(status.level),
        "rank": status.rank,
        "fault": status.fault,
        "reason": status.reason,
        "state": status.state.value,
        "state_reason": status.state_reason,
        "heard_from": status.heard_from,
        "zone": status.zone,
        "acknowledged": int(status.acknowledged),
        "shelved": int(status.shelved_until_ns is not None),
        "site": entry.site,
        "machine": entry.machine,
        "position": entry.position,
        **{f"baseline_{name}": level for name, level in status.baseline.items()},
    }
    if entry.iso_class:
        fields.update(zip(ZONE_LIMITS, ZONE_LIMITS_MM_S[entry.iso_class], strict=True))
    if status.age_s is not None:
        fields["age_s"] = float(status.age_s)
    if forecast := status.forecast:
        fields["forecast_h"] = float(forecast.hours)
        fields["forecast_earliest_h"] = float(forecast.earliest_hours)
        fields["forecast_latest_h"] = float(forecast.latest_hours)
    tags = {"sensor": status.key.sensor, "source": status.key.source}
    return Row(measurement=HEALTH, tags=tags, time_ns=time_ns, fields=fields)


class HealthWriter:
    """Every bearing's row once a round, and a changed one again at once.

    A changed row takes its round's time. So when the monitor stops, all series leave a rule's
    window together: Grafana keeps its alerts on no data at all, but closes those that leave early.
    """

    def __init__(self, context: Context, store: Store, outages: Outages, lookout: Lookout) -> None:
        self._fleet, self._settings = context.fleet, context.settings.monitor
        self._store, self._outages, self._lookout = store, outages, lookout
        self._written: dict[Key, object] = {}
        self._to_page: Mapping[str, int] = {}
        self._alerts: dict[Alert, int] = {}
        self._due_s, self._round_ns = 0.0, 0

    def write(self) -> None:
        """Write what is due."""
        if not self._fleet.is_ready:
            return
        now_s, now_ns = time.monotonic(), time.time_ns()
        if is_due := now_s >= self._due_s:
            # Whole seconds: InfluxDB stores a time with every field, and jitter packs badly.
            self._round_ns, self._written = now_ns // NS * NS, {}
        statuses = self._fleet.statuses()
        alerts = self._find_alerts(statuses, now_ns)
        rows, written = [], dict[Key, object]()
        for each in statuses:
            marks = each.heard_from, each.acknowledged, each.shelved_until_ns
            gist = each.level, each.fault, each.state, marks
            if self._written.get(each.key) != gist:
                rows.append(health_row(each, self._round_ns))
                written[each.key] = gist
        rows += [
            alert.row(value, self._round_ns)
            for alert, value in (NO_ALERTS | dict.fromkeys(self._alerts, 0) | alerts).items()
            if is_due or value != self._alerts.get(alert, 0)
        ]
        if rows:
            save(self._store, [*rows, self._heartbeat(statuses)])
        self._written |= written
        self._alerts = alerts
        if is_due:
            self._due_s = now_s + ROUND_S

    def _find_alerts(self, statuses: Sequence[BearingStatus], now_ns: int) -> dict[Alert, int]:
        if self._lookout.outbox.destinations:  # the monitor sends the messages itself
            return {}
        if not self._fleet.trouble:  # or else all seem silent, and the heartbeat pages
            self._to_page = self._outages.to_page(statuses, now_ns)
        lowest = Level[self._settings.notify_level.upper()]
        return alerts_of(statuses, self._lookout.told, self._to_page, lowest)

    def _heartbeat(self, statuses: Sequence[BearingStatus]) -> Row:
        live = [each for each in statuses if each.key.source == LIVE]
        levels, states = Counter(e.level for e in live), Counter(e.state for e in live)
        fields: dict[str, FieldValue] = {
            "judging": int(not self._fleet.trouble),
            "undelivered": self._lookout.outbox.undelivered(),
            "bearings": len(live),
            **{level.name.lower(): levels[level] for level in Level},
            **{state.value: states[state] for state in State},
            "console": self._settings.console_address,
        }
        return Row(measurement=HEARTBEAT, tags={}, time_ns=self._round_ns, fields=fields)
