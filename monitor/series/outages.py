"""Takes the sensors of a site that fell silent together as one outage, told under one name."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from monitor.state_file import open_state
from monitor.status import NS, BearingStatus, State

TOGETHER_S = 900  # longer than the gap between the frames of a sensor that sends one in ten minutes
_SCHEMA = "CREATE TABLE outages (site TEXT, sensor TEXT, began_ns INTEGER, ended_ns INTEGER)"


class _Outage(NamedTuple):
    site: str
    sensor: str
    began_ns: int
    ended_ns: int | None = None

    def covers(self, status: BearingStatus) -> bool:
        apart_ns = abs((status.last_row_ns or 0) - self.began_ns)
        return status.entry.site == self.site and apart_ns <= TOGETHER_S * NS


class Outages:
    """Kept on disk, since another name after a restart would be another page."""

    def __init__(self, folder: Path) -> None:
        self._file = open_state(folder / "outages.sqlite", _SCHEMA, version=1)
        self._known = [_Outage(*row) for row in self._file.execute("SELECT * FROM outages")]

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def to_page(self, statuses: Sequence[BearingStatus], now_ns: int) -> Counter[str]:
        """Return the sensors to page about, each with the number that it stands for."""
        troubled = [each for each in statuses if each.sensor_trouble and each.may_page]
        silent = {each.key.sensor: each for each in troubled if each.state is State.SILENT}
        counts = Counter(each.key.sensor for each in troubled if each.state is not State.SILENT)

        # Sensors come back one by one, so an outage covers the rest for a while after it ends.
        outages = []
        for outage in self._known:
            goes_on = outage.sensor in silent and outage.covers(silent[outage.sensor])
            ended_ns = None if goes_on else outage.ended_ns or now_ns
            if ended_ns is None or now_ns - ended_ns < TOGETHER_S * NS:
                outages.append(outage._replace(ended_ns=ended_ns))
        own = {each.sensor: each for each in outages if each.ended_ns is None}
        for sensor, status in silent.items():
            found = own.get(sensor) or next((each for each in outages if each.covers(status)), None)
            if found is None:
                outages.append(found := _Outage(status.entry.site, sensor, status.last_row_ns or 0))
            if found.ended_ns is None:
                counts[found.sensor] += 1

        if outages != self._known:
            with self._file:
                self._file.execute("DELETE FROM outages")
                self._file.executemany("INSERT INTO outages VALUES (?, ?, ?, ?)", outages)
            self._known = outages
        return counts
