"""What scoring says about one frame."""

from dataclasses import dataclass, field

NORMAL = "normal"
INNER_RACE = "inner_race"
OUTER_RACE = "outer_race"
BALL = "ball"
FAULTS = (INNER_RACE, OUTER_RACE, BALL)
CLASSES = (NORMAL, *FAULTS)

UNCLEAR = "unclear"
STOPPED = "stopped"
BAD_SIGNAL = "bad_signal"
UNSUPPORTED = "unsupported"
NOT_JUDGED = (STOPPED, BAD_SIGNAL, UNSUPPORTED)

MEMBERS = ("ae_ffnn", "cnn")


@dataclass(frozen=True, kw_only=True, slots=True)
class Assessment:
    """The verdict on a frame, and its evidence. Every number is a finite Python float.

    Attributes:
        verdict: One of the model's classes, `UNCLEAR`, or one of `NOT_JUDGED`.
        reason: Why, in plain words, where the verdict is not a class; otherwise empty.
        probabilities: The ensemble's, by class. Empty where the frame was not judged.
        members: The same for each of `MEMBERS`.
        indicators: Levels by field name, such as `velocity_mm_s`. One that cannot be known
            (no unit, no speed, no bearing) is left out.
        rpm: The speed used; None where it is unknown.
    """

    verdict: str
    reason: str = ""
    probabilities: dict[str, float] = field(default_factory=dict)
    members: dict[str, dict[str, float]] = field(default_factory=dict)
    indicators: dict[str, float] = field(default_factory=dict)
    rpm: float | None = None
    scoring_ms: float = 0.0
