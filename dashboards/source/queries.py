"""InfluxQL as Grafana's data source takes it. The SDK has no type for that."""

# ruff: noqa: S608

from dataclasses import dataclass
from typing import Self

from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import DataSourceRef

from bearingwatch.health import STALE_S

DATA_SOURCE = DataSourceRef(type_val="influxdb", uid="bearingwatch")
LATELY = f"time > now() - {STALE_S}s"


@dataclass(frozen=True)
class Query(Dataquery, Builder[Dataquery]):
    """One statement. As a table it gives one frame; otherwise a series for each column."""

    text: str
    as_table: bool = False
    alias: str = "$col"
    ref_id: str = "A"

    def build(self) -> Self:
        """Stand for itself, where the SDK wants a builder."""
        return self

    def to_json(self) -> dict[str, object]:
        """Return the query model."""
        return {
            "refId": self.ref_id,
            "datasource": DATA_SOURCE,
            "query": self.text,
            "rawQuery": True,
            "resultFormat": "table" if self.as_table else "time_series",
            "alias": self.alias,
        }


def over_time(measurement: str, series: dict[str, str], where: str = "") -> Query:
    """Draw the picked time range. `series` gives the expression for each name in the legend."""
    condition = f"{where} AND $timeFilter" if where else "$timeFilter"
    return Query(
        f"SELECT {columns(series)} FROM {measurement} WHERE {condition} "
        "GROUP BY time($__interval) fill(none)"
    )


def latest(measurement: str, shown: dict[str, str], *, where: str = "", each: str = "") -> Query:
    """Read the newest row, or that of `each` series, if it is fresh. Never an older row's field."""
    condition = f"{where} AND {LATELY}" if where else LATELY
    grouping = f"GROUP BY {each} " if each else ""
    return Query(
        f"SELECT {columns(shown)} FROM {measurement} WHERE {condition} "
        f"{grouping}ORDER BY time DESC LIMIT 1",
        as_table=True,
    )


def columns(named: dict[str, str]) -> str:
    """Return what follows SELECT."""
    return ", ".join(f'{expression} AS "{name}"' for name, expression in named.items())
