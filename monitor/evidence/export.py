"""Reviewed recordings as a zip, with a manifest that `train` reads."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from bearingwatch.assessment import NORMAL
from bearingwatch.bearing_text import format_orders
from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import Kinematics
from bearingwatch.number_text import format_number, format_speed
from bearingwatch.recordings import open_recording
from bearingwatch.schema import LIVE
from bearingwatch.tables import format_table
from monitor.events import Action, Event
from monitor.evidence.exhibit import Exhibit
from monitor.status import UNSPECIFIC, fault_words

_HEADER = (
    *("file", "channel", "label", "bearing_id", "bearing", "rpm", "ignore_orders"),
    *("recorded_at", "notes"),
)
_EPOCH = datetime.fromtimestamp(0, UTC)


class Case(NamedTuple):
    """A recording, its review, and how often the bearing had been replaced before it."""

    exhibit: Exhibit
    review: Event
    replacements: int


class _Sink(io.RawIOBase):
    """Cannot seek, which makes `zipfile` stream."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, part: bytes, /) -> int:  # type: ignore[override]
        self._parts.append(bytes(part))
        return len(part)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def zip_of(cases: Iterable[Case]) -> Iterator[bytes]:
    """Yield the zip, holding one recording at a time."""
    sink = _Sink()
    rows: list[tuple[str, ...]] = []
    with zipfile.ZipFile(sink, "w") as bundle:
        for case in cases:
            path = case.exhibit.path
            try:
                recording, content = open_recording(path), path.read_bytes()
            except (BearingwatchError, OSError):
                continue  # dropped for room since it was listed
            name = "/".join(path.parts[-3:])
            bundle.writestr(name, content)
            # A row for each channel, because `train` refuses rows with unlike numbers of them.
            cells = _cells(case, recording.kinematics)
            rows += [(name, channel, *cells) for channel in recording.channels]
            yield sink.drain()
        bundle.writestr("manifest.csv", format_table(_HEADER, rows).encode("utf-8-sig"))
    yield sink.drain()


def _cells(case: Case, kinematics: Kinematics) -> tuple[str, ...]:
    exhibit, review = case.exhibit, case.review
    if exhibit.kind == "baseline":
        label, notes = NORMAL, "baseline, judged sound by the monitor"
    else:
        # Training refuses `unclear` as a class, and skips a row with no label.
        fault = "" if review.fault in UNSPECIFIC else review.fault
        label = NORMAL if review.action is Action.REJECTED else fault
        note = "".join(each if each.isprintable() else " " for each in review.note).strip()
        notes = f"{review.action} {fault_words(review.fault)}{note and ': '}{note}"
    sensor, source = exhibit.key
    return (
        label,
        f"{sensor} #{case.replacements + 1}{'' if source == LIVE else f' ({source})'}",
        format_orders(kinematics.orders) if kinematics.orders else "",
        format_speed(kinematics),
        " ".join(map(format_number, kinematics.ignore_orders)),
        (_EPOCH + timedelta(microseconds=exhibit.start_ns // 1000)).isoformat(),
        notes,
    )
