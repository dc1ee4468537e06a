"""Which messages count as a sensor's frames, for the scorer and the monitor alike."""

import time
from collections.abc import Callable

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame
from bearingwatch.register import RegisterEntry
from bearingwatch.topics import parse_topic
from bearingwatch.wire import FrameError, decode

MAX_AHEAD_S = 600
_REPLAY_REMEDY = ": copy its row under a new name, with no agent, and replay as that --sensor"


class TooEarlyError(BearingwatchError):
    """A frame dated in the future. It is not rejected: the scorer's clock may be at fault."""


class UndatedError(TooEarlyError):
    """A frame whose agent does not know the time yet. The answer tells it."""


def admit(
    topic: str, payload: bytes, entry_of: Callable[[str], RegisterEntry | None]
) -> tuple[str, Frame]:
    """Return the agent and the frame. A `BearingwatchError` says why it does not count."""
    agent, sensor, _ = parse_topic(topic)
    frame = decode(payload)
    if frame.sensor != sensor:
        raise FrameError(f"a frame of {frame.sensor!r} came on the topic of {sensor!r}")
    entry = entry_of(frame.sensor)
    if entry and entry.agent and entry.agent != agent:
        remedy = _REPLAY_REMEDY if frame.flags & Flags.REPLAY else ""
        raise FrameError(
            f"the register binds {frame.sensor!r} to another agent than {agent!r}{remedy}"
        )
    if frame.flags & Flags.UNDATED:
        raise UndatedError("the frame is undated: the agent is learning the scorers' time")
    # Such a frame would stay its sensor's latest, and its row never expire.
    if (ahead_s := frame.start_ns / 1e9 - time.time()) > MAX_AHEAD_S:
        raise TooEarlyError(
            f"the frame is dated {ahead_s:.0f} s in the future: "
            "check the clocks of the agent and the scorer"
        )
    return agent, frame
