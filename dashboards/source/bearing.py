"""One bearing's page."""

# ruff: noqa: S608

from grafana_foundation_sdk.builders import common, dashboard, statetimeline, table, timeseries
from grafana_foundation_sdk.models import dashboard as model

from bearingwatch.assessment import CLASSES
from bearingwatch.health import HEALTH
from bearingwatch.schema import FRAME, HISTORY, LIVE, REPLAY, probability_field
from dashboards.source import panels
from dashboards.source.queries import DATA_SOURCE, Query, columns, latest, over_time
from monitor.decision.reading import ORDER_OF, RMS, VELOCITY, level_field
from monitor.series.names import ALARM_LOG, HOURS, MINUTES, ZONE_LIMITS

_THIS = "sensor =~ /^${sensor:regex}$/ AND source =~ /^${source:regex}$/"
_FRAMES = "${detail:raw}"
_DETAILS = {"minutes": f"{HISTORY}.{MINUTES}", "hours": f"{HISTORY}.{HOURS}", "frames": FRAME}
_CLASS_COLOURS = {"^normal": "green", "^inner": "red", "^outer": "orange", "^ball": "blue"}
_NOW = {
    "Level": "level",
    "State": "state",
    "Fault": "fault",
    "Why": "reason",
    "Why this state": "state_reason",
    "Zone": "zone",
    "Alarm in": "forecast_h",
    "At the earliest": "forecast_earliest_h",
    "At the latest": "forecast_latest_h",
    "Last frame": "age_s",
    "Machine": "machine",
    "Position": "position",
}


def bearing_dashboard() -> dashboard.Dashboard:
    """Build it."""
    console = "${console:raw}/bearing?sensor=${sensor:percentencode}&source=${source:percentencode}"
    sensors = (
        dashboard.QueryVariable("sensor")
        .label("Sensor")
        .datasource(DATA_SOURCE)
        .query(f'SHOW TAG VALUES FROM {HEALTH} WITH KEY = "sensor"')
        .refresh(model.VariableRefresh.ON_DASHBOARD_LOAD)
        .sort(model.VariableSort.NATURAL_ASC)
    )
    shape = {"kurtosis": "mean(kurtosis)", "crest factor": "mean(crest_factor)"}
    return (
        panels.page(
            "bearing",
            "Bearing",
            [
                _now(),
                _level(),
                _probabilities("Class probabilities", None),
                _against_baseline("Impacts at each fault's rate", *ORDER_OF),
                _velocity(),
                _against_baseline("Acceleration, RMS", RMS),
                panels.lines("Speed", "rotrpm", over_time(_FRAMES, {"speed": "mean(rpm)"}, _THIS)),
                panels.lines("Spikiness", "none", over_time(_FRAMES, shape, _THIS)),
                _probabilities("Member: AE+FFNN", "ae_ffnn"),
                _probabilities("Member: 1D CNN", "cnn"),
                _history(),
            ],
        )
        .with_variable(sensors)
        .with_variable(_choice("source", {LIVE: LIVE, REPLAY: REPLAY}))
        .with_variable(_choice("detail", _DETAILS))
        .with_variable(panels.console_variable())
        .link(panels.link("Spectra and actions, in the console").url(console))
    )


def _choice(name: str, values: dict[str, str]) -> dashboard.CustomVariable:
    options = [
        model.VariableOption(selected=not index, text=text, value=value)
        for index, (text, value) in enumerate(values.items())
    ]
    return (
        dashboard.CustomVariable(name)
        .label(name.capitalize())
        .values(", ".join(f"{text} : {value}" for text, value in values.items()))
        .options(options)
        .current(options[0])
        .allow_custom_value(False)  # noqa: FBT003
    )


def _now() -> table.Panel:
    words: dict[str, panels.Words] = {
        "Level": panels.LEVELS,
        "State": panels.STATES,
        "Fault": panels.FAULT_WORDS,
    }
    return (
        panels.rows("Now", latest(HEALTH, _NOW, where=_THIS), order=[*_NOW], words=words)
        .override_by_name("Why", panels.setting("custom.width", 420))
        .override_by_regexp("/^(Alarm in|At the)/", panels.setting("unit", "h"))
        .override_by_name("Last frame", panels.setting("unit", "s"))
        .height(4)
    )


def _level() -> statetimeline.Panel:
    return (
        statetimeline.Panel()
        .title("Level, as the monitor saw it at the time")
        .datasource(DATA_SOURCE)
        .with_target(over_time(HEALTH, {"level": "max(level)"}, _THIS))
        .interval("15s")
        .mappings([panels.value_map(panels.LEVELS)])
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color("text"))
        .legend(common.VizLegendOptions().show_legend(False))  # noqa: FBT003
        .span(24)
        .height(4)
    )


def _probabilities(title: str, member: str | None) -> timeseries.Panel:
    means = {name.replace("_", " "): f"mean({probability_field(name, member)})" for name in CLASSES}
    panel = panels.lines(title, "percentunit", over_time(_FRAMES, means, _THIS))
    return panels.coloured(panel.max(1), _CLASS_COLOURS)


def _against_baseline(title: str, *levels: str) -> timeseries.Panel:
    fields = {
        f"{level.replace('_', ' ')} ({words})": level_field(level, unit)
        for level in levels
        for unit, words in (("g", "g"), ("unknown", "uncalibrated"))
    }
    measured = {name: f"mean({field})" for name, field in fields.items()}
    learned = {f"{name} baseline": f"mean(baseline_{field})" for name, field in fields.items()}
    panel = panels.lines(
        title,
        "none",
        over_time(_FRAMES, measured, _THIS),
        over_time(HEALTH, learned, _THIS),
        about="The dashed baseline is that of the speed at the time, once it is learned.",
    )
    return panels.coloured(_without_empty(panel), _CLASS_COLOURS | {"^rms": "blue"})


def _velocity() -> timeseries.Panel:
    limits = {f"zone {z}": f"max({field})" for z, field in zip("BCD", ZONE_LIMITS, strict=True)}
    panel = panels.lines(
        "Velocity, RMS from 10 to 1000 Hz",
        "suffix: mm/s",
        over_time(_FRAMES, {"velocity": f"mean({VELOCITY})"}, _THIS),
        over_time(HEALTH, {"baseline": f"mean(baseline_{VELOCITY})"} | limits, _THIS),
        about="A zone of ISO 10816-3 begins at its line. Zones need an iso_class in the register.",
    )
    colours = {"^(velocity|baseline)": "blue", "B$": "green", "C$": "orange", "D$": "red"}
    return panels.coloured(_without_empty(panel), colours)


def _without_empty(panel: timeseries.Panel) -> timeseries.Panel:
    """Keep out of the legend what this sensor does not have."""
    empty = model.MatcherConfig("byValue", {"reducer": "allIsNull", "op": "gte", "value": 0})
    hidden = {"legend": True, "tooltip": True, "viz": False}
    return panel.with_override(empty, panels.setting("custom.hideFrom", hidden))


def _history() -> table.Panel:
    shown = {"What": "what", "Fault": "fault", "Why, or the note": "text"}
    query = Query(
        f"SELECT {columns(shown)} FROM {HISTORY}.{ALARM_LOG} WHERE {_THIS} AND withdrawn = 0 "
        "ORDER BY time DESC LIMIT 200",
        as_table=True,
    )
    levels = {text: (text, colour) for text, colour in panels.LEVELS.values()}
    return (
        panels.rows(
            "Alarm history",
            query,
            order=["Time", *shown],
            words={"What": levels, "Fault": panels.FAULT_WORDS},
        )
        .description("The latest 200 changes and actions, whatever the time range.")
        .override_by_regexp("/^(Time|What|Fault)$/", panels.setting("custom.width", 190))
        .height(10)
    )
