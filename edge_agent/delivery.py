"""A run from start to finish: pace a source, wait for the acks, and stop cleanly on a signal."""

import logging
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import Settings
from bearingwatch.stopping import StopRequest, stop_request
from bearingwatch.topics import check_name
from edge_agent.clock import now_s
from edge_agent.courier import Courier, open_courier
from edge_agent.outbox import Outbox
from edge_agent.schedule import Due, Trouble
from edge_agent.spool import open_spool
from edge_agent.spool_file import SpoolError
from edge_agent.tally import Tally
from edge_agent.timekeeper import Timekeeper

DRAIN_AFTER_SIGNAL_S = 5.0
_COLLECT_AFTER_SIGNAL_S = 0.5  # for frames that the source has finished and still holds
_REPLAY_AHEAD_BYTES = 32 * 2**20
_REPLAY_AHEAD_FRAMES = 512
_UNPACED_AHEAD_FRAMES = 64
_REPLAY_SPOOL_BYTES = 256 * 2**20  # never reached, because a replay waits for its acks

Source = Callable[[float], Iterable[Due | Trouble | None]]
"""Makes the frames of a run that starts at the given time, stamped on `clock.now_s`.

It yields None while it has nothing, at least every 0.1 s: acks are handled between yields.
"""
Recordings = Callable[[float], Iterable[Due]]

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """How a run ended. `failure` says what is missing from the database; blank if nothing."""

    tally: Tally
    failure: str


def spool_path(settings: Settings) -> Path:
    """Return the file of this agent's spool."""
    return settings.agent.spool_dir / f"{check_name(settings.agent.id, 'agent')}.sqlite"


def run_agent(settings: Settings, source: Source, *, timeout_s: float) -> Outcome:
    """Publish a live source. It never waits for the link; what is not stored stays on disk."""
    path = spool_path(settings)
    with stop_request() as stop, open_spool(path, settings.agent.spool_max_bytes) as spool:
        try:
            timekeeper = Timekeeper(spool)
        except SpoolError as error:  # if it was damaged, it has been rebuilt where there is room
            if not spool.can_rebuild:
                spool.do_without_file(error)
            timekeeper = Timekeeper(spool)
        outbox = Outbox(spool, timekeeper.date)
        if len(outbox):
            log.info("%d frames from an earlier run are waiting in %s", len(outbox), path)
        with open_courier(settings, outbox, timekeeper) as courier:
            try:
                _capture(source(now_s()), courier, stop)
                _drain(courier, stop, timeout_s)
            finally:
                _put_away(outbox, timekeeper)
            failures = _losses(outbox)
            if len(outbox):
                kept = f"{len(outbox)} frames are not stored yet and wait in {path}"
                if stop.is_set():
                    log.warning("%s", kept)
                else:
                    failures.append(f"{kept}: {courier.problem}")
    return Outcome(outbox.tally, "; ".join(failures))


def run_replay(
    settings: Settings, source: Recordings, *, timeout_s: float, endless: bool
) -> Outcome:
    """Publish recordings. They are on disk already, so a replay waits in place of spooling."""
    with stop_request() as stop, open_spool(None, _REPLAY_SPOOL_BYTES) as spool:
        outbox = Outbox(spool)
        with open_courier(settings, outbox, None) as courier:
            give_up_s = now_s() + timeout_s
            while not (courier.link.connected or stop.is_set() or now_s() > give_up_s):
                courier.work()
            failures = []
            try:
                if not courier.link.connected:
                    failures.append(courier.problem)
                elif not _feed(source(now_s()), courier, stop, timeout_s) and not endless:
                    failures.append("stopped before the end")
            except BearingwatchError as error:  # what was sent before it is still seen through
                failures.append(str(error))
            _drain(courier, stop, timeout_s)
            if len(outbox):
                failures.append(f"{len(outbox)} frames were not stored: {courier.problem}")
    return Outcome(outbox.tally, "; ".join(failures + _losses(outbox)))


def _put_away(outbox: Outbox, timekeeper: Timekeeper) -> None:
    try:
        outbox.spill_all()
    except SpoolError as error:
        raise SpoolError(f"{len(outbox) - len(outbox.spool)} frames are lost: {error}") from error
    timekeeper.sign_off()


def _capture(events: Iterable[Due | Trouble | None], courier: Courier, stop: StopRequest) -> None:
    for event in events:
        if isinstance(event, Trouble):
            courier.reporter.note_trouble(event)
        elif event is None:
            courier.work(0.0)
        elif _wait_until(event.at_s, courier, stop):
            courier.submit(event.frame, event.at_s)
        else:
            return
        if stop.is_set() and (event is None or stop.is_overdue(_COLLECT_AFTER_SIGNAL_S)):
            return


def _feed(frames: Iterable[Due], courier: Courier, stop: StopRequest, timeout_s: float) -> bool:
    """Return whether the source ran to its end."""
    largest_bytes = 1
    for at_s, frame in frames:
        paced = math.isfinite(at_s)
        largest_bytes = max(largest_bytes, frame.samples.nbytes)
        ahead = min(
            _REPLAY_AHEAD_FRAMES if paced else _UNPACED_AHEAD_FRAMES,
            max(_REPLAY_AHEAD_BYTES // largest_bytes, 1),
        )
        while not stop.is_set() and courier.stalled_s < timeout_s:
            if len(courier.outbox) >= ahead:
                courier.work()
            elif now_s() < at_s:
                courier.work(at_s - now_s())
            else:
                courier.submit(frame, at_s if paced else now_s())
                break
        else:
            return False
    return True


def _wait_until(at_s: float, courier: Courier, stop: StopRequest) -> bool:
    while not stop.is_set() and now_s() < at_s:
        courier.work(at_s - now_s())
    return now_s() >= at_s  # a frame that is already captured is kept, even on a stop


def _drain(courier: Courier, stop: StopRequest, timeout_s: float) -> None:
    while (
        len(courier.outbox)
        and courier.stalled_s < timeout_s
        and not stop.is_overdue(DRAIN_AFTER_SIGNAL_S)
    ):
        courier.work()


def _losses(outbox: Outbox) -> list[str]:
    tally, losses = outbox.tally, []
    if tally.rejected:
        losses.append(f"{tally.rejected} frames were rejected; the last was {tally.last_rejection}")
    if tally.dropped:
        losses.append(f"{tally.dropped} frames were dropped from a full spool")
    if outbox.spool.lost:
        losses.append(f"{outbox.spool.lost} frames were lost from a damaged spool")
    return losses
