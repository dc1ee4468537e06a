"""The outbox and its couriers, against a real webhook and a real mail server."""

import logging
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from bearingwatch.settings import MonitorSettings, Settings
from monitor.context import Context
from monitor.notify import courier, notifying
from monitor.notify.destinations import read_destinations
from monitor.notify.message import Message
from monitor.notify.outbox import Outbox
from tests.waiting import wait_for


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(courier, "_FIRST_RETRY_S", 0.02)
    monkeypatch.setattr(courier, "_LAST_ANSWER_S", 0.5)

    @contextmanager
    def open_outbox(*urls):
        destinations = read_destinations(MonitorSettings(notify=" ".join(urls)))
        with (
            closing(Outbox(tmp_path, [each.fingerprint for each in destinations])) as outbox,
            courier.delivering(outbox, destinations),
        ):
            yield outbox

    return open_outbox


def post(outbox, *titles):
    messages = [Message(tone="info", title=title, lines=("Text",), link="/") for title in titles]
    outbox.post(messages, "", {})


def test_a_failing_destination_gets_all_in_order_and_holds_up_no_other(
    opened, new_webhook, caplog, tmp_path
):
    caplog.set_level(logging.DEBUG)
    failing, sound = new_webhook(), new_webhook()
    failing.status = 503
    with opened(failing.url, sound.url) as outbox:
        post(outbox, "a", "b", "c")
        wait_for(lambda: len(sound.received) == 3 and len(failing.attempts) >= 3)
        assert outbox.undelivered() == 3
    assert b"s3cret" not in (tmp_path / "outbox.sqlite").read_bytes()
    with opened(sound.url, failing.url) as outbox:
        post(outbox, "d")
        failing.status = 200
        wait_for(lambda: not outbox.undelivered())
    assert failing.titles() == sound.titles() == ["a", "b", "c", "d"]
    assert caplog.text.count("destination 1 (JSON): it answered with HTTP status 503") == 1
    assert "s3cret" not in caplog.text


def test_a_hanging_destination_holds_up_neither_another_nor_the_stop(opened, new_webhook):
    hanging, sound = new_webhook(), new_webhook()
    hanging.answering.clear()
    with opened(hanging.url, sound.url) as outbox:
        post(outbox, "a", "b")
        wait_for(lambda: len(sound.received) == 2 and hanging.attempts)
    assert (len(hanging.attempts), hanging.received) == (1, [])


def test_a_corrected_url_inherits_what_was_undelivered(opened, new_webhook):
    wrong, right, sound = new_webhook(), new_webhook(), new_webhook()
    wrong.status = 404
    with opened(wrong.url, sound.url) as outbox:
        post(outbox, "a", "b")
        wait_for(lambda: len(sound.received) == 2)
    with opened(right.url, sound.url) as outbox:
        wait_for(lambda: not outbox.undelivered())
    assert right.titles() == sound.titles() == ["a", "b"]


def test_one_refused_address_does_not_repeat_mail_to_the_others(opened, mailbox, caplog):
    with opened(f"{mailbox.url},gone@plant.test") as outbox:
        post(outbox, "a", "b")
        wait_for(lambda: len(mailbox.received) >= 2 and "recipient 2" in caplog.text)
        assert outbox.undelivered() == 2
    assert [mail["Subject"] for mail in mailbox.received] == ["a", "b"]


def test_refused_messages_hold_up_no_later_one_and_are_not_lost(opened, webhook, monkeypatch):
    monkeypatch.setattr(courier, "_LONGEST_RETRY_S", 0.1)
    with opened(webhook.url) as outbox:
        post(outbox, "refuse me", "a", "refuse me too", "refuse me again", "b")
        wait_for(lambda: len(webhook.received) == 2)
        post(outbox, "c")
        wait_for(lambda: len(webhook.received) == outbox.undelivered() == 3)
        assert webhook.titles() == ["a", "b", "c"]
        webhook.is_choosy = False
        wait_for(lambda: not outbox.undelivered())
    assert [each["message"].startswith("Delayed") for each in webhook.received] == [
        *[False] * 3,
        *[True] * 3,
    ]


def test_a_new_message_does_not_wait_out_a_refused_ones_pause(opened, webhook, monkeypatch):
    monkeypatch.setattr(courier, "_FIRST_RETRY_S", 3600)
    monkeypatch.setattr(courier, "_TRIES_IN_ORDER", 1)
    with opened(webhook.url) as outbox:
        post(outbox, "refuse me")
        wait_for(lambda: webhook.attempts)
        post(outbox, "a")
        wait_for(lambda: webhook.titles() == ["a"])


def test_having_no_destination_is_said_once_and_costs_no_message(caplog, tmp_path):
    with closing(Outbox(tmp_path, ["crew"])) as outbox:
        post(outbox, "a")
    fleet = SimpleNamespace(trouble="", statuses=list)
    with notifying(Context(Settings(monitor={"state_dir": tmp_path}), fleet)) as lookout:
        assert lookout.outbox.undelivered() == 0
    assert caplog.text.count("no messages are sent") == 1
    with closing(Outbox(tmp_path, ["crew"])) as outbox:
        assert outbox.undelivered() == 1
