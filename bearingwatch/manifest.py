"""A manifest: a table of recordings, with what is known of each."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from bearingwatch.date_text import parse_moment, proven_orders
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.kinematics_columns import kinematics_of
from bearingwatch.manifest_columns import MANIFEST_COLUMNS, is_manifest
from bearingwatch.number_text import parse_factor, parse_large_number
from bearingwatch.path_text import FileFinder
from bearingwatch.recordings import Recording, open_recording
from bearingwatch.recordings.labels import parse_unit
from bearingwatch.table_rows import Row
from bearingwatch.tables import read_table
from bearingwatch.units import Unit

__all__ = ["ManifestEntry", "is_manifest", "read_manifest"]


@dataclass(frozen=True, kw_only=True, slots=True)
class ManifestEntry:
    """One row. Blank text and None mean unknown.

    Attributes:
        channel: An index from 0, a name, or several with commas between them.
        label: The true class, in lower case with underscores.
        bearing_id: The physical bearing, so that no split puts it on both sides.
        recorded_at: Has a time zone: UTC where the manifest gives none.
        scale: Turns the file's values into `unit`.
    """

    path: Path
    channel: int | str | None = None
    label: str = ""
    bearing_id: str = ""
    recorded_at: datetime | None = None
    load: str = ""
    notes: str = ""
    kinematics: Kinematics = field(default_factory=Kinematics)
    rate_hz: float | None = None
    unit: Unit | None = None
    scale: float = 1.0

    def open(self) -> Recording:
        """Open the recording, scaled. The manifest's speed wins over the file's."""
        found = open_recording(
            self.path, rate_hz=self.rate_hz, channel=self.channel, unit=self.unit
        )
        if found.is_calibrated and self.scale != 1:
            raise BearingwatchError(f"{self.path} holds its own calibration: leave its scale blank")
        rpm = self.kinematics.rpm
        if rpm is None and self.kinematics.rpm_range is None:
            rpm = found.rpm
        else:
            found = replace(found, frame_rpms=())
        return replace(found, scale=self.scale, rpm=rpm)


def read_manifest(path: Path | str) -> list[ManifestEntry]:
    """Read a manifest. Files are found from its folder, and each must be there."""
    rows = read_table(Path(path), MANIFEST_COLUMNS)
    if not rows:
        raise BearingwatchError(f"{path} lists no recordings")
    finder = FileFinder(Path(path).parent)
    date_orders = proven_orders(row.text("recorded_at") for row in rows)
    return [_entry(row, finder, date_orders) for row in rows]


def _entry(row: Row, finder: FileFinder, date_orders: set[str]) -> ManifestEntry:
    path = row.parse("file", finder.find)
    if path is None:
        raise row.refusal("file", "it is blank")
    return ManifestEntry(
        path=path,
        channel=row.parse("channel", _channel),
        label=re.sub(r"[\s_-]+", "_", row.text("label").lower()),
        bearing_id=row.text("bearing_id"),
        recorded_at=row.parse("recorded_at", partial(parse_moment, proven=date_orders)),
        load=row.text("load"),
        notes=row.text("notes"),
        kinematics=kinematics_of(row),
        rate_hz=row.parse("rate_hz", partial(parse_large_number, unit="hz")),
        unit=row.parse("unit", parse_unit),
        scale=row.parse("scale", partial(_scale, separator=row.separator)) or 1.0,
    )


def _channel(text: str) -> int | str:
    index = re.fullmatch(r"(\d{1,4})(\.0+)?", text)  # a column with blanks is often saved as 0.0
    return int(index[1]) if index else text


def _scale(text: str, separator: str) -> float:
    if (scale := parse_factor(text, decimal_mark="," if separator == ";" else ".")) == 0:
        raise BearingwatchError("a scale of 0 would erase the signal")
    return scale
