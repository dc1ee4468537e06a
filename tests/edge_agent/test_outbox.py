import random

import pytest

from bearingwatch.ack import Ack, AckStatus
from edge_agent.outbox import BACKLOG_WINDOW_FRAMES, LIVE_WINDOW_FRAMES, Answer, Outbox
from edge_agent.parcel import FrameId, Parcel
from edge_agent.spool import open_spool
from edge_agent.tally import Tally


@pytest.fixture
def outbox():
    with open_spool(None, 2**30) as spool:
        yield Outbox(spool)


def add(outbox, sequences, now_s):
    for sequence in sequences:
        outbox.add(Parcel(FrameId("pump", 1, sequence), b"%d" % sequence, now_s), now_s)


def send(outbox, now_s):
    outbox.tick(now_s)
    return [parcel.id.sequence for parcel in iter(lambda: outbox.next_to_send(now_s), None)]


def answer(outbox, sequences, now_s, status=AckStatus.STORED):
    outbox.settle(
        Answer("pump", Ack(boot_id=1, sequence=n, status=status), now_s) for n in sequences
    )


def test_a_frame_reaches_the_disk_just_within_two_seconds_without_an_ack(outbox):
    add(outbox, [0, 1], 0.0)
    assert send(outbox, 1.7) == [0, 1]
    assert len(outbox.spool) == 0
    answer(outbox, [0], 1.7)
    assert send(outbox, 1.9) == []
    assert len(outbox.spool) == len(outbox) == 1


def test_a_resent_frame_counts_once(outbox):
    add(outbox, [0], 0.0)
    assert [send(outbox, now_s) for now_s in (0, 4, 5)] == [[0], [], [0]]
    answer(outbox, [0, 0], 6.0)
    answer(outbox, [0], 7.0)
    assert (outbox.tally.sent, outbox.tally.stored, len(outbox)) == (1, 1, 0)
    assert outbox.tally.latency_p99_s == pytest.approx(6.0, rel=0.01)


def test_live_frames_go_before_the_backlog(outbox):
    add(outbox, range(100), 0.0)
    outbox.tick(60.0)
    add(outbox, [100], 60.0)
    assert send(outbox, 60.0) == [100, 0]


def test_the_windows_are_bounded_and_the_backlog_window_shrinks_on_timeouts(outbox):
    add(outbox, range(1000), 0.0)
    assert len(send(outbox, 0.0)) == LIVE_WINDOW_FRAMES
    outbox.resend_all()
    for _ in range(8):
        answer(outbox, send(outbox, 10.0), 10.0)
    sizes = [len(send(outbox, now_s)) for now_s in (10, 15, 20)]
    assert sizes == [BACKLOG_WINDOW_FRAMES, BACKLOG_WINDOW_FRAMES / 2, BACKLOG_WINDOW_FRAMES / 4]


def test_retry_keeps_a_frame_and_lets_others_pass(outbox):
    add(outbox, [0, 1], 0.0)
    assert send(outbox, 10.0) == [0]
    answer(outbox, [0], 10.0, AckStatus.RETRY)
    assert (send(outbox, 11.0), send(outbox, 12.0), len(outbox)) == ([], [1], 2)


def test_a_reject_with_only_a_digest_quarantines_just_that_frame(outbox):
    add(outbox, [0, 1], 0.0)
    send(outbox, 0.0)
    outbox.settle([Answer("pump", Ack.rejecting(b"1", "too short"), 0.1)])
    assert outbox.tally.last_rejection == "pump, frame 1: too short"
    assert send(outbox, 5.0) == [0]


def test_a_frame_damaged_on_the_way_is_sent_again(outbox):
    add(outbox, [0], 0.0)
    send(outbox, 0.0)
    ack = Ack(boot_id=1, sequence=0, status=AckStatus.REJECTED, digest="0" * 16)
    outbox.settle([Answer("pump", ack, 0.1)])
    assert (outbox.tally.rejected, send(outbox, 5.0)) == (0, [0])


def test_frames_stay_in_memory_and_are_resent_while_the_disk_is_full(outbox):
    outbox.spool._database.execute("PRAGMA max_page_count = 1")  # noqa: SLF001
    outbox.add(Parcel(FrameId("pump", 1, 0), bytes(50_000), 0.0), 0.0)
    assert [send(outbox, now_s) for now_s in (0, 3, 5)] == [[0], [], [0]]
    assert (len(outbox.spool), len(outbox)) == (0, 1)


def test_every_frame_arrives_over_a_lossy_link(outbox):
    chance = random.Random(0)
    arrived = set()
    for now_s in range(2000):
        if now_s < 300:
            add(outbox, [now_s], now_s)
        if chance.random() < 0.05:
            outbox.resend_all()
        delivered = [n for n in send(outbox, now_s) if chance.random() < 0.7]
        arrived.update(delivered)
        answer(outbox, [n for n in delivered if chance.random() < 0.7], now_s)
    assert arrived == set(range(300))
    assert (outbox.tally.stored, len(outbox)) == (300, 0)


def test_p99_is_never_understated():
    tally = Tally()
    assert tally.latency_p99_s is None
    for milliseconds in range(1, 1001):
        tally.count_stored(milliseconds / 1000)
    assert 0.99 <= tally.latency_p99_s <= 1.0
