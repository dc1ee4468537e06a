"""The delivery policy: which frame is sent, resent, put on disk or forgotten, and when.

It has no clock and no socket. The caller says what time it is and does the sending.
"""

import logging
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from bearingwatch.ack import Ack, AckStatus, payload_digest
from edge_agent.parcel import FrameId, Parcel
from edge_agent.spool import Spool
from edge_agent.spool_file import SpoolError
from edge_agent.tally import Tally

SPILL_AFTER_S = 1.8  # with a tick and a write, a frame is on disk within two seconds
RESEND_AFTER_S = 5.0
RETRY_AFTER_S = 2.0
MEMORY_BYTES = 64 * 2**20
LIVE_WINDOW_FRAMES = 512  # well below the 1,000 that Mosquitto queues for a scorer
LIVE_WINDOW_BYTES = 32 * 2**20
BACKLOG_WINDOW_FRAMES = 32
BACKLOG_WINDOW_BYTES = 4 * 2**20
_SPILL_TOGETHER_S = 0.5  # frames that are nearly due share one disk write

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    """An ack, the sensor that its topic names, and when it came."""

    sensor: str
    ack: Ack
    arrived_s: float


class _Window:
    """Frames that were sent and are not yet answered, each with the time to give up waiting."""

    def __init__(self, max_frames: int, max_bytes: int) -> None:
        self.max_frames = max_frames
        self.deadlines_s: dict[FrameId, float] = {}
        self._sizes: dict[FrameId, int] = {}
        self._free_bytes = max_bytes

    @property
    def has_room(self) -> bool:
        return len(self._sizes) < self.max_frames and self._free_bytes > 0

    def enter(self, parcel: Parcel, now_s: float) -> Parcel:
        self.deadlines_s[parcel.id] = now_s + RESEND_AFTER_S
        self._sizes[parcel.id] = len(parcel.payload)
        self._free_bytes -= len(parcel.payload)
        return parcel

    def leave(self, frame_id: FrameId) -> bool:
        self._free_bytes += self._sizes.pop(frame_id, 0)
        return self.deadlines_s.pop(frame_id, None) is not None

    def expire(self, now_s: float) -> list[FrameId]:
        late = [frame_id for frame_id, due_s in self.deadlines_s.items() if due_s <= now_s]
        return [frame_id for frame_id in late if self.leave(frame_id)]


class Outbox:
    """Keeps each frame, in memory and then in the spool, until a scorer has settled it.

    `date` turns a frame as it is kept into the frame as it is sent.
    """

    def __init__(self, spool: Spool, date: Callable[[Parcel], Parcel] = lambda same: same) -> None:
        self._date = date
        self.tally = Tally(sent=len(spool))
        self.spool = spool
        self._memory: OrderedDict[FrameId, tuple[Parcel, float]] = OrderedDict()
        self._memory_bytes = 0
        self._unsent: OrderedDict[FrameId, Parcel] = OrderedDict()
        self._live = _Window(LIVE_WINDOW_FRAMES, LIVE_WINDOW_BYTES)
        self._backlog = _Window(1, BACKLOG_WINDOW_BYTES)
        self._backlog_is_busy = False  # saves searching the spool when all of it is in flight
        self._spool_failed_s: float | None = None

    def __len__(self) -> int:
        return len(self._memory) + len(self.spool)

    def add(self, parcel: Parcel, now_s: float) -> None:
        """Take on a new frame."""
        self.tally.sent += 1
        self._memory[parcel.id] = parcel, now_s
        self._memory_bytes += len(parcel.payload)
        self._unsent[parcel.id] = parcel
        if self._memory_bytes > MEMORY_BYTES:
            self._spill(list(self._memory), now_s)
        while self._memory_bytes > MEMORY_BYTES:
            self._forget(next(iter(self._memory)))
            self.tally.dropped += 1

    def next_to_send(self, now_s: float) -> Parcel | None:
        """Return a frame to publish now, live ones first; None if the windows allow none."""
        if self._unsent and self._live.has_room:
            return self._live.enter(self._date(self._unsent.popitem(last=False)[1]), now_s)
        if len(self.spool) and self._backlog.has_room and not self._backlog_is_busy:
            if parcel := self.spool.next_except(self._in_flight()):
                return self._backlog.enter(self._date(parcel), now_s)
            self._backlog_is_busy = True
        return None

    def settle(self, answers: Iterable[Answer]) -> None:
        """Act on acks. One that names no waiting frame is ignored."""
        on_disk: dict[FrameId, float] = {}
        for sensor, ack, arrived_s in answers:
            if (frame_id := self._named_by(sensor, ack)) is None:
                continue
            if ack.status is AckStatus.RETRY:
                for window in (self._live, self._backlog):
                    if frame_id in window.deadlines_s:
                        window.deadlines_s[frame_id] = arrived_s + RETRY_AFTER_S
            elif ack.status is AckStatus.REJECTED:
                with suppress(SpoolError):  # it stays, and must not cost the others their acks
                    self.reject(frame_id, ack.reason)
            else:
                self._land(frame_id)
                if parcel := self._forget(frame_id):
                    self.tally.count_stored(arrived_s - parcel.captured_s)
                else:
                    on_disk[frame_id] = arrived_s
        if on_disk and len(self.spool):
            for captured_s in self.spool.remove(on_disk):
                self.tally.count_stored(max(on_disk.values()) - captured_s)

    def reject(self, frame_id: FrameId, reason: str) -> None:
        """Move a frame to quarantine."""
        if parcel := self._find(frame_id):
            self.spool.quarantine(parcel, reason)
            self._forget(frame_id)
            self.tally.rejected += 1
            self.tally.last_rejection = f"{frame_id.sensor}, frame {frame_id.sequence}: {reason}"
        self._land(frame_id)

    def tick(self, now_s: float) -> None:
        """Give up on late acks, and put frames that have waited too long on disk."""
        self._expire(now_s)
        if self._memory and next(iter(self._memory.values()))[1] <= now_s - SPILL_AFTER_S:
            until_s = now_s - SPILL_AFTER_S + _SPILL_TOGETHER_S
            old = takewhile(lambda frame_id: self._memory[frame_id][1] <= until_s, self._memory)
            self._spill(old, now_s)

    def resend_all(self) -> None:
        """Stop waiting for acks, as when the connection is lost: they are not kept for us."""
        self._expire(float("inf"))

    def spill_all(self) -> None:
        """Put every waiting frame on disk, as at shutdown."""
        try:
            self._move_to_spool(list(self._memory))
        except SpoolError:  # if it was damaged, it has been rebuilt
            self._move_to_spool(list(self._memory))

    def _expire(self, now_s: float) -> None:
        for frame_id in self._live.expire(now_s):
            self._backlog_is_busy = False
            if frame_id in self._memory:
                self._unsent[frame_id] = self._memory[frame_id][0]
        if self._backlog.expire(now_s):
            self._backlog_is_busy = False
            self._backlog.max_frames = max(self._backlog.max_frames // 2, 1)

    def _land(self, frame_id: FrameId) -> None:
        self._backlog_is_busy = False
        self._live.leave(frame_id)
        if self._backlog.leave(frame_id):
            self._backlog.max_frames = min(self._backlog.max_frames + 1, BACKLOG_WINDOW_FRAMES)

    def _spill(self, frame_ids: Iterable[FrameId], now_s: float) -> None:
        if self._spool_failed_s is not None and now_s < self._spool_failed_s + RESEND_AFTER_S:
            return
        try:
            self._move_to_spool(list(frame_ids))
        except SpoolError as error:
            if self._spool_failed_s is None:
                log.warning("%s; frames wait in memory until it can be written", error)
            self._spool_failed_s = now_s
        else:
            self._spool_failed_s = None

    def _move_to_spool(self, frame_ids: list[FrameId]) -> None:
        if not frame_ids:
            return
        self.tally.dropped += self.spool.add(self._memory[frame_id][0] for frame_id in frame_ids)
        self._backlog_is_busy = False
        for frame_id in frame_ids:
            self._forget(frame_id)

    def _forget(self, frame_id: FrameId) -> Parcel | None:
        if frame_id not in self._memory:
            return None
        parcel, _ = self._memory.pop(frame_id)
        self._unsent.pop(frame_id, None)
        self._memory_bytes -= len(parcel.payload)
        return parcel

    def _in_flight(self) -> set[FrameId]:
        return self._live.deadlines_s.keys() | self._backlog.deadlines_s.keys()

    def _find(self, frame_id: FrameId) -> Parcel | None:
        kept = self._memory[frame_id][0] if frame_id in self._memory else self.spool.get(frame_id)
        return kept and self._date(kept)

    def _named_by(self, sensor: str, ack: Ack) -> FrameId | None:
        if ack.boot_id is None or ack.sequence is None:
            suspects = []
        else:
            suspects = [FrameId(sensor, ack.boot_id, ack.sequence)]
            if ack.digest is None:
                return suspects[0]
        # A frame damaged on the way matches no digest of ours, and so is simply sent again.
        suspects += [frame_id for frame_id in self._in_flight() if frame_id.sensor == sensor]
        for frame_id in suspects:
            if (parcel := self._find(frame_id)) and payload_digest(parcel.payload) == ack.digest:
                return frame_id
        return None
