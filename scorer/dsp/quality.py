"""Finds frames that say nothing about a bearing: from a bad sensor, or a machine at rest."""

import math
from functools import lru_cache

import numpy as np

from bearingwatch.assessment import BAD_SIGNAL, STOPPED, UNSUPPORTED
from bearingwatch.units import Unit
from scorer.dsp.memo import remembered
from scorer.dsp.spectrum import MAINS_HZ, Floats, Spectrum

_FEWEST_SAMPLES = 512
_MOST_CLIPPED = 0.02
_FEWEST_LEVELS = 10
_RESTING_G, _LOUDEST_REST_G = 0.001, 0.05
_BANDS = 40
_EIGHT_REPEATS = np.ones(8, np.bool_).view(np.uint64)[0]
_MAINS_TOLERANCE = 0.004
_HUM_HARMONICS = 40
_LEAST_SLIP = 0.006
_TONE_LINES, _LEAST_NOISE = 200, 1e-6


class NotJudgedError(Exception):
    """Ends the scoring of a frame with one of the `NOT_JUDGED` verdicts."""

    def __init__(self, verdict: str, reason: str) -> None:
        super().__init__(reason)
        self.verdict, self.reason = verdict, reason


def check_signal(signal: Floats, spectrum: Spectrum) -> None:
    """Raise `NotJudgedError` if the samples themselves cannot be trusted."""
    if len(signal) < _FEWEST_SAMPLES:
        raise NotJudgedError(UNSUPPORTED, f"{len(signal)} samples are too few to judge")
    low, high = signal.min(), signal.max()
    if low == high:
        raise NotJudgedError(BAD_SIGNAL, "the signal is flat; check the sensor and its cable")
    repeats = signal[1:] == signal[:-1]
    repeat_count = np.count_nonzero(repeats)
    if repeat_count > len(signal) / 8 and len(np.unique(signal)) < _FEWEST_LEVELS:
        raise NotJudgedError(STOPPED, "the signal barely moves the recorder's last digit")
    if _is_hum(spectrum):
        raise NotJudgedError(BAD_SIGNAL, "only mains hum; check the sensor, its cable and shield")
    clipped = (np.count_nonzero(signal == low) + np.count_nonzero(signal == high)) / len(signal)
    if clipped > _MOST_CLIPPED:
        raise NotJudgedError(
            BAD_SIGNAL, f"{clipped:.0%} of the samples are clipped; use a wider range"
        )
    if repeat_count >= 8 and _drops_out(repeats & (signal[1:] != low) & (signal[1:] != high)):
        raise NotJudgedError(BAD_SIGNAL, "the signal drops out; check the cable and the recorder")


def _drops_out(repeats: np.typing.NDArray[np.bool_]) -> bool:
    """Look for a stretch of one value, longer than a coarse recorder gives by chance."""
    still = repeats[: len(repeats) // 8 * 8].view(np.uint64) == _EIGHT_REPEATS
    if not still.any():
        return False
    by_chance = np.count_nonzero(repeats[1:] & ~repeats[:-1]) / (np.count_nonzero(~repeats) + 1)
    blocks = 1 if by_chance < 0.05 else 32
    return bool(np.convolve(still, np.ones(blocks), "valid").max() >= blocks)


@remembered
def _beside_mains(count: int, seconds: float) -> Floats:
    """Return for each mains 0 at those of lines 1 to `count` that hum can reach, and then all 1."""
    hz, mains_hz = np.arange(1, count + 1) / seconds, np.array(MAINS_HZ)[:, None]
    nearest_hz = np.clip(np.rint(hz / mains_hz), 1, _HUM_HARMONICS) * mains_hz
    beside = np.abs(hz - nearest_hz) > 3 / seconds + _MAINS_TOLERANCE * hz
    return np.vstack([beside, np.ones(count)]).astype(np.float32)


def _is_hum(spectrum: Spectrum) -> bool:
    """Say whether mains hum is most of the signal, and the rest is nothing or plain noise."""
    power = spectrum.hann
    masks = _beside_mains(len(power), spectrum.seconds)
    *rests, total = (masks @ power).tolist()
    for mains_hz, mask, rest in zip(MAINS_HZ, masks, rests, strict=False):
        share = rest / (total + 1e-20)
        if share < 1e-3 or (share < 0.5 and _is_noise(power * mask)):
            return not _slips(power, spectrum.seconds, mains_hz)
    return False


def _slips(power: Floats, seconds: float, mains_hz: float) -> bool:
    """Say whether the tone at the mains stands just below it, as a two-pole motor's shaft does."""
    mains_line = round(mains_hz * seconds)
    reach = 5 + round(_MAINS_TOLERANCE * mains_line)
    lines = np.arange(max(mains_line - reach, 1), min(mains_line + reach, len(power)))
    tone = power[lines - 1]
    if not len(tone) or tone.max() < 50 * np.median(power[: 4 * mains_line + reach]):
        return False
    tone = np.where(tone > 0.01 * tone.max(), tone, 0)
    return bool(tone @ lines < tone.sum() * ((1 - _LEAST_SLIP) * mains_hz * seconds - 0.05))


@lru_cache(maxsize=1)
def _off_smooth_slope() -> Floats:
    """Return the matrix that leaves what a smooth slope does not explain of the bands' levels."""
    slopes = np.vander(np.log(np.arange(1.5, _BANDS + 1)), 4)
    return (np.eye(_BANDS) - slopes @ np.linalg.pinv(slopes)).astype(np.float32)


def _is_noise(power: Floats) -> bool:
    """Say whether a spectrum is featureless, as a whole or up to where a filter cuts it off."""
    if _is_featureless(power):
        return True
    bands = power[: len(power) // _BANDS * _BANDS].reshape(_BANDS, -1)
    means = bands.sum(axis=1) / np.maximum((bands > 0).sum(axis=1), 1)
    passed = means[1:4].sum() / 3
    if means[-1] > passed / 10 or (means[2:] > 2 * np.minimum.accumulate(means[1:-1])).any():
        return False
    cut = 1 + int(np.argmax(means[1:] < passed / 2))
    tones = bands[1:].max(axis=1) > (math.log(len(power)) + 9) * means[:-1]
    return cut > 3 and not tones.any() and _is_featureless(bands[:cut].ravel())


def _is_featureless(power: Floats) -> bool:
    """Say whether a spectrum is that of electronic noise: no resonance and no tone."""
    width = int(0.75 * len(power)) // (_BANDS + 1)  # a recorder's filter shapes the top
    if width < 2:
        return False
    bands = power[: (_BANDS + 1) * width].reshape(-1, width)
    counts = (bands > 0).sum(axis=1)
    if counts.min() < 2:
        return False
    means = bands.sum(axis=1) / counts
    # Under Hann's window, about every second line is independent.
    bumps = _off_smooth_slope() @ np.log(means[1:])
    if bumps**2 @ counts[1:] / (2 * _BANDS) > 2.2:
        return False
    highest = math.log(len(power)) + 9
    if (bands[1:].max(axis=1) > highest * means[1:]).any():
        return False
    # The lowest band may slope steeply, so there each line is held against its neighbours.
    near = np.lib.stride_tricks.sliding_window_view(power[: width + 24], 25)
    floor = np.sort(near, axis=1)[:, 16]
    return not ((near[:, 12] > 3 * highest * floor) & (floor > 0)).any()


def check_broadband(spectrum: Spectrum) -> None:
    """Raise `NotJudgedError` for pure tones: whitening would read their rounding as impacts."""
    power = spectrum.hann
    tones = min(_TONE_LINES, len(power) // 8)
    least = _LEAST_NOISE * power.sum()
    if np.count_nonzero(power >= least) > tones:  # settles most frames without a partition
        return
    if np.partition(power, -tones)[:-tones].sum() < least:
        raise NotJudgedError(BAD_SIGNAL, "only pure tones or drift, which no machine gives")


def check_running(spectrum: Spectrum, unit: Unit) -> None:
    """Raise `NotJudgedError` if nothing shows that a machine runs: silence is not health."""
    if unit.in_g and spectrum.rms * unit.in_g < _RESTING_G:
        raise NotJudgedError(STOPPED, f"the vibration is below {_RESTING_G:g} g")
    power = spectrum.hann
    for mains_hz, mask in zip(MAINS_HZ, _beside_mains(len(power), spectrum.seconds), strict=False):
        if _is_noise(power * mask) and not _slips(power, spectrum.seconds, mains_hz):
            if spectrum.rms * (unit.in_g or 0) > _LOUDEST_REST_G:
                raise NotJudgedError(BAD_SIGNAL, "only loud noise; check the sensor and its cable")
            raise NotJudgedError(
                STOPPED, "only noise: the machine is at rest, or the sensor is not on it"
            )
