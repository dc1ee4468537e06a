"""Holds what a run left behind against the ledgers. No I/O."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from benchmarks.faults.agent import DAMAGED
from benchmarks.faults.ledger import Capture, Life

LOSS_WINDOW_S = 2.0
_TIME_TOLERANCE_NS = 250_000_000
_GROWTH_SHARE, _GROWTH_MB = 0.05, 5.0


class StoredRow(NamedTuple):
    """A `frame` row: the `Capture.name` that it claims, and whether an `arrival` row lists it."""

    name: tuple[str, int, int]
    time_ns: int
    is_announced: bool


class Memory(NamedTuple):
    """Resident memory in a process's longest life: the medians of its last two thirds."""

    seconds: int
    before_mb: float
    after_mb: float

    @classmethod
    def of(cls, each_second_mb: list[float]) -> "Memory":
        """Sum up a life, leaving its first third for warming up."""
        third = max(len(each_second_mb) // 3, 1)
        before, after = each_second_mb[-2 * third :][:third], each_second_mb[-third:]
        return cls(len(each_second_mb), median(before), median(after))


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What a run left behind.

    Attributes:
        spans: The role, action, start and end of each fault that was carried out.
        judged: For each sensor, how many rows the monitor's last checkpoint has taken in.
        gaps: For each agent, its own count of its gaps, as the database shows it.
        titles: Of the messages that reached the webhook.
        crashes: The logs that hold a traceback.
    """

    spans: list[tuple[str, str, float, float]]
    lives: list[Life]
    rows: list[StoredRow]
    judged: dict[str, int]
    gaps: dict[str, int]
    titles: list[str]
    memory: dict[str, Memory]
    crashes: list[str]

    def losses(self) -> list[tuple[Life, dict[Capture, float]]]:
        """Return each life's frames that have no row, with how long it is known to have held each.

        That time runs from the ledger's next line, by which the agent had the frame, to its last
        line but one, after which it had a whole turn. A freeze or a busy machine adds nothing.
        """
        # A row that no scorer announced was never acknowledged, and the monitor may not find it.
        stored = {row.name for row in self.rows if row.is_announced}
        losses = []
        for life in self.lives:
            times_s = [each.handed_s for each in life.captures]
            lost = {
                capture: times_s[-2] - times_s[index + 1] if index + 2 < len(times_s) else 0.0
                for index, capture in enumerate(life.captures)
                if capture.name not in stored
            }
            losses.append((life, lost))
        return losses

    def breaches(self) -> list[str]:
        """Return each way in which the guarantee was broken."""
        starts_ns = {each.name: each.start_ns for life in self.lives for each in life.captures}
        rows_of = Counter(row.name[0] for row in self.rows)
        announced_of = Counter(row.name[0] for row in self.rows if row.is_announced)
        kills = Counter(life.agent for life in self.lives if life.was_killed)
        alarms = [title for title in self.titles if "fault" in title]
        found = {
            "lost": [
                (life.agent, capture.name, round(held_s, 2))
                for life, lost in self.losses()
                for capture, held_s in lost.items()
                if not life.was_killed or held_s > LOSS_WINDOW_S
            ],
            "gaps miscounted": [
                (agent, self.gaps.get(agent), kills[agent])
                for agent in {life.agent for life in self.lives}
                if self.gaps.get(agent) != kills[agent]
            ],
            "stored twice": [n for n, k in Counter(row.name for row in self.rows).items() if k > 1],
            "never captured": [row for row in self.rows if row.name not in starts_ns],
            "at the wrong time": [
                row
                for row in self.rows
                if abs(row.time_ns - starts_ns.get(row.name, row.time_ns)) > _TIME_TOLERANCE_NS
            ],
            "not judged once": [
                (sensor, self.judged.get(sensor), count)
                for sensor, count in rows_of.items()
                if not announced_of[sensor] <= self.judged.get(sensor, 0) <= count
            ],
            "not one alarm": [] if len(alarms) == 1 and DAMAGED.sensor in alarms[0] else [alarms],
            "memory grew": [
                (name, each)
                for name, each in self.memory.items()
                if each.after_mb > each.before_mb * (1 + _GROWTH_SHARE) + _GROWTH_MB
            ],
            "traceback": self.crashes,
        }
        return [f"{what}: {len(cases)}, as {cases[:5]}" for what, cases in found.items() if cases]
