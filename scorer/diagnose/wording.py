"""A diagnosis in words, for the terminal."""

from collections import Counter

from bearingwatch import assessment
from bearingwatch.units import Unit
from scorer.diagnose.diagnosis import Diagnosis

BAR_WIDTH = 20
HEADLINES = {
    assessment.NORMAL: "normal, no bearing fault found",
    assessment.INNER_RACE: "inner race fault",
    assessment.OUTER_RACE: "outer race fault",
    assessment.BALL: "ball (rolling element) fault",
    assessment.UNCLEAR: "unclear, damage is likely but its type is not",
    assessment.STOPPED: "not judged, the machine is stopped",
    assessment.BAD_SIGNAL: "not judged, bad signal",
    assessment.UNSUPPORTED: "not judged",
}


def headline(diagnosis: Diagnosis) -> str:
    """Return the verdict in a few words."""
    verdict = diagnosis.verdict
    unfamiliar = verdict == assessment.UNCLEAR and not diagnosis.probabilities
    return verdict if unfamiliar else HEADLINES.get(verdict, verdict)


def describe(diagnosis: Diagnosis) -> str:
    """Return the verdict, its evidence, and what would make it better."""
    recording, summary = diagnosis.recording, diagnosis.summary
    lines = [f"{recording.path}: {headline(diagnosis)}"]
    if summary.reason:
        lines.append(summary.reason)
    for name, share in sorted(summary.probabilities.items(), key=lambda item: -item[1]):
        lines.append(f"{name:<12}{share:>6.1%}  {'#' * round(share * BAR_WIDTH)}".rstrip())
    counts = Counter(frame.verdict for frame in diagnosis.frames).most_common()
    speed = "speed unknown" if summary.rpm is None else f"{summary.rpm:.0f} rpm"
    facts = {
        "Frames": f"{len(diagnosis.frames)} of {diagnosis.frame_seconds:.3g} s: "
        + ", ".join(f"{count} {verdict}" for verdict, count in counts),
        "Signal": f"{recording.seconds:.1f} s at {recording.rate_hz:g} Hz, "
        f"channel {', '.join(recording.channels)}, {speed}",
        "Levels": ", ".join(
            f"{name} {value:.3g}"
            for name, value in summary.indicators.items()
            if not name.startswith(("envelope", "comb"))
        ),
        "Add": "; ".join(missing(diagnosis)),
    }
    lines += [f"{title:<8}{text}" for title, text in facts.items() if text]
    return "\n  ".join(lines)


def missing(diagnosis: Diagnosis) -> list[str]:
    """Return the options that would make the diagnosis better."""
    kinematics, by_orders = diagnosis.kinematics, diagnosis.model_id.startswith("envelope")
    hints = {
        "--rpm for the shaft's speed": by_orders
        and kinematics.rpm is None
        and kinematics.rpm_range is None,
        "--bearing or --orders for a surer verdict": by_orders and kinematics.orders is None,
        "--unit for levels in g and mm/s": diagnosis.recording.unit is Unit.UNKNOWN,
    }
    return [hint for hint, needed in hints.items() if needed]
