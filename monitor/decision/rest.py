"""With a stated speed, a machine at rest that hears its neighbours is scored as if it ran."""

from bearingwatch.assessment import NORMAL
from monitor.decision.baseline import Band
from monitor.decision.reading import RMS, Reading
from monitor.decision.signs import WARNING_RISE_DB

_AT_REST_DB = 15.0
_RESTING_G_DB = -34.0  # 0.02 g


def is_at_rest(reading: Reading, band: Band | None, raised_rms_db: float | None) -> bool:
    """Say whether a frame is far quieter than running. `raised_rms_db` is None at `Level.OK`."""
    if RMS not in reading.levels_db:
        return False
    if band and band.frames >= 10 and (rise_db := band.rise_db(reading, RMS)) is not None:
        # Impacts above those of sound running are this bearing's own, however quiet the rest is.
        has_impacts = (band.rise_db(reading, reading.verdict) or 0) >= WARNING_RISE_DB
        overrules_model = band.complete and not has_impacts
        return rise_db < -_AT_REST_DB and (reading.verdict == NORMAL or overrules_model)
    # Damaged from the start, it has no baseline; a stop must still not clear it.
    if raised_rms_db is None or reading.verdict != NORMAL:
        return False
    return reading.levels_db[RMS] < raised_rms_db - 1.5 * _AT_REST_DB


def seems_learned_at_rest(band: Band, reading: Reading) -> bool:
    """Say whether a sound frame is far louder than a baseline that is faint or unfinished."""
    if reading.verdict != NORMAL or (band.rise_db(reading, RMS) or 0) < _AT_REST_DB:
        return False
    was_faint = reading.unit != "unknown" and band.levels_db[RMS].mean < _RESTING_G_DB
    return was_faint or not band.complete
