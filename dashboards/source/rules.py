"""The alert rules, each a threshold on one field. The monitor has done the deciding.

The SDK's rule type follows Grafana's HTTP API, whose keys differ from a provisioning file's.
"""

# ruff: noqa: S608

from typing import Literal

from grafana_foundation_sdk.builders import expr

from bearingwatch.health import HEARTBEAT, STALE_S
from dashboards.source import runbook
from dashboards.source.panels import uid_of
from dashboards.source.queries import DATA_SOURCE, Query
from monitor.series.names import PAGE, Page
from monitor.status import Level

EVERY = "20s"
# Without the monitor or the database, alerts stand and only the heartbeat's rule pages.
_KEEP = {"noDataState": "KeepLast", "execErrState": "KeepLast"}
_IS_ALARM = f"ge $values.B.Value {Level.ALARM:.1f}"
# A new label makes a new alert, which is how a rise from warning to alarm pages again.
# In a label, provisioning reads a single $ as a variable of the environment.
_BY_LEVEL = f"{{{{ if {_IS_ALARM} }}}}critical{{{{ else }}}}warning{{{{ end }}}}".replace("$", "$$")
_LEVEL = f"{{{{ if {_IS_ALARM} }}}}Alarm{{{{ else }}}}Warning{{{{ end }}}}"
_HOW_MANY = (
    "{{ if gt $values.B.Value 1.0 }}"
    '{{ printf "%.0f" $values.B.Value }} sensors of one site are silent, among them '
    "{{ else }}Silent or bad sensor: {{ end }}{{ $labels.place }}"
)
_FAULT = _LEVEL + ": {{ $labels.fault }} at {{ $labels.place }}"
_BEARING_PAGE = (
    f"{{{{ externalURL }}}}d/{uid_of('bearing')}?var-sensor={{{{ urlquery $labels.sensor }}}}"
)


def alert_rules() -> list[dict[str, object]]:
    """Return them as a provisioning file has them."""
    faults = {
        Page.INNER_RACE: runbook.INNER,
        Page.OTHER_FAULT: runbook.OTHER,
        Page.ISO_ZONE: runbook.ISO,
    }
    return [
        *(
            # Waiting one interval makes an alarm fire just as its warning is closed.
            _on_page(entry, page, _BY_LEVEL, EVERY, _FAULT)
            for page, entry in faults.items()
        ),
        _on_page(runbook.SENSOR, Page.SENSOR, "warning", "2m", _HOW_MANY),
        _rule(runbook.HEARTBEAT, "critical", {"summary": runbook.HEARTBEAT.title})
        | _condition(f"SELECT last(judging) FROM {HEARTBEAT} WHERE $timeFilter", "lt")
        | {"for": "1m", "noDataState": "Alerting", "execErrState": "Alerting"},
        _rule(runbook.DELIVERY, "critical", {"summary": runbook.DELIVERY.title})
        | _condition(f"SELECT last(undelivered) FROM {HEARTBEAT} WHERE $timeFilter", "gt")
        | {"for": "5m"}
        | _KEEP,
    ]


def _on_page(
    entry: runbook.Entry, page: Page, severity: str, pending: str, summary: str
) -> dict[str, object]:
    query = (
        f"SELECT last(value) FROM {PAGE} WHERE rule = '{page}' AND $timeFilter "
        "GROUP BY sensor, place, fault"
    )
    return (
        _rule(entry, severity, {"summary": summary, "bearing_url": _BEARING_PAGE})
        | _condition(query, "gt")
        | {"for": pending}
        | _KEEP
    )


def _rule(entry: runbook.Entry, severity: str, annotations: dict[str, str]) -> dict[str, object]:
    panel = runbook.ENTRIES.index(entry) + 1
    link = f"{{{{ externalURL }}}}d/{uid_of('runbook')}?viewPanel={panel}"
    return {
        "uid": uid_of(entry.name),
        "title": entry.title,
        "labels": {"service": "bearingwatch", "severity": severity},
        "annotations": annotations | {"description": entry.meaning, "runbook_url": link},
    }


def _condition(query: str, test: Literal["gt", "lt"]) -> dict[str, object]:
    evaluator = expr.ExprTypeThresholdConditionsEvaluator().type(test).params([0.5])
    threshold = expr.TypeThreshold().ref_id("C").expression("B")
    threshold.conditions([expr.ExprTypeThresholdConditions().evaluator(evaluator)])
    reduced = expr.TypeReduce().ref_id("B").expression("A").reducer("last")
    steps = {
        "A": (DATA_SOURCE.uid, Query(query)),
        "B": ("__expr__", reduced.build()),
        "C": ("__expr__", threshold.build()),
    }
    window = {"from": STALE_S, "to": 0}
    data = [
        {"refId": name, "datasourceUid": uid, "relativeTimeRange": window, "model": model}
        for name, (uid, model) in steps.items()
    ]
    return {"condition": "C", "data": data}
