"""From a message to its row."""

from dataclasses import replace

from bearingwatch.admission import admit
from bearingwatch.assessment import BAD_SIGNAL, UNSUPPORTED, Assessment
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame
from bearingwatch.kinematics import Kinematics
from bearingwatch.register import Register
from bearingwatch.schema import Row, frame_row
from scorer.assessor import Assessor
from scorer.worker.inbox import Message

_UNREGISTERED = Kinematics()
_WRONG_RATE = "samples do not come at the stated rate; check the rate, format and channels"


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
    return frame, frame_row(
        frame,
        _assess(frame, assessor, kinematics),
        agent=agent,
        model_id=assessor.model_id,
        register_version=register.version if register is not None else "",
    )


def _assess(frame: Frame, assessor: Assessor, kinematics: Kinematics) -> Assessment:
    if frame.flags & Flags.WRONG_RATE:  # every frequency is misplaced, and could name a wrong fault
        return Assessment(verdict=BAD_SIGNAL, reason=_WRONG_RATE, rpm=kinematics.rpm)
    try:
        return assessor.assess(
            frame.signal(), rate_hz=frame.rate_hz, unit=frame.unit, kinematics=kinematics
        )
    except BearingwatchError as misfit:  # the model does not fit, but the frame is sound
        return Assessment(verdict=UNSUPPORTED, reason=str(misfit), rpm=kinematics.rpm)
