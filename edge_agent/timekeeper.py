"""Turns a live source's steady time into the plant's, once for each frame."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from bearingwatch import wire
from bearingwatch.frame import Flags, Frame
from edge_agent import clock
from edge_agent.logbook import Logbook, Run
from edge_agent.outbox import Answer
from edge_agent.parcel import Parcel
from edge_agent.plant_time import AGREE_S, PlantTime
from edge_agent.schedule import to_ns
from edge_agent.spool import Spool
from edge_agent.spool_file import SpoolError

_LOOK_EVERY_S = 1.0
_IN_MEMORY_S = 2.0

log = logging.getLogger(__name__)


class Timekeeper:
    """Frames made before a scorer has told the time are undated, and no scorer stores those.

    They are dated as they are sent, by an offset that the logbook keeps. A healthy run writes
    the logbook three or four times, however long it lasts.
    """

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._time = PlantTime()
        self._looked_s = 0.0
        self._at_risk: dict[str, int] = {}
        self._saved = spool.logbook()
        self._last_frames_s = spool.last_frames_s()
        try:
            self._book = Logbook.model_validate_json(self._saved or "{}")
        except ValidationError:
            log.warning("the spool's logbook is damaged: undated frames keep this machine's time")
            self._book = Logbook()
        if self._book.is_running:
            self._book.gaps += 1
            self._book.gap_frames_max += self._book.frames_at_risk
            log.warning(
                "the last run was killed or lost power, so up to %d of its last frames are "
                "missing (gap %d of this agent)",
                self._book.frames_at_risk,
                self._book.gaps,
            )
        self._run = Run(
            machine_boot=clock.machine_boot(),
            epoch_offset_s=clock.EPOCH_OFFSET_S,
            started_s=clock.now_s(),
        )
        waiting = [run for run in self._book.runs if run.boot_ids & self._last_frames_s.keys()]
        self._book.runs, self._book.is_running = [*waiting, self._run], True
        self._book.frames_at_risk = 0
        self.tick()

    @property
    def gaps(self) -> int:
        """How many runs with this spool were killed."""
        return self._book.gaps

    @property
    def gap_frames_max(self) -> int:
        """The most frames that those runs can have lost."""
        return self._book.gap_frames_max

    @property
    def clock_error_s(self) -> float | None:
        """How far this machine's clock is ahead of the scorers'; None until one has answered."""
        if not self._time.is_known:
            return None
        return round(clock.stepped_s() - self._time.offset_s(clock.now_s()), 3)

    def stamp(self, frame: Frame) -> Frame:
        """Return a new frame in the plant's time, or else marked as undated."""
        # A bound needs a write only when it changes. A count would need one for each frame.
        at_risk = int(_IN_MEMORY_S / frame.seconds) + 1
        if (more := at_risk - self._at_risk.get(frame.sensor, 0)) > 0:
            self._at_risk[frame.sensor] = at_risk
            self._book.frames_at_risk += more
        if not self._time.is_known and frame.boot_id not in self._run.boot_ids:
            self._run.boot_ids.add(frame.boot_id)
            self._save()
        elif more > 0:
            self._save()
        if self._time.is_known:
            offset_ns = to_ns(self._time.offset_s(clock.now_s()))
            # Whole milliseconds: InfluxDB stores a time with every field, and jitter packs badly.
            return replace(frame, start_ns=round(frame.start_ns + offset_ns, -6))
        return replace(frame, flags=frame.flags | Flags.UNDATED)

    def date(self, parcel: Parcel) -> Parcel:
        """Return a waiting frame as it is to be sent."""
        if not (self._time.is_known and wire.is_undated(parcel.payload)):
            return parcel
        run = next((run for run in self._book.runs if parcel.id.boot_id in run.boot_ids), None)
        offset_s, is_guess = (run.offset_s or 0.0, run.is_guess) if run else (0.0, True)
        flags = Flags.CLOCK_UNSYNCED if is_guess else Flags.NONE
        return parcel._replace(payload=wire.dated(parcel.payload, to_ns(offset_s), flags))

    def hear(self, answers: Iterable[Answer]) -> bool:
        """Learn from acks. Say whether undated frames have just become fit to be stored."""
        was_known = self._time.is_known
        for _, ack, arrived_s in answers:
            if (
                ack.time_s
                and ack.time_s > clock.EARLIEST_S
                and self._time.hear(ack.time_s, arrived_s, stepped_s=clock.stepped_s())
            ):
                log.warning(
                    "frames now follow the scorers' time; this machine's clock is %+.1f s from it",
                    self.clock_error_s,
                )
        if was_known or not self._time.is_known:
            return False
        self._book.date_runs(self._time.offset_s(clock.now_s()), self._last_frames_s)
        if any(run.is_guess for run in self._book.runs):
            log.warning(
                "frames from before a reboot had no believable clock: their time is a guess"
            )
        self._save()
        return True

    def tick(self, frames_in_memory: int = 0) -> None:
        """Note what the wall clock does and what is not on disk, in case this run is cut short."""
        if clock.now_s() < self._looked_s + _LOOK_EVERY_S:
            return
        self._looked_s = clock.now_s()
        usual = sum(self._at_risk.values())
        # On a full disk they pile up. Rounding up to a power of two keeps the writes few.
        piled = 2 ** (frames_in_memory + usual).bit_length()
        self._book.frames_at_risk = piled if frames_in_memory > usual else usual
        if not self._time.is_known:
            self._run.is_synchronised = clock.is_synchronised()
            if abs(clock.stepped_s() - self._run.stepped_s) > AGREE_S:
                self._run.stepped_s = clock.stepped_s()
        self._save()

    def sign_off(self) -> None:
        """Note that every frame of this run is stored or in the spool."""
        self._book.is_running = False
        self._save()

    def _save(self) -> None:
        if (text := self._book.model_dump_json()) != self._saved:
            with suppress(SpoolError):  # `tick` tries again, and live frames do not need the disk
                self._spool.save_logbook(text)
                self._saved = text
