"""One sensor's frames: its channels of an input, with their unit and the shaft's speed."""

import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame, SampleFormat
from bearingwatch.kinematics import MAX_RPM, Kinematics
from bearingwatch.sensor_settings import SensorSettings
from bearingwatch.units import Unit
from bearingwatch.wire import MAX_FRAME_BYTES
from edge_agent.capture.cutter import Cutter
from edge_agent.capture.inputs import Input
from edge_agent.capture.sensitivity import g_per_count
from edge_agent.capture.tachometer import Tachometer
from edge_agent.schedule import new_boot_id, to_ns

_HEADER_ROOM_BYTES = 2**16
_LARGEST_SAMPLE = 1e20  # times any sensitivity, it still fits float32

log = logging.getLogger(__name__)


class Sensor:
    """It outlives its input, so that sequence and times carry on after a replugging.

    Attributes:
        seconds: How much signal its frames have held.
        flaw: What is wrong with its latest samples; blank if nothing.
    """

    def __init__(self, settings: SensorSettings, tachometer: Tachometer | None) -> None:
        self.settings = settings
        self.cutter = Cutter(settings.rate_hz, self._frame_length)
        self.seconds = 0.0
        self.flaw = ""
        self._tachometer = tachometer
        self._boot_id = new_boot_id()
        self._sequence = 0
        self._format = SampleFormat.FLOAT32
        self._scales: list[float] | None = None
        self._longest = (MAX_FRAME_BYTES - _HEADER_ROOM_BYTES) // 4 // len(settings.channels)
        if (settings.frame_seconds or 0) * settings.rate_hz > self._longest:
            raise BearingwatchError(
                f"{settings.name}: at this rate a frame holds at most "
                f"{self._longest // settings.rate_hz:g} s. Lower the rate or frame_seconds"
            )

    @property
    def speed_trouble(self) -> str:
        """Why its frames go without a measured speed; blank if they have one or need none."""
        if not self._tachometer or self._latest_rpm() is not None:
            return ""
        why = self._tachometer.problem or f"none in range for {self.settings.rpm_max_age_s:g} s"
        return f"no speed from {self._tachometer.path} ({why}), so the register's is used"

    def attach(self, source: Input) -> None:
        """Take the sample format and the calibration of a newly opened input."""
        self._format = source.encoding.sample_format
        self._scales = g_per_count(self.settings, source.encoding.full_scale, source.calibration)
        if self._scales is None and not self._sequence:
            log.warning(
                "%s has no sensitivity: faults are scored, but levels in g and mm/s are not",
                self.settings.name,
            )

    def frames(self, block: NDArray[Any], arrived_s: float, flags: Flags) -> Iterator[Frame]:
        """Take a block of all the input's channels, and yield the frames that it completes."""
        own = block[list(self.settings.channels)]
        if own.dtype.kind == "f" and not np.abs(own).max() < _LARGEST_SAMPLE:
            self.flaw = "some samples are NaN or absurdly large: check the format"
            self.cutter.lose()
            return
        for start_s, samples, after_loss in self.cutter.add(own, arrived_s):
            seconds = samples.shape[1] / self.settings.rate_hz
            scales = self._scales or [1.0]
            has_one_scale = len(set(scales)) == 1
            self.flaw = ""
            self.seconds += seconds
            self._sequence += 1
            yield Frame(
                sensor=self.settings.name,
                boot_id=self._boot_id,
                sequence=self._sequence - 1,
                start_ns=to_ns(start_s),
                rate_hz=self.settings.rate_hz,
                samples=samples
                if has_one_scale
                else np.multiply(samples, np.c_[scales], dtype=np.float32),
                sample_format=self._format if has_one_scale else SampleFormat.FLOAT32,
                scale=scales[0] if has_one_scale else 1.0,
                unit=Unit.G if self._scales else Unit.UNKNOWN,
                rpm=self._rpm_during(start_s, start_s + seconds),
                flags=flags | Flags.OVERRUN if after_loss else flags,
            )

    def _frame_length(self) -> int:
        settings = self.settings
        rpm = settings.slowest_rpm or self._latest_rpm()
        seconds = settings.frame_seconds or Kinematics(rpm=rpm).frame_seconds
        return min(math.floor(seconds * settings.rate_hz + 0.5), self._longest)

    def _latest_rpm(self) -> float | None:
        meter = self._tachometer
        return self._as_rpm(meter.latest(self.settings.rpm_max_age_s)) if meter else None

    def _rpm_during(self, start_s: float, end_s: float) -> float | None:
        meter, max_age_s = self._tachometer, self.settings.rpm_max_age_s
        return self._as_rpm(meter.during(start_s, end_s, max_age_s)) if meter else None

    def _as_rpm(self, reading: float | None) -> float | None:
        if reading is None or (rpm := reading * self.settings.rpm_factor) > MAX_RPM:
            return None
        return rpm
