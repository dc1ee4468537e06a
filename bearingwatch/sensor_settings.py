"""One `[[agent.sensors]]` table: where a sensor's samples come from, and what they mean."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from bearingwatch.errors import BearingwatchError
from bearingwatch.kinematics import MAX_FRAME_SECONDS, MAX_RPM
from bearingwatch.topics import check_name
from bearingwatch.typed_text import as_seen, folded
from bearingwatch.validation_faults import cause_of

STANDARD_INPUT = "-"
MAX_INPUT_CHANNELS = 64
MIN_DEVICE_RATE_HZ, MAX_DEVICE_RATE_HZ = 8000, 48_000

InAnyCase = BeforeValidator(lambda value: folded(value) if isinstance(value, str) else value)
_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
_Sensitivities = Annotated[tuple[Annotated[float, Field(ge=1e-6, le=1e12)], ...], _OneOrMore]
_Channels = Annotated[tuple[Annotated[int, Field(ge=0, lt=MAX_INPUT_CHANNELS)], ...], _OneOrMore]


class SensorSettings(BaseModel):
    """A sensor on an audio device or a pipe."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: Annotated[str, AfterValidator(as_seen)] = Field(description="Its name in the register.")
    device: str = Field(
        default="",
        description="A serial number, a USB port or part of a name. Give this or `pipe`.",
    )
    pipe: Path | None = Field(default=None, description="A named pipe, or `-` for standard input.")
    format: Annotated[Literal["s16le", "s24le", "s32le", "f32le"] | None, InAnyCase] = Field(
        default=None, description="A pipe's samples. `s24le` has three bytes."
    )
    bits: Literal[16, 24] = Field(default=24, description="A device's samples.")
    rate_hz: float = Field(
        default=48_000.0,
        ge=100,
        le=1e6,
        description=f"Sample rate. A pipe must state it; a device takes {MIN_DEVICE_RATE_HZ:,} "
        f"to {MAX_DEVICE_RATE_HZ:,}.",
    )
    channels: _Channels = Field(
        default=(0,),
        min_length=1,
        max_length=3,
        description="One to three, counted from 0, such as `[0, 1, 2]`.",
    )
    input_channels: int | None = Field(
        default=None,
        ge=1,
        le=MAX_INPUT_CHANNELS,
        description="How many the input has in all; by default, up to the highest in use.",
    )
    mv_per_g: _Sensitivities = Field(
        default=(),
        description="The accelerometer's [sensitivity](sensors.md#sensitivity): one, or a list.",
    )
    full_scale_v: float | None = Field(
        default=None, ge=1e-6, le=1e3, description="The peak voltage that reads as full scale."
    )
    counts_per_g: _Sensitivities = Field(
        default=(), description="What a sample reads at 1 g, in place of `mv_per_g`."
    )
    slowest_rpm: float | None = Field(
        default=None,
        gt=0,
        le=MAX_RPM,
        description="Below 480 rpm, frames hold 20 revolutions, up to 60 s and 16 MiB.",
    )
    frame_seconds: float | None = Field(
        default=None,
        ge=0.25,
        le=MAX_FRAME_SECONDS,
        description="A frame's length, set outright. Otherwise 1 s, or as `slowest_rpm` needs.",
    )
    rpm_from: Path | None = Field(
        default=None, description="A file or pipe of [speed readings](sensors.md#measured-speed)."
    )
    rpm_factor: float = Field(default=1.0, gt=0, description="Turns a reading into shaft rpm.")
    rpm_max_age_s: float = Field(
        default=5.0, gt=0, le=60, description="How long a reading is used."
    )

    @property
    def input(self) -> str | Path:
        """What it reads. Sensors with the same input share it."""
        return self.pipe or self.device

    @model_validator(mode="after")
    def _check_input(self) -> Self:
        given = self.model_fields_set
        if bool(self.device.strip()) == bool(self.pipe):
            raise ValueError("give either device or pipe")
        if self.pipe and ("bits" in given or not self.format or "rate_hz" not in given):
            raise ValueError("a pipe needs its format and its rate, and takes no bits")
        if self.device and self.format:
            raise ValueError("format is for a pipe; a device takes bits")
        if self.device and not MIN_DEVICE_RATE_HZ <= self.rate_hz <= MAX_DEVICE_RATE_HZ:
            raise ValueError(
                f"a device's rate is from {MIN_DEVICE_RATE_HZ} to {MAX_DEVICE_RATE_HZ} Hz"
            )
        if len(set(self.channels)) < len(self.channels):
            raise ValueError("a channel is named twice")
        if self.input_channels and max(self.channels) >= self.input_channels:
            raise ValueError(f"channels count from 0, so the last is {self.input_channels - 1}")
        return self

    @model_validator(mode="after")
    def _check_sensitivity(self) -> Self:
        if self.mv_per_g and self.counts_per_g:
            raise ValueError("give mv_per_g or counts_per_g, not both")
        if self.full_scale_v and not self.mv_per_g:
            raise ValueError("full_scale_v needs mv_per_g")
        if len(self.mv_per_g or self.counts_per_g) not in (0, 1, len(self.channels)):
            raise ValueError("give one sensitivity, or one for each channel")
        return self


def sensor_from(given: Mapping[str, object], origin: str) -> SensorSettings:
    """Check one sensor's settings. `origin` says in a refusal where they were given."""
    try:
        sensor = SensorSettings.model_validate(given)
        check_name(sensor.name)
    except BearingwatchError as error:
        raise BearingwatchError(f"{origin}: {error}") from None
    except ValidationError as error:
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = "".join(f"{step}: " for step in fault["loc"][:1])
        text = cause_of(fault)
        if fault["type"] == "extra_forbidden":
            text = f"unknown setting; there are {', '.join(SensorSettings.model_fields)}"
        raise BearingwatchError(f"{origin}: {key}{text}") from None
    return sensor
