"""Every file of Grafana's provisioning folder."""

import json

import yaml
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from dashboards.source.bearing import bearing_dashboard
from dashboards.source.fleet import fleet_dashboard
from dashboards.source.pipeline import pipeline_dashboard
from dashboards.source.queries import DATA_SOURCE
from dashboards.source.rules import EVERY, alert_rules
from dashboards.source.runbook import runbook_dashboard

_NAME = "bearingwatch"
_MADE = "# Made by `python -m dashboards` from dashboards/source.\n"

# Basic authentication is the one kind that InfluxDB 1, 2 and 3 share.
_DATA_SOURCE = {
    "name": _NAME,
    "uid": DATA_SOURCE.uid,
    "type": "influxdb",
    "access": "proxy",
    "url": "$BW_INFLUX_URL",
    "basicAuth": True,
    "basicAuthUser": "$BW_INFLUX_USERNAME",
    "jsonData": {"version": "InfluxQL", "dbName": "$BW_INFLUX_DATABASE", "httpMode": "GET"},
    "secureJsonData": {"basicAuthPassword": "$BW_INFLUX_PASSWORD"},
}
_PROVIDER = {
    "name": _NAME,
    "type": "file",
    "folder": _NAME,
    "options": {"path": f"$GF_PATHS_PROVISIONING/dashboards/{_NAME}"},
}
_RECEIVER = {
    "uid": _NAME,
    "type": "$BW_ALERT_TYPE",
    "settings": {"addresses": "$BW_ALERT_EMAIL", "url": "$BW_ALERT_URL"},
}
_POLICY = {
    "receiver": _NAME,
    # A message lists its whole group, so a wider group would tell of standing alerts again.
    "group_by": ["grafana_folder", "alertname", "sensor"],
    "group_wait": "10s",
    "group_interval": "1m",
    "repeat_interval": "120h",  # the longest that Grafana remembers a message by default
}


def provisioning_files() -> dict[str, str]:
    """Return each file's text by its path in the folder."""
    group = {"name": _NAME, "folder": _NAME, "interval": EVERY, "rules": alert_rules()}
    pages = fleet_dashboard(), bearing_dashboard(), pipeline_dashboard(), runbook_dashboard()
    return {
        f"datasources/{_NAME}.yaml": _yaml(datasources=[_DATA_SOURCE]),
        f"dashboards/{_NAME}.yaml": _yaml(providers=[_PROVIDER]),
        f"alerting/{_NAME}-rules.yaml": _yaml(groups=[group]),
        f"alerting/{_NAME}-policy.yaml": _yaml(policies=[_POLICY]),
        f"alerting/{_NAME}-contact.yaml": _yaml(
            contactPoints=[{"name": _NAME, "receivers": [_RECEIVER]}]
        ),
        **{f"dashboards/{_NAME}/{page.build().uid}.json": _json(page.build()) for page in pages},
    }


def _json(content: object) -> str:
    return json.dumps(content, cls=JSONEncoder, indent=1) + "\n"


def _yaml(**content: object) -> str:
    plain = json.loads(_json({"apiVersion": 1} | content))
    return _MADE + yaml.safe_dump(plain, sort_keys=False, width=100)
