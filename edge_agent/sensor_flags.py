"""The flags that describe one real sensor, for `agent` and `record` alike."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from bearingwatch.errors import BearingwatchError

if TYPE_CHECKING:
    from bearingwatch.sensor_settings import SensorSettings

Device = Annotated[str | None, Option(help="An audio input, as `bearingwatch devices` names it.")]
Pipe = Annotated[Path | None, Option(help="A named pipe of raw samples; - is standard input.")]
Format = Annotated[str | None, Option("--format", help="A pipe's: s16le, s24le, s32le or f32le.")]
Bits = Annotated[int | None, Option(help="A device's: 16 or 24. [default: 24]")]
Rate = Annotated[float | None, Option("--rate", help="Sample rate in Hz. [a device's: 48000]")]
Channels = Annotated[str | None, Option(help="One to three, such as 0,1,2. [default: 0]")]
InputChannels = Annotated[int | None, Option(help="How many channels the input has in all.")]
MvPerG = Annotated[str | None, Option(help="The accelerometer's sensitivity.")]
FullScaleV = Annotated[float | None, Option(help="The input's peak volts at full scale.")]
CountsPerG = Annotated[str | None, Option(help="What a sample reads at 1 g.")]
SlowestRpm = Annotated[float | None, Option(help="Make frames long enough for this speed.")]
RpmFrom = Annotated[Path | None, Option(help="A file or pipe of a tachometer's readings.")]

_LISTS = ("channels", "mv_per_g", "counts_per_g")


def flagged_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of a command's parameters that were given and are a sensor's settings."""
    from bearingwatch.sensor_settings import SensorSettings

    given = {**parameters, "format": parameters["sample_format"]}
    return {
        key: given[key].split(",") if key in _LISTS else given[key]
        for key in SensorSettings.model_fields
        if given.get(key) is not None
    }


def chosen_sensors(
    configured: Sequence["SensorSettings"], names: Sequence[str], flagged: Mapping[str, Any]
) -> list["SensorSettings"]:
    """Return the sensor that the flags describe, or else the named or all configured ones."""
    from bearingwatch.sensor_settings import sensor_from

    if flagged.keys() & {"device", "pipe"}:
        if len(names) != 1:
            raise BearingwatchError("--device and --pipe describe one sensor: give one --sensor")
        return [sensor_from({**flagged, "name": names[0]}, "on the command line")]
    known = [each.name for each in configured]
    unknown = [name for name in names if name not in known]
    if unknown or not known:
        problem = f"the sensor {unknown[0]!r} is not" if unknown else "no sensor is"
        raise BearingwatchError(
            f"{problem} configured: add [[agent.sensors]] to the settings, or give --device or "
            "--pipe. `bearingwatch agent --simulate` sends a simulated signal"
        )
    if flagged:
        raise BearingwatchError(
            f"set {next(iter(flagged))} in [[agent.sensors]]: its flag needs --device or --pipe"
        )
    return [each for each in configured if not names or each.name in names]
