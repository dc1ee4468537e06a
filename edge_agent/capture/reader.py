"""A thread that reads one input for its sensors, and opens it again whenever it fails."""

import logging
import queue
import threading
from collections.abc import Sequence

from bearingwatch.errors import BearingwatchError
from bearingwatch.frame import Flags, Frame
from edge_agent.capture.audio import open_device
from edge_agent.capture.inputs import BLOCK_S, STALL_S, Block, StoppedError
from edge_agent.capture.pipe import is_standard_input, open_pipe
from edge_agent.capture.rate_check import RateCheck
from edge_agent.capture.sensor import Sensor
from edge_agent.clock import now_s

FIRST_RETRY_S, LONGEST_RETRY_S = 0.25, 5.0
MAX_AHEAD_S = 1.0

log = logging.getLogger(__name__)


class Reader(threading.Thread):
    """Puts frames on a queue until it is stopped, or until each sensor has `seconds` of them.

    Attributes:
        description: The input, once it has been opened.
        failure: Why no samples come; blank while they do.
        heard_s: When samples last came, or else when it was made.
    """

    def __init__(
        self,
        sensors: Sequence[Sensor],
        frames: queue.Queue[Frame],
        stop: threading.Event,
        seconds: float,
    ) -> None:
        super().__init__(daemon=True)
        self.sensors = sensors
        self.description = str(sensors[0].settings.input)
        self.failure = ""
        self.heard_s = now_s()
        self.rate_check = RateCheck(sensors[0].settings.rate_hz)
        self._frames = frames
        self._stopping = stop
        self._seconds = seconds - 0.5 / sensors[0].settings.rate_hz
        self._retry_s = FIRST_RETRY_S

    def run(self) -> None:
        """Read, and after any failure try again."""
        while not self._stopping.is_set():
            try:
                self._read()
            except StoppedError:
                return
            except (BearingwatchError, OSError) as error:
                self.failure = str(error)
            except Exception as error:  # a dead thread would leave its sensors silent for good
                log.exception("reading %s failed", self.description)
                self.failure = f"reading failed: {error!r}"
            if is_standard_input(self.sensors[0].settings):
                return
            self._lose()
            self._stopping.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)

    def _read(self) -> None:
        settings = [sensor.settings for sensor in self.sensors]
        with (open_pipe if settings[0].pipe else open_device)(settings, self._stopping) as source:
            self.description = source.description
            for sensor in self.sensors:
                sensor.attach(source)
                log.info("%s reads %s", sensor.settings.name, source.description)
            for block in source.blocks:
                if block is None:
                    self.failure = f"nothing came for {STALL_S:g} s from {source.description}"
                    self._lose()
                else:
                    self._take(block)
        self.failure = f"{self.description} has ended"

    def _take(self, block: Block) -> None:
        self.heard_s, self.failure, self._retry_s = now_s(), "", FIRST_RETRY_S
        if block.after_loss:
            log.warning("samples were lost from %s: the computer fell behind", self.description)
            self._lose()
        self.rate_check.add(block.samples.shape[1], self.heard_s)
        flags = Flags.WRONG_RATE if self.rate_check.trouble else Flags.NONE
        for sensor in self.sensors:
            if sensor.seconds < self._seconds:
                for frame in sensor.frames(block.samples, self.heard_s, flags):
                    self._put(frame)
        if all(sensor.seconds >= self._seconds for sensor in self.sensors):
            raise StoppedError
        # An input that nothing paces, such as a file, must not run into the future.
        ahead_s = max(sensor.cutter.end_s for sensor in self.sensors) - now_s()
        if ahead_s > MAX_AHEAD_S:
            self._stopping.wait(ahead_s - MAX_AHEAD_S)

    def _put(self, frame: Frame) -> None:
        while not self._stopping.is_set():
            try:
                return self._frames.put(frame, timeout=BLOCK_S)
            except queue.Full:
                continue
        raise StoppedError

    def _lose(self) -> None:
        self.rate_check.restart()
        for sensor in self.sensors:
            sensor.cutter.lose()
