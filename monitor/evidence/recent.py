"""The frames last heard, in memory: a level is raised only after its frames have passed."""

import bisect
import threading
import time
from operator import attrgetter

from bearingwatch.frame import Flags, Frame
from bearingwatch.schema import LIVE, REPLAY
from monitor.status import Key

_OVERHEAD_BYTES = 1024
_start_of = attrgetter("start_ns")


class Recent:
    """Each bearing's frames in the order of their own time. Any thread may use it."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._frames: dict[Key, list[Frame]] = {}
        self._heard_s: dict[Key, float] = {}
        self.size = 0

    def add(self, frame: Frame) -> None:
        """Take a frame. Like its row, it replaces one of the same time."""
        key = Key(frame.sensor, REPLAY if frame.flags & Flags.REPLAY else LIVE)
        with self._lock:
            frames = self._frames.setdefault(key, [])
            place = bisect.bisect_left(frames, frame.start_ns, key=_start_of)
            if place < len(frames) and frames[place].start_ns == frame.start_ns:
                self.size -= _size(frames.pop(place))
            frames.insert(place, frame)
            self.size += _size(frame)
            self._heard_s[key] = time.monotonic()
            while self.size > self._max_bytes:
                self._drop(max(self._frames, key=lambda each: len(self._frames[each])), 1)

    def of(self, key: Key) -> list[Frame]:
        """Return a bearing's frames, oldest first."""
        with self._lock:
            return list(self._frames.get(key, ()))

    def quiet_s(self) -> dict[Key, float]:
        """Return how long ago each bearing that has frames here was last heard."""
        with self._lock:
            now_s = time.monotonic()
            return {key: now_s - heard_s for key, heard_s in self._heard_s.items()}

    def trim(self, key: Key, up_to_ns: float, *, keep: int) -> None:
        """Of the frames up to this time, keep only the last few."""
        with self._lock:
            count = bisect.bisect_right(self._frames.get(key, ()), up_to_ns, key=_start_of)
            if count > keep:
                self._drop(key, count - keep)

    def _drop(self, key: Key, count: int) -> None:
        frames = self._frames[key]
        self.size -= sum(map(_size, frames[:count]))
        del frames[:count]
        if not frames:
            del self._frames[key], self._heard_s[key]


def _size(frame: Frame) -> int:
    return frame.samples.nbytes + _OVERHEAD_BYTES
