"""A status as a `health` row."""

from bearingwatch.health import HEALTH
from bearingwatch.schema import FieldValue, Row
from monitor.status import BearingStatus


def health_row(status: BearingStatus, now_ns: int) -> Row:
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
    }
    if status.age_s is not None:
        fields["age_s"] = float(status.age_s)
    if forecast := status.forecast:
        fields["forecast_h"] = forecast.hours
        fields["forecast_earliest_h"] = forecast.earliest_hours
        fields["forecast_latest_h"] = forecast.latest_hours
    return Row(measurement=HEALTH, tags=status.key._asdict(), time_ns=now_ns, fields=fields)
