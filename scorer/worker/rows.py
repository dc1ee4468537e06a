"""From a message to its row."""

import time
from dataclasses import replace

from bearingwatch.assessment import UNSUPPORTED, Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import Register
from bearingwatch.schema import Row, frame_row
from bearingwatch.topics import parse_topic
from bearingwatch.wire import FrameError, decode
from scorer.assessor import Assessor
from scorer.worker.inbox import Message

MAX_AHEAD_S = 600
_UNREGISTERED = Kinematics()


class TooEarlyError(BearingwatchError):
    """A frame dated in the future. It is not rejected: the scorer's clock may be at fault."""


def score_message(
    message: Message, assessor: Assessor, register: Register | None
) -> tuple[Frame, Row]:
    """Decode, check and score a message. A `BearingwatchError` says why it has no row."""
    topic = parse_topic(message.topic)
    frame = decode(message.payload)
    if frame.sensor != topic.sensor:
        raise FrameError(f"a frame of {frame.sensor!r} came on the topic of {topic.sensor!r}")
    entry = register.get(frame.sensor) if register is not None else None
    if entry and entry.agent and entry.agent != topic.agent:
        raise FrameError(
            f"the register binds {frame.sensor!r} to another agent than {topic.agent!r}"
        )
    # Such a row would stay its sensor's latest, and never expire.
    if (ahead_s := frame.start_ns / 1e9 - time.time()) > MAX_AHEAD_S:
        raise TooEarlyError(
            f"the frame is dated {ahead_s:.0f} s in the future: "
            "check the clocks of the agent and the scorer"
        )

    kinematics = entry.kinematics if entry else _UNREGISTERED
    if frame.rpm is not None:
        kinematics = replace(kinematics, rpm=frame.rpm)
    try:
        assessment = assessor.assess(
            frame.signal(), rate_hz=frame.rate_hz, unit=frame.unit, kinematics=kinematics
        )
    except BearingwatchError as misfit:  # the model does not fit, but the frame is sound
        assessment = Assessment(verdict=UNSUPPORTED, reason=str(misfit), rpm=kinematics.rpm)
    return frame, frame_row(
        frame,
        assessment,
        agent=topic.agent,
        model_id=assessor.model_id,
        register_version=register.version if register is not None else "",
    )
