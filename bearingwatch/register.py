"""The plant register, plant.csv: a row for each sensor."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bearingwatch.bearing_text import describes, format_orders
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.iso_zones import ZONE_LIMITS_MM_S
from bearingwatch.kinematics import Kinematics
from bearingwatch.kinematics_columns import KINEMATICS_ALIASES, KINEMATICS_COLUMNS, kinematics_of
from bearingwatch.number_text import format_number, format_speed
from bearingwatch.table_rows import REWRITTEN_ADVICE, Columns, Row
from bearingwatch.tables import format_table, read_table
from bearingwatch.topics import check_name
from bearingwatch.typed_text import folded
from bearingwatch.whole_files import replacing

ISO_CLASSES = tuple(ZONE_LIMITS_MM_S)
PLACE_COLUMNS = ("site", "machine", "position")
HEADER = ("sensor", "agent", *PLACE_COLUMNS, "bearing", "rpm", "iso_class", "ignore_orders")
COLUMNS = Columns(
    key="sensor",
    optional=("agent", *PLACE_COLUMNS, "iso_class", *KINEMATICS_COLUMNS),
    aliases={"sensor_id": "sensor", "agent_id": "agent", "iso": "iso_class", **KINEMATICS_ALIASES},
    grouping=PLACE_COLUMNS[:2],
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, slots=True)
class RegisterEntry:
    """One sensor. Blank text means unknown.

    Attributes:
        agent: The only agent that may send this sensor's frames; blank allows any.
        bearing: As the user wrote it. Its orders are in `kinematics`.
        iso_class: One of `ISO_CLASSES`, or blank.
    """

    sensor: str
    agent: str = ""
    site: str = ""
    machine: str = ""
    position: str = ""
    bearing: str = ""
    kinematics: Kinematics = field(default_factory=Kinematics)
    iso_class: str = ""


class Register:
    """The plant's sensors. `version` changes with what the rows say, not with their layout."""

    def __init__(self, entries: Iterable[RegisterEntry] = ()) -> None:
        self._entries = {entry.sensor: entry for entry in entries}
        content = format_table(HEADER, sorted(map(_cells, self)))
        self.version = hashlib.sha256(content.encode()).hexdigest()[:12]

    def __iter__(self) -> Iterator[RegisterEntry]:
        return iter(self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, sensor: str) -> RegisterEntry | None:
        """Return a sensor's entry; None where it is not registered."""
        return self._entries.get(sensor)


def read_register(path: Path | str) -> Register:
    """Read a register, or refuse it by row and column."""
    entries, row_of = [], dict[str, Row]()
    for row in read_table(Path(path), COLUMNS):
        entries.append(entry := _entry(row))
        if (first := row_of.setdefault(folded(entry.sensor), row)) is not row:
            spelling = "" if (name := first.text("sensor")) == entry.sensor else f", as {name!r}"
            cause = f"{entry.sensor!r} is already in row {first.number}{spelling}"
            raise row.refusal("sensor", cause)
        if row.looks_rewritten("sensor"):  # only a warning: a sensor may well be called Sep-01
            logger.warning("%s is %r. %s", row.place("sensor"), entry.sensor, REWRITTEN_ADVICE)
    return Register(entries)


def write_register(path: Path | str, entries: Iterable[RegisterEntry]) -> None:
    """Replace a register in one step, and only with one that reads back."""
    path = Path(path)
    with reading(path), replacing(path) as draft:
        # The byte-order mark is what makes Excel read accents right.
        draft.write(format_table(HEADER, map(_cells, entries)).encode("utf-8-sig"))
        draft.flush()
        read_register(draft.name)


def _entry(row: Row) -> RegisterEntry:
    sensor = row.parse("sensor", check_name)
    if sensor is None:
        raise row.refusal("sensor", "it is blank")
    return RegisterEntry(
        sensor=sensor,
        agent=row.parse("agent", partial(check_name, what="agent")) or "",
        site=row.text("site"),
        machine=row.text("machine"),
        position=" ".join(row.text("position").split()),
        bearing=row.text("bearing"),
        kinematics=kinematics_of(row),
        iso_class=row.parse("iso_class", _iso_class) or "",
    )


def _iso_class(text: str) -> str:
    name = "_".join(re.findall(r"[a-z]+|\d+", text.lower()))
    name = re.sub(r"^(group_)?2_", "medium_", re.sub(r"^(group_)?1_", "large_", name))
    if name not in ISO_CLASSES:
        raise BearingwatchError(f"{text!r} is none of {', '.join(ISO_CLASSES)}")
    return name


def _cells(entry: RegisterEntry) -> tuple[str, ...]:
    kinematics, bearing = entry.kinematics, entry.bearing
    if kinematics.orders and not describes(bearing, kinematics.orders):
        bearing = format_orders(kinematics.orders)
    return (
        *(entry.sensor, entry.agent, entry.site, entry.machine, entry.position, bearing),
        format_speed(kinematics),
        entry.iso_class,
        " ".join(map(format_number, kinematics.ignore_orders)),
    )
