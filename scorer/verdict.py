"""From probabilities to a verdict."""

from bearingwatch.assessment import NORMAL, UNCLEAR

# A fault is named once it is more likely than not, and holds this share of the faults' total.
_CLEAR_SHARE = 0.6


def decide(probabilities: dict[str, float]) -> tuple[str, str]:
    """Return the verdict, and the reason where it is no class."""
    healthy = probabilities.get(NORMAL, 0.0)
    if healthy >= 0.5:
        return NORMAL, ""
    likeliest = max(
        (name for name in probabilities if name != NORMAL), key=probabilities.__getitem__
    )
    if probabilities[likeliest] >= max(_CLEAR_SHARE * (1 - healthy), 0.5):
        return likeliest, ""
    return UNCLEAR, "the evidence fits no single fault; check the speed and the bearing"
