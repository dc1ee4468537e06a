"""The flags that describe a recording, for `diagnose` and `replay` alike."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bearingwatch.bearing_text import parse_bearing
from bearingwatch.errors import BearingwatchError
from bearingwatch.manifest import ManifestEntry
from bearingwatch.number_text import parse_order_list, parse_speed
from bearingwatch.recordings.labels import parse_unit


def flagged_entries(  # noqa: PLR0913
    paths: Sequence[Path],
    *,
    rpm: str,
    bearing: str | None,
    orders: str | None,
    ignore_orders: str = "",
    rate_hz: float | None,
    channel: str | None,
    unit: str | None,
) -> list[ManifestEntry]:
    """Return each path with what the flags say of it, for `entries_of` to expand."""
    if bearing and orders:
        raise BearingwatchError("give --bearing or --orders, not both")
    options = ManifestEntry(
        path=Path(),
        rate_hz=rate_hz,
        channel=channel,
        unit=parse_unit(unit) if unit else None,
        kinematics=replace(
            parse_speed(rpm),
            orders=parse_bearing(text) if (text := bearing or orders) else None,
            ignore_orders=parse_order_list(ignore_orders),
        ),
    )
    return [replace(options, path=path) for path in paths]
