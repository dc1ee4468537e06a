"""A scoring thread: score what has come, write it in one batch, and only then acknowledge."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bearingwatch.ack import Ack, AckStatus
from bearingwatch.admission import TooEarlyError, UndatedError
from bearingwatch.errors import BearingwatchError
from bearingwatch.register import Register
from bearingwatch.schema import Row
from bearingwatch.store import Fate, Outcome
from scorer.assessor import Assessor
from scorer.worker.answers import Answers
from scorer.worker.batch_writer import BatchWriter
from scorer.worker.inbox import Inbox, Message
from scorer.worker.rows import score_message

DATABASE_PATIENCE_S = 5.0
_IDLE_S = 0.2
# A write costs more than scoring a frame, so a batch goes on until frames pause for this long.
_PAUSE_S = 0.01
_LONGEST_BATCH_S = 0.25  # well inside the time after which an agent spools a frame
_STATUSES = {
    Fate.STORED: AckStatus.STORED,
    Fate.REFUSED: AckStatus.REJECTED,
    Fate.HELD: AckStatus.RETRY,
}


class _Scored(NamedTuple):
    topic: str
    boot_id: int
    sequence: int
    row: Row


@dataclass(kw_only=True)
class Lane:
    """One inbox and the work on it. The properties may be read from another thread.

    Attributes:
        patience_s: A batch that takes longer than this counts as hung.
        on_turn: Called after every turn, idle ones too, with its rows and their outcomes.
        crash: What ended `run`, if not a request to stop.
    """

    inbox: Inbox
    assessor: Assessor
    writer: BatchWriter
    answers: Answers
    register: Callable[[], Register | None]
    batch_frames: int
    patience_s: float
    on_turn: Callable[[Sequence[Row], Sequence[Outcome]], None]
    crash: Exception | None = field(default=None, init=False)
    _busy_since_s: float = field(default=math.inf, init=False)

    @property
    def is_hung(self) -> bool:
        """Whether the present batch has taken too long."""
        return time.monotonic() - self._busy_since_s > self.patience_s

    @property
    def trouble(self) -> str:
        """Why frames would be better off with another scorer; blank if they would not."""
        if time.monotonic() - self.writer.failing_since_s > DATABASE_PATIENCE_S:
            return self.writer.failure
        return f"a batch has taken over {self.patience_s:g} s" if self.is_hung else ""

    def run(self, stop: threading.Event) -> None:
        """Work until told to stop."""
        try:
            while not stop.is_set():
                self._turn()
        except Exception as error:  # noqa: BLE001
            self.crash = error

    def _turn(self) -> None:
        message = self.inbox.take(_IDLE_S)
        self._busy_since_s = time.monotonic()
        register = self.register()
        batch = self._score_batch(message, register)
        rows = [scored.row for scored in batch]
        outcomes = self.writer.write(rows, register) if rows else self.writer.probe()
        self._busy_since_s = math.inf
        self.on_turn(rows, outcomes)
        for (topic, boot_id, sequence, _), outcome in zip(batch, outcomes, strict=False):
            status = _STATUSES[outcome.fate]
            self.answers.send(
                topic, Ack(boot_id=boot_id, sequence=sequence, status=status, reason=outcome.reason)
            )

    def _score_batch(self, message: Message | None, register: Register | None) -> list[_Scored]:
        batch: list[_Scored] = []
        while message:
            began_s = time.monotonic()
            if scored := self._score(message, register):
                batch.append(scored)
            self.inbox.charge(message, time.monotonic() - began_s)
            spent_s = time.monotonic() - self._busy_since_s
            if len(batch) >= self.batch_frames or spent_s > _LONGEST_BATCH_S:
                break
            if not (message := self.inbox.take(0)):
                time.sleep(_PAUSE_S)  # cheaper than being woken for each frame
                message = self.inbox.take(0)
        return batch

    def _score(self, message: Message, register: Register | None) -> _Scored | None:
        try:
            frame, row = score_message(message, self.assessor, register)
        except TooEarlyError as error:
            is_routine = isinstance(error, UndatedError)
            self.answers.ask_for_later(message, str(error), is_routine=is_routine)
        except BearingwatchError as error:
            self.answers.send(message.topic, Ack.rejecting(message.payload, str(error)))
        except Exception as error:  # noqa: BLE001
            # Rejected, not stored, so that the agent keeps the frame in quarantine.
            rejection = Ack.rejecting(message.payload, f"scoring failed: {error!r}")
            self.answers.send(message.topic, rejection, cause=error)
        else:
            return _Scored(message.topic, frame.boot_id, frame.sequence, row)
        return None
