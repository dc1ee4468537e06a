"""Settles which speeds a frame is read at, and whether it holds enough to be read at all."""

from bearingwatch.assessment import UNSUPPORTED
from bearingwatch.kinematics import Kinematics
from scorer.dsp.quality import NotJudgedError
from scorer.dsp.spectrum import Spectrum
from scorer.dsp.speed import Candidate, candidates

USUAL_RPM = (480.0, 3700.0)
FEWEST_REVOLUTIONS = 7.5
SAMPLES_PER_IMPACT = 12
_USUAL_BPFI = 5.5


def speeds_of(spectrum: Spectrum, rate_hz: float, kinematics: Kinematics) -> list[Candidate]:
    """Return the stated speed, or the likely ones. Raise `NotJudgedError` if none can be read."""
    bpfi = kinematics.orders.bpfi if kinematics.orders else _USUAL_BPFI
    slowest_hz = FEWEST_REVOLUTIONS * rate_hz / len(spectrum.standard)
    fastest_hz = rate_hz / (SAMPLES_PER_IMPACT * bpfi)
    if kinematics.rpm:
        found = [Candidate(kinematics.rpm / 60, 1.0)]
    else:
        low_rpm, high_rpm = kinematics.rpm_range or USUAL_RPM
        low_hz, high_hz = max(low_rpm / 60, slowest_hz), min(high_rpm / 60, fastest_hz)
        if low_hz < high_hz:
            return candidates(spectrum, low_hz, high_hz, kinematics)
        found = [Candidate((high_rpm if high_hz < slowest_hz else low_rpm) / 60, 1.0)]
    shaft_hz = found[0].shaft_hz
    if shaft_hz < slowest_hz:
        raise NotJudgedError(
            UNSUPPORTED,
            f"at {60 * shaft_hz:.0f} rpm the frame holds too few revolutions; "
            f"it must last {FEWEST_REVOLUTIONS / shaft_hz:.2g} s, better {20 / shaft_hz:.2g} s",
        )
    if shaft_hz > fastest_hz:
        raise NotJudgedError(
            UNSUPPORTED,
            f"at {60 * shaft_hz:.0f} rpm this bearing needs a sample rate of "
            f"{rate_hz * shaft_hz / fastest_hz:.0f} Hz or more, not {rate_hz:g}",
        )
    return found
