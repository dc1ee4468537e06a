"""The way from the agents to the database."""

from grafana_foundation_sdk.builders import dashboard, timeseries

from bearingwatch.health import HEARTBEAT
from dashboards.source import panels
from dashboards.source.queries import latest, over_time
from monitor.series.names import AGENT, PIPELINE

_AGENTS = {
    "Status": "online",
    "Waiting": "frames_waiting",
    "Stored": "frames_stored",
    "Rejected": "frames_rejected",
    "Dropped": "frames_dropped",
    "Gaps": "gaps",
    "Lost at most": "gap_frames_max",
    "Clock error (s)": "clock_error_s",
    "Sensor troubles": "troubles",
}
_WORKING = panels.value_map({"0": ("no", "red"), "1": ("yes", "green")})


def pipeline_dashboard() -> dashboard.Dashboard:
    """Build it."""
    agents = panels.rows(
        "Agents: offline first, then by backlog",
        latest(AGENT, _AGENTS | {"trouble": "1 - online"}, each="agent"),
        order=["agent", *_AGENTS],
        words={"Status": {"0": ("offline", "red"), "1": ("online", "green")}},
        worst_by=["Waiting", "trouble"],
    )
    return panels.page(
        "pipeline",
        "Pipeline",
        [
            panels.number("Monitor is judging", HEARTBEAT, "judging").mappings([_WORKING]),
            panels.number("Broker answers", PIPELINE, "broker_connected").mappings([_WORKING]),
            panels.number("Scorers at work", PIPELINE, "scorers"),
            panels.number("Agents online", PIPELINE, "agents_online"),
            panels.number("Agents offline", PIPELINE, "agents_offline", "red"),
            panels.number("Frames waiting", PIPELINE, "frames_waiting"),
            panels.number("Messages not delivered", HEARTBEAT, "undelivered", "red").span(24),
            _trend("Frames stored a second", "none", "", stored="mean(frames_per_s)"),
            _trend(
                "Lag",
                "s",
                "The longest time from a live frame's last sample to its row. A backlog raises it.",
                longest="max(lag_s)",
            ),
            _trend("Backlog", "short", "Frames not yet stored.", waiting="max(frames_waiting)"),
            _trend(
                "Rejected and dropped frames",
                "short",
                "Counted by the agents that are online, each since its start.",
                rejected="max(frames_rejected)",
                dropped="max(frames_dropped)",
            ),
            _trend("Scoring time of a frame", "ms", "", mean="mean(scoring_ms)"),
            _trend(
                "Agents", "none", "", online="min(agents_online)", offline="max(agents_offline)"
            ),
            agents.height(12),
        ],
    )


def _trend(title: str, unit: str, about: str, **series: str) -> timeseries.Panel:
    return panels.lines(title, unit, over_time(PIPELINE, series), about=about)
