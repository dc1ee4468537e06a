"""The names that the monitor writes and the dashboards read. `docs/database.md` explains them."""

from enum import StrEnum

MINUTES = "frame_1m"
HOURS = "frame_1h"
ALARM_LOG = "alarm_log"
PAGE = "page"
AGENT = "agent"
PIPELINE = "pipeline"

ZONE_LIMITS = ("zone_b_mm_s", "zone_c_mm_s", "zone_d_mm_s")


class Page(StrEnum):
    """The `rule` tag of a `page` row: which of Grafana's rules it is for."""

    INNER_RACE = "inner_race"
    OTHER_FAULT = "other_fault"
    ISO_ZONE = "iso_zone"
    SENSOR = "sensor"
