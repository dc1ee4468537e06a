"""What was captured, written down before the agent is given it. It uses no product code."""

from pathlib import Path
from typing import NamedTuple


class Capture(NamedTuple):
    """One frame. `handed_s` is the machine's monotonic time just before the agent got it."""

    sensor: str
    boot_id: int
    sequence: int
    start_ns: int
    handed_s: float

    @property
    def name(self) -> tuple[str, int, int]:
        """What tells its row from all others."""
        return self.sensor, self.boot_id, self.sequence

    def line(self) -> bytes:
        """Return it as it stands in a ledger."""
        return f"{' '.join(map(str, self))}\n".encode()


class Life(NamedTuple):
    """One process of an agent, and its frames in the order in which it got them."""

    agent: str
    was_killed: bool
    captures: list[Capture]


def read_ledger(path: Path) -> list[Capture]:
    """Read the whole lines. A frame whose line was cut short never reached the agent."""
    return [
        Capture(sensor, int(boot_id), int(sequence), int(start_ns), float(handed_s))
        for sensor, boot_id, sequence, start_ns, handed_s in map(
            str.split, path.read_text().split("\n")[:-1]
        )
    ]
