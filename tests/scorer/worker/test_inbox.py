from scorer.worker.inbox import Inbox, Message


def test_the_inbox_is_bounded_in_bytes_and_keeps_order():
    messages = [Message("t", bytes([n]) * 1000) for n in range(3)]
    inbox = Inbox(max_bytes=2 * messages[0].size_bytes)
    assert [inbox.offer(message) for message in messages] == [True, True, False]
    assert inbox.take(0) == messages[0]
    assert inbox.offer(messages[2])
    assert [inbox.take(0) for _ in range(3)] == [*messages[1:], None]


def test_a_message_larger_than_the_inbox_is_not_turned_away_for_ever():
    assert Inbox(max_bytes=1).offer(Message("t", b"large"))
