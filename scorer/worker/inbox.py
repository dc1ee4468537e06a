"""Messages that wait to be scored: bounded in bytes, and fair between agents."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

_OVERHEAD_BYTES = 1024  # so that a flood of empty messages is bounded too
_TURN_S = 1e-3  # newcomers start ever later, so that a stream of them starves nobody
_HEAD_BYTES, _TAIL_BYTES = 64, 4  # a frame's header and checksum


class Message(NamedTuple):
    """What arrived on a frame topic. It may be anything."""

    topic: str
    payload: bytes

    @property
    def size_bytes(self) -> int:
        """About how much memory it holds."""
        return 2 * len(self.topic) + len(self.payload) + _OVERHEAD_BYTES

    @property
    def sender(self) -> str:
        """The topic up to the agent, whose name the broker vouches for."""
        return self.topic.rsplit("/", 2)[0]


@dataclass(slots=True)
class _Queue:
    served_s: float
    size_bytes: int = 0
    messages: OrderedDict[tuple[str, bytes], Message] = field(default_factory=OrderedDict)


class Inbox:
    """From the network thread to a scoring thread. Agents get equal shares of time and of room."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = self._count = 0
        self._queues: dict[str, _Queue] = {}
        self._served_s = 0.0  # where an agent starts that had nothing waiting
        self._changed = threading.Condition()

    def offer(self, message: Message) -> list[Message]:
        """Add a message. Return those turned away: the newest of whoever holds the most.

        A resend of a waiting message is dropped. An empty inbox takes one of any size.
        """
        key = message.topic, message.payload[:_HEAD_BYTES] + message.payload[-_TAIL_BYTES:]
        turned_away = []
        with self._changed:
            queue = self._queues.setdefault(message.sender, _Queue(self._served_s))
            if key not in queue.messages:
                queue.messages[key] = message
                queue.size_bytes += message.size_bytes
                self._bytes += message.size_bytes
                self._count += 1
            while self._bytes > self._max_bytes and self._count > 1:
                fullest = max(self._queues.values(), key=lambda each: each.size_bytes)
                turned_away.append(self._pop(fullest, newest=True))
            self._changed.notify()
        return turned_away

    def take(self, timeout_s: float) -> Message | None:
        """Return the oldest message of the least served agent, or None if none comes in time."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._count, timeout_s):
                return None
            queue = min(self._queues.values(), key=lambda each: each.served_s)
            self._served_s = max(self._served_s, queue.served_s) + _TURN_S
            return self._pop(queue, newest=False)

    def charge(self, message: Message, seconds: float) -> None:
        """Count the time that a message took against its agent."""
        with self._changed:
            if queue := self._queues.get(message.sender):
                queue.served_s += seconds

    def _pop(self, queue: _Queue, *, newest: bool) -> Message:
        _, message = queue.messages.popitem(last=newest)
        queue.size_bytes -= message.size_bytes
        self._bytes -= message.size_bytes
        self._count -= 1
        if not queue.messages:
            del self._queues[message.sender]
        return message
