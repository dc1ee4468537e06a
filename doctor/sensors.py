"""An agent's own side: its spool, its devices and their signals."""

from collections.abc import Iterator

from bearingwatch.assessment import BAD_SIGNAL
from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Frame
from bearingwatch.settings import Settings
from bearingwatch.units import Unit
from doctor.finding import Finding, Status, fail, ok, skip, warn
from doctor.spool import check_room, read_spool
from edge_agent.capture import probe
from edge_agent.delivery import spool_path
from scorer.dsp import quality
from scorer.dsp.spectrum import spectrum_of

_LISTEN_S = 1.0


def check_agent(settings: Settings) -> Iterator[Finding]:
    """Check the spool, and then listen to each sensor unless an agent is at work on them."""
    path = spool_path(settings)
    contents = read_spool(path)
    room = list(check_room(path, settings.agent.spool_max_bytes))
    is_unusable = any(each.status is Status.FAIL for each in room)
    if not settings.agent.sensors:
        yield skip("device", "the settings have no [[agent.sensors]]")
    elif contents.is_in_use:  # reading its pipe would take samples away from it
        yield skip("device", "a running agent holds the sensors: stop it to have them checked")
    else:
        for name, description, result in probe(settings, _LISTEN_S):
            if isinstance(result, BearingwatchError):
                yield fail("device", f"{name}: {result}")
            else:
                yield ok("device", f"{name}: {description}")
                yield from check_frame(result)
    yield from room if is_unusable else contents.findings + room


def check_frame(frame: Frame) -> Iterator[Finding]:
    """Judge each channel by the scorer's own rules."""
    channels = frame.signal()
    for number, signal in enumerate(channels, start=1):
        name = frame.sensor + (f", axis {number} of {len(channels)}" if len(channels) > 1 else "")
        spectrum = spectrum_of(signal, frame.rate_hz)
        try:
            quality.check_signal(signal, spectrum)
            quality.check_running(spectrum, frame.unit)
        except quality.NotJudgedError as refusal:
            found = fail if refusal.verdict == BAD_SIGNAL else warn
            yield found("signal", f"{name}: {refusal.verdict.replace('_', ' ')}: {refusal.reason}")
        else:
            unit = "(uncalibrated)" if frame.unit is Unit.UNKNOWN else frame.unit
            yield ok("signal", f"{name}: RMS {spectrum.rms:.3g} {unit} at {frame.rate_hz:g} Hz")
    if frame.unit is Unit.UNKNOWN:
        yield warn(
            "signal",
            f"{frame.sensor}: uncalibrated, so there are no ISO zones and no levels in g. "
            "Give it counts_per_g, or mv_per_g and full_scale_v",
        )
