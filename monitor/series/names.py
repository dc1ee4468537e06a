"""The names that the monitor writes and the dashboards read. `docs/database.md` explains them."""

from enum import StrEnum

MINUTES = "frame_1m"
HOURS = "frame_1h"
ALARM_LOG = "alarm_log"
AGENT = "agent"
PIPELINE = "pipeline"

ZONE_LIMITS = ("zone_b_mm_s", "zone_c_mm_s", "zone_d_mm_s")


class Page(StrEnum):
    """The `health` fields that Grafana's rules watch. Above 0, someone is to be paged."""

    INNER_RACE = "page_inner_race"
    OTHER_FAULT = "page_other_fault"
    ISO_ZONE = "page_iso_zone"
    SENSOR = "page_sensor"
