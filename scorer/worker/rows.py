"""From a message to its row."""

from dataclasses import replace

from bearingwatch.admission import admit
from bearingwatch.assessment import UNSUPPORTED, Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import Register
from bearingwatch.schema import Row, frame_row
from scorer.assessor import Assessor
from scorer.worker.inbox import Message

_UNREGISTERED = Kinematics()


def score_message(
    message: Message, assessor: Assessor, register: Register | None
) -> tuple[Frame, Row]:
    """Decode, check and score a message. A `BearingwatchError` says why it has no row."""
    entry_of = register.get if register is not None else lambda _: None
    agent, frame = admit(message.topic, message.payload, entry_of)
    entry = entry_of(frame.sensor)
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
        agent=agent,
        model_id=assessor.model_id,
        register_version=register.version if register is not None else "",
    )
