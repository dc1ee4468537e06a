"""Works out minute rows from frames, and hour rows from minutes."""

# ruff: noqa: S608

from collections.abc import Sequence
from typing import Any, NamedTuple

from bearingwatch.schema import FRAME, Row, in_history
from bearingwatch.store import Store
from monitor.series.names import HOURS, MINUTES
from monitor.status import NS

MINUTE_NS, HOUR_NS = 60 * NS, 3600 * NS

_MEANS = "mean(/^((ae_ffnn_|cnn_)?p_|rms_|envelope_|(velocity_mm_s|kurtosis|crest_factor|rpm)$)/)"
_PEAKS = "/^(peak_|rms_|velocity_mm_s$)/"


class _Recipe(NamedTuple):
    measurement: str
    select: str
    origins: tuple[str, ...]


_RECIPES = {
    MINUTE_NS: _Recipe(
        MINUTES,
        f"count(verdict) AS frames, {_MEANS}, max({_PEAKS})",
        (FRAME, in_history(FRAME)),
    ),
    HOUR_NS: _Recipe(
        HOURS, f"sum(frames) AS frames, {_MEANS}, max(/^max_/)", (in_history(MINUTES),)
    ),
}


class Stretch(NamedTuple):
    """The minutes or hours (`span_ns`) that begin from `first_ns` to `last_ns`, of one source."""

    span_ns: int
    source: str
    first_ns: int
    last_ns: int


def summarise(store: Store, stretch: Stretch, sensors: Sequence[str]) -> list[Row]:
    """Return the rows to write. None replaces one that was made from more frames.

    So a straggler, whose fellows have expired, does not wipe out their summary.
    """
    span_ns, source, first_ns, last_ns = stretch
    recipe = _RECIPES[span_ns]
    names = {f"s{number}": sensor for number, sensor in enumerate(sensors)}
    where = (
        f"WHERE ({' OR '.join(f'sensor = ${name}' for name in names)}) AND source = $source "
        f"AND time >= {first_ns:d} AND time < {last_ns + span_ns:d} GROUP BY sensor"
    )
    written = f"SELECT frames FROM {in_history(recipe.measurement)} {where}"
    most = {
        (row["sensor"], row["time"]): row["frames"]
        for row in store.query(written, source=source, **names)
    }
    rows = {}
    for origin in recipe.origins:
        query = f"SELECT {recipe.select} FROM {origin} {where}, time({span_ns // NS}s) fill(none)"
        for found in store.query(query, source=source, **names):
            place = found["sensor"], found["time"]
            if (found["frames"] or 0) >= most.get(place, 1):
                most[place], rows[place] = found["frames"], _row(recipe, source, found)
    return list(rows.values())


def _row(recipe: _Recipe, source: str, found: dict[str, Any]) -> Row:
    # A mean keeps its field's name, so that one query serves frames, minutes and hours.
    levels = {
        name.removeprefix("mean_").replace("max_max_", "max_", 1): float(value)
        for name, value in found.items()
        if name.startswith(("mean_", "max_")) and value is not None
    }
    return Row(
        measurement=recipe.measurement,
        tags={"sensor": found["sensor"], "source": source},
        time_ns=found["time"],
        fields={"frames": int(found["frames"]), **levels},
    )
