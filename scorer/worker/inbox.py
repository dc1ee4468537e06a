"""Messages that wait to be scored, bounded in bytes."""

import threading
from collections import deque
from typing import NamedTuple

_OVERHEAD_BYTES = 512  # so that a flood of empty messages is bounded too


class Message(NamedTuple):
    """What arrived on a frame topic. It may be anything."""

    topic: str
    payload: bytes

    @property
    def size_bytes(self) -> int:
        """About how much memory it holds."""
        return len(self.topic) + len(self.payload) + _OVERHEAD_BYTES


class Inbox:
    """A queue from the network thread to the scoring thread."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._messages: deque[Message] = deque()
        self._changed = threading.Condition()

    def offer(self, message: Message) -> bool:
        """Add a message, or say that there is no room. An empty inbox takes one of any size."""
        with self._changed:
            if self._messages and self._bytes + message.size_bytes > self._max_bytes:
                return False
            self._messages.append(message)
            self._bytes += message.size_bytes
            self._changed.notify()
            return True

    def take(self, timeout_s: float) -> Message | None:
        """Return the oldest message, or None if none comes in time."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._messages, timeout_s):
                return None
            message = self._messages.popleft()
            self._bytes -= message.size_bytes
            return message
