"""Settles which speeds a frame is read at, and whether it holds enough to be read at all."""

from bearingwatch.assessment import UNSUPPORTED
from bearingwatch.kinematics import Kinematics
from scorer.dsp.quality import NotJudgedError
from scorer.dsp.spectrum import Spectrum
from scorer.dsp.speed import Candidate, candidates

USUAL_RPM = (480.0, 3700.0)
FEWEST_REVOLUTIONS = 7.5
SAMPLES_PER_IMPACT = 12
_USUAL_BPFO, _USUAL_BPFI = 3.5, 5.5
_FAR_OFF, _NEAR = 2.1, 1.05
_SURE = 0.9


def speeds_of(spectrum: Spectrum, rate_hz: float, kinematics: Kinematics) -> list[Candidate]:
    """Return the stated speed, or the likely ones. Raise `NotJudgedError` if none can be read."""
    slowest_hz, fastest_hz = _readable_hz(spectrum, rate_hz, kinematics)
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
        needed_s = len(spectrum.standard) / rate_hz * slowest_hz / shaft_hz
        raise NotJudgedError(
            UNSUPPORTED,
            f"at {60 * shaft_hz:.0f} rpm the frame holds too few revolutions; "
            f"it must last {needed_s:.3g} s, better {needed_s * 20 / FEWEST_REVOLUTIONS:.3g} s",
        )
    if shaft_hz > fastest_hz:
        raise NotJudgedError(
            UNSUPPORTED,
            f"at {60 * shaft_hz:.0f} rpm this bearing needs a sample rate of "
            f"{rate_hz * shaft_hz / fastest_hz:.0f} Hz or more, not {rate_hz:g}",
        )
    return found


def other_speed(spectrum: Spectrum, rate_hz: float, kinematics: Kinematics) -> float | None:
    """Return a speed in hertz that the frame clearly shows, if that is not the stated one."""
    stated = (kinematics.rpm, kinematics.rpm) if kinematics.rpm else kinematics.rpm_range
    if stated is None or kinematics.orders is None:
        return None
    low_hz, high_hz = stated[0] / 60, stated[1] / 60
    slowest_hz, fastest_hz = _readable_hz(spectrum, rate_hz, kinematics)
    searched = max(low_hz / _FAR_OFF, slowest_hz), min(high_hz * _FAR_OFF, fastest_hz)
    best = candidates(spectrum, *searched, kinematics)[0]
    if best.probability < _SURE or low_hz / _NEAR < best.shaft_hz < high_hz * _NEAR:
        return None
    return best.shaft_hz


def _readable_hz(spectrum: Spectrum, rate_hz: float, kinematics: Kinematics) -> tuple[float, float]:
    """Return the slowest and the fastest shaft that the frame can be read at."""
    orders = kinematics.orders
    bpfo, bpfi = (orders.bpfo, orders.bpfi) if orders else (_USUAL_BPFO, _USUAL_BPFI)
    revolutions = FEWEST_REVOLUTIONS / min(bpfo, 1)  # and as many impacts
    return revolutions * rate_hz / len(spectrum.standard), rate_hz / (SAMPLES_PER_IMPACT * bpfi)
