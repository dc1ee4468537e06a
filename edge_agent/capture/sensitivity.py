"""From a sensor's counts to g."""

from bearingwatch.digiducer import Calibration
from bearingwatch.errors import BearingwatchError
from bearingwatch.sensor_settings import SensorSettings


def g_per_count(
    sensor: SensorSettings, full_scale: float, calibration: Calibration | None
) -> list[float] | None:
    """Return a factor for each of the sensor's channels; None where nothing states one."""
    stated = sensor.counts_per_g or sensor.mv_per_g
    if calibration and calibration.is_accelerometer:
        if stated:
            raise BearingwatchError("a Digiducer states its own sensitivity: leave yours out")
        return [calibration.full_scale[channel] / full_scale for channel in sensor.channels]
    if not stated:
        return None
    stated *= len(sensor.channels) // len(stated)
    if sensor.counts_per_g:
        return [1 / counts for counts in stated]
    if calibration and sensor.full_scale_v:
        raise BearingwatchError("this conditioner states its own full_scale_v: leave yours out")
    if calibration:
        volts = [calibration.full_scale[channel] for channel in sensor.channels]
    elif sensor.full_scale_v:
        volts = [sensor.full_scale_v] * len(stated)
    else:
        raise BearingwatchError("mv_per_g needs full_scale_v, the input's peak volts at full scale")
    return [1000 * each / mv / full_scale for each, mv in zip(volts, stated, strict=True)]
