"""The fleet overview. It reads only the last minute of `health`, and the heartbeat's counts."""

from grafana_foundation_sdk.builders import dashboard, table

from bearingwatch.health import HEALTH, HEARTBEAT
from dashboards.source import panels
from dashboards.source.queries import latest, over_time

_COLUMNS = {
    "Level": "level",
    "Site": "site",
    "Machine": "machine",
    "Position": "position",
    "State": "state",
    "Fault": "fault",
    "Why": "reason",
    "Alarm in": "forecast_h",
    "Seen": "acknowledged",
    "Shelved": "shelved",
}
_COUNTS = {
    "Alarms": ("alarm", "red"),
    "Warnings": ("warning", "orange"),
    "Silent": ("silent", "purple"),
    "Bad signal": ("bad_signal", "blue"),
}
_SENSOR = "${__data.fields.sensor:percentencode}"
_SOURCE = "${__data.fields.source:percentencode}"


def fleet_dashboard() -> dashboard.Dashboard:
    """Build it."""
    counts = over_time(HEARTBEAT, {name: f"max({field})" for name, (field, _) in _COUNTS.items()})
    trend = panels.lines("Bearings that need someone", "none", counts).decimals(0).span(24)
    console = panels.link("Console").url("${console:raw}/")
    return (
        panels.page(
            "fleet",
            "Fleet",
            [
                *(panels.number(name, HEARTBEAT, *count) for name, count in _COUNTS.items()),
                panels.number("Learning", HEARTBEAT, "learning"),
                panels.number("Bearings", HEARTBEAT, "bearings"),
                _bearings(),
                panels.coloured(trend, {name: colour for name, (_, colour) in _COUNTS.items()}),
            ],
        )
        .with_variable(panels.console_variable())
        .link(console)
    )


def _bearings() -> table.Panel:
    page = f"/d/{panels.uid_of('bearing')}?var-sensor={_SENSOR}&var-source={_SOURCE}"
    console = f"${{console:raw}}/bearing?sensor={_SENSOR}&source={_SOURCE}"
    links = [{"title": "Bearing page", "url": page}, {"title": "Console", "url": console}]
    return (
        panels.rows(
            "Bearings, worst first",
            latest(HEALTH, _COLUMNS | {"rank": "rank"}, each="sensor, source"),
            order=["sensor", *_COLUMNS, "source"],
            words={
                "Level": panels.LEVELS,
                "State": panels.STATES,
                "Fault": panels.FAULT_WORDS,
                "Seen": panels.YES,
                "Shelved": panels.YES,
            },
            worst_by=["rank"],
        )
        .description("Filter any column, such as Site. An empty table means no monitor is writing.")
        .override_by_name("sensor", panels.setting("links", links))
        .override_by_name("Why", panels.setting("custom.width", 420))
        .override_by_name("Alarm in", panels.setting("unit", "h"))
        .height(18)
    )
