"""The kinds of fault, a seeded schedule of them, and how each is done and undone."""

import itertools
import os
import random
import resource
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from bearingwatch.stack.child import Child, PortTakenError
from benchmarks.faults.proxy import Proxy

_OF_A_PROCESS = ("kill", "freeze", "restart")
_OF_A_LINK = ("cut", "stall", "stall_answers")
_ACTIONS = {
    "broker": _OF_A_PROCESS,
    "database": _OF_A_PROCESS,
    "scorer": _OF_A_PROCESS,
    "agent": _OF_A_PROCESS,
    "monitor": (*_OF_A_PROCESS, "fill_disk"),
    "agent to broker": _OF_A_LINK,
    "scorer to broker": _OF_A_LINK,
    "scorer to database": _OF_A_LINK,
}
KINDS = [(role, action) for role, actions in _ACTIONS.items() for action in actions]
_SHORTEST_S = 0.3


class Target:
    """A process or a link, with the one thread on which its faults take turns.

    A child ends with the thread that started it, so that thread lasts as long as the run.

    Attributes:
        killed: The process ids that were sent SIGKILL.
        spared_from_s: From then on it is not ended, so that its memory can be followed.
    """

    def __init__(self, name: str, role: str, subject: Child | Proxy) -> None:
        self.name, self.role, self.subject = name, role, subject
        self.thread = ThreadPoolExecutor(1)
        self.killed: set[int] = set()
        self.spared_from_s = float("inf")

    def suffer(self, action: str, lasts: Callable[[], object]) -> None:
        """Do the harm, call `lasts`, and undo it."""
        if isinstance(self.subject, Proxy):
            getattr(self.subject, action)()
            lasts()
            self.subject.mend()
            return
        child = self.subject
        if (pid := child.pid) is None:
            raise child.failure("ended by itself")
        if action == "freeze":
            os.kill(pid, signal.SIGSTOP)
            lasts()
            os.kill(pid, signal.SIGCONT)
        elif action == "fill_disk":  # every write to a file fails, and no other process suffers
            limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
            lasts()
            if child.pid is None:
                raise child.failure("ended on a full disk")
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        else:
            if action == "kill":
                self.killed.add(pid)
                os.kill(pid, signal.SIGKILL)
            child.stop(grace_s=120)
            lasts()
            _start_again(child)


class Fault(NamedTuple):
    """One harm to one target, from `at_s` after the start of the run."""

    at_s: float
    target: Target
    action: str
    lasts_s: float


def draw_faults(
    targets: Sequence[Target], *, seed: int, count: int, seconds: float, longest_s: float
) -> list[Fault]:
    """Go through all `KINDS` in turn, at random moments. Most are short, and a few are long."""
    draw = random.Random(seed)  # noqa: S311
    by_role: Mapping[str, list[Target]] = {
        role: [each for each in targets if each.role == role] for role in _ACTIONS
    }
    faults = []
    for role, action in itertools.islice(itertools.cycle(KINDS), count):
        ends = action in ("kill", "restart")
        target = draw.choice([each for each in by_role[role] if each.spared_from_s or not ends])
        at_s = draw.uniform(0, min(seconds, target.spared_from_s) if ends else seconds)
        lasts_s = _SHORTEST_S * (longest_s / _SHORTEST_S) ** draw.random()
        faults.append(Fault(at_s, target, action, lasts_s))
    return sorted(faults, key=lambda fault: fault.at_s)


def _start_again(child: Child) -> None:
    for _ in range(30):
        with suppress(PortTakenError):  # for a moment, as some connection's own end
            child.start()
            return
        time.sleep(1)
    child.start()
