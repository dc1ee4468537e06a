from collections import Counter

from scorer.worker.inbox import Inbox, Message


def message(agent, number, size=1000):
    return Message(f"bearingwatch/v1/{agent}/s/frame", b"%04d" % number + bytes(size))


def test_the_inbox_is_bounded_in_bytes_and_keeps_order():
    messages = [message("a", n) for n in range(3)]
    inbox = Inbox(max_bytes=2 * messages[0].size_bytes)
    assert [inbox.offer(each) for each in messages] == [[], [], [messages[2]]]
    assert inbox.take(0) == messages[0]
    assert inbox.offer(messages[2]) == []
    assert [inbox.take(0) for _ in range(3)] == [*messages[1:], None]


def test_a_message_larger_than_the_inbox_is_not_turned_away_for_ever():
    assert Inbox(max_bytes=1).offer(message("a", 0)) == []


def test_a_resend_of_a_waiting_frame_is_scored_once():
    inbox = Inbox(max_bytes=2**20)
    assert [inbox.offer(message("a", 0)) for _ in range(2)] == [[], []]
    assert [inbox.take(0) for _ in range(2)] == [message("a", 0), None]


def test_a_flood_gives_up_its_room_and_its_turn():
    inbox = Inbox(max_bytes=10 * message("a", 0).size_bytes)
    for number in range(10):
        inbox.offer(message("a", number))
    assert inbox.offer(message("b", 0)) == [message("a", 9)]
    inbox.charge(inbox.take(0), 0.005)
    assert inbox.take(0) == message("b", 0)


def test_agents_share_the_time_and_not_the_count():
    inbox, served = Inbox(max_bytes=2**30), Counter()
    for number in range(200):
        inbox.offer(message("slow", number))
        inbox.offer(message("fast", number))
    for _ in range(110):
        taken = inbox.take(0)
        served[taken.topic.split("/")[2]] += 1
        inbox.charge(taken, 0.05 if "slow" in taken.topic else 0.005)
    assert 9 <= served["slow"] <= 11


def test_a_stream_of_newcomers_starves_nobody():
    inbox = Inbox(max_bytes=2**30)
    for number in range(2):
        inbox.offer(message("old", number))
    inbox.charge(inbox.take(0), 0.05)
    taken = []
    for number in range(100):
        inbox.offer(message(f"new{number}", 0))
        taken.append(inbox.take(0))
    assert message("old", 1) in taken
