"""What a run says of itself, in the log and in its status."""

import logging
from itertools import islice

from bearingwatch.agent_status import MAX_TROUBLE_CHARACTERS, MAX_TROUBLES, AgentStatus
from edge_agent.outbox import Outbox
from edge_agent.schedule import Trouble
from edge_agent.timekeeper import Timekeeper

STATUS_EVERY_S = 10.0

log = logging.getLogger(__name__)


class Reporter:
    """Says each thing once, or once in a while."""

    def __init__(self, outbox: Outbox, timekeeper: Timekeeper | None) -> None:
        self._outbox = outbox
        self._timekeeper = timekeeper
        self._troubles: dict[str, str] = {}
        self._due_s = 0.0
        self._losses = (0, 0)
        self._stall = ""

    def hurry(self) -> None:
        """Make the next status due at once."""
        self._due_s = 0.0

    def note_trouble(self, trouble: Trouble) -> None:
        """Take in the start, change or end of a sensor's trouble."""
        sensor, text = trouble
        if text == self._troubles.get(sensor, ""):
            return
        if text:
            self._troubles[sensor] = text
            log.warning("%s: %s", sensor, text)
        else:
            del self._troubles[sensor]
            log.warning("%s: works again", sensor)
        self.hurry()

    def note_stall(self, problem: str) -> None:
        """Take in why frames are waiting; blank if they are not."""
        if problem and problem != self._stall:
            log.warning("frames are waiting: %s", problem)
        self._stall = problem

    def report(self, now_s: float) -> AgentStatus | None:
        """When it is time, log new losses and return a live run's status."""
        if now_s < self._due_s:
            return None
        self._due_s = now_s + STATUS_EVERY_S
        tally = self._outbox.tally
        if tally.rejected > self._losses[0]:
            log.warning("%d frames rejected; the last was %s", tally.rejected, tally.last_rejection)
        if tally.dropped > self._losses[1]:
            log.warning("the spool is full: %d frames dropped so far", tally.dropped)
        self._losses = (tally.rejected, tally.dropped)
        if not self._timekeeper:
            return None
        clock_error_s = self._timekeeper.clock_error_s
        return AgentStatus(
            state="online",
            frames_waiting=len(self._outbox),
            frames_stored=tally.stored,
            frames_rejected=tally.rejected,
            frames_dropped=tally.dropped + self._outbox.spool.lost,
            gaps=self._timekeeper.gaps,
            gap_frames_max=self._timekeeper.gap_frames_max,
            clock_known=clock_error_s is not None,
            clock_error_s=clock_error_s,
            sensors_troubled=len(self._troubles),
            troubles={
                sensor: text.encode(errors="replace").decode()[:MAX_TROUBLE_CHARACTERS]
                for sensor, text in islice(self._troubles.items(), MAX_TROUBLES)
            },
        )
