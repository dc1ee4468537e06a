"""The few kinds of panel that the dashboards are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grafana_foundation_sdk.builders import common, dashboard, stat, table, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import BigValueColorMode, LegendDisplayMode

from bearingwatch.assessment import FAULTS
from bearingwatch.health import HEARTBEAT
from dashboards.source.queries import DATA_SOURCE, Query, latest
from monitor.status import UNSPECIFIC, Level, State, fault_words

TAG = "bearingwatch"
COLOURS = {Level.OK: "green", Level.WARNING: "orange", Level.ALARM: "red"}
LEVELS = {str(level.value): (level.name.lower(), colour) for level, colour in COLOURS.items()}
FAULT_WORDS = {fault: (fault_words(fault), None) for fault in (*FAULTS, *UNSPECIFIC)}
STATES = {
    state.value: (state.replace("_", " "), "purple") for state in (State.SILENT, State.BAD_SIGNAL)
}
YES = {"0": (" ", None), "1": ("yes", None)}

Words = Mapping[str, tuple[str, str | None]]


def page(name: str, title: str, panels: Sequence[Builder[model.Panel]]) -> dashboard.Dashboard:
    """Lay panels out from left to right, and number them from 1."""
    built = (
        dashboard.Dashboard(title)
        .uid(uid_of(name))
        .tags([TAG])
        .timezone("browser")
        .time("now-6h", "now")
        .refresh("30s")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(link("Pages").type(model.DashboardLinkType.DASHBOARDS).tags([TAG]))
    )
    for number, panel in enumerate(panels, 1):
        panel.build().id_val = number
        built.with_panel(panel)
    return built


def link(title: str) -> dashboard.DashboardLink:
    """Start a link at the top of a page. The SDK's default would put it away in a menu."""
    built = dashboard.DashboardLink(title)
    built.build().placement = None  # type: ignore[assignment]
    return built


def uid_of(name: str) -> str:
    """Name a dashboard or a rule."""
    return f"{TAG}-{name}"


def console_variable() -> dashboard.QueryVariable:
    """Ask the monitor where its console is: Grafana puts no environment into a dashboard."""
    return (
        dashboard.QueryVariable("console")
        .datasource(DATA_SOURCE)
        .query(f"SELECT last(console) FROM {HEARTBEAT}")  # noqa: S608
        .refresh(model.VariableRefresh.ON_DASHBOARD_LOAD)
        .hide(model.VariableHide.HIDE_VARIABLE)
    )


def number(title: str, measurement: str, field: str, raised: str = "text") -> stat.Panel:
    """Show a field as it is now, in the colour `raised` from 1 up. A stale one is not shown."""
    steps = [model.Threshold(None, "text"), model.Threshold(1, raised)]
    return (
        stat.Panel()
        .title(title)
        .datasource(DATA_SOURCE)
        .with_target(latest(measurement, {title: f'"{field}"'}))
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .color_mode(BigValueColorMode.VALUE)
        .thresholds(dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
        .no_value("not known")
        .span(4)
        .height(4)
    )


def lines(title: str, unit: str, *queries: Query, about: str = "") -> timeseries.Panel:
    """Draw series from zero up. A baseline or a zone's limit is dashed."""
    dashed = {"fill": "dash", "dash": [10, 10]}
    return (
        timeseries.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .targets([replace(each, ref_id="ABCD"[index]) for index, each in enumerate(queries)])
        .interval("1s")
        .unit(unit)
        .min(0)
        .legend(common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST))  # noqa: FBT003
        .override_by_regexp(
            "/baseline|^zone/", [model.DynamicConfigValue("custom.lineStyle", dashed)]
        )
        .span(12)
        .height(8)
    )


def coloured(panel: timeseries.Panel, colours: Mapping[str, str]) -> timeseries.Panel:
    """Fix the colour of each series whose name matches a pattern."""
    for pattern, colour in colours.items():
        fixed = {"mode": "fixed", "fixedColor": colour}
        panel.override_by_regexp(f"/{pattern}/", [model.DynamicConfigValue("color", fixed)])
    return panel


def rows(
    title: str,
    query: Query,
    *,
    order: Sequence[str],
    words: Mapping[str, Words],
    worst_by: Sequence[str] = (),
) -> table.Panel:
    """Show the columns in `order` and hide the rest, with `words` in place of their values."""
    panel = (
        table.Panel()
        .title(title)
        .datasource(DATA_SOURCE)
        .with_target(query)
        .filterable(True)  # noqa: FBT003
        .inspect(True)  # noqa: FBT003
        .min_width(90)
        .span(24)
    )
    # Each sort is stable, so the last counts most, and ties stay in the order of their names.
    for column in [order[0], *worst_by] if worst_by else []:
        sort = {"sort": [{"field": column, "desc": column in worst_by}]}
        panel.with_transformation(model.DataTransformerConfig("sortBy", options=sort))
    kept = {"include": {"names": list(order)}}
    places = {"indexByName": {name: index for index, name in enumerate(order)}}
    panel.with_transformation(model.DataTransformerConfig("filterFieldsByName", options=kept))
    panel.with_transformation(model.DataTransformerConfig("organize", options=places))
    for column, known in words.items():
        properties = [model.DynamicConfigValue("mappings", [value_map(known)])]
        if any(colour for _, colour in known.values()):
            properties += [
                model.DynamicConfigValue("custom.cellOptions", {"type": "color-text"}),
                model.DynamicConfigValue("color", {"mode": "fixed", "fixedColor": "text"}),
            ]
        panel.override_by_name(column, properties)
    return panel


def setting(name: str, value: object) -> list[model.DynamicConfigValue]:
    """Return one property for a column's override."""
    return [model.DynamicConfigValue(name, value)]


def value_map(words: Words) -> model.ValueMap:
    """Put words, and perhaps a colour, in place of values."""
    return model.ValueMap(
        {value: model.ValueMappingResult(text, colour) for value, (text, colour) in words.items()}
    )
