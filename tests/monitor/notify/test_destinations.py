"""URLs stay secret, and names stay text."""

import logging
import os
import re
import subprocess
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import MonitorSettings
from bearingwatch.stack.child import bearingwatch_command
from monitor.notify.destinations import read_destinations
from monitor.notify.message import inert
from monitor.status import Level

NAMES = {
    "site": "<b>N</b> <!channel> @everyone <at>bo</at> &lt;",
    "machine": "[x](http://a.test) *b* _i_ `c` {{app_id}} \\n :smile:",
    "position": "=?utf-8?q?x?=\r\nBcc: crew2",
}
MARKUP = r"<b>|<!ch|@every|<at>|\[x\]|http://a\.|\*b|_i_|`c|\{\{|\\\\n|:smile:|=\?utf"


@pytest.fixture
def message(plant):
    plant.add("odd_one", **NAMES)
    plant.change("odd_one", Level.ALARM)
    return plant.run(10)[0]


def send(url, message):
    (destination,) = read_destinations(MonitorSettings(notify=url))
    destination.send(message)


@pytest.mark.parametrize("form", ["text", "html", "markdown"])
def test_names_stay_text_at_a_webhook(webhook, message, form):
    send(f"{webhook.url}?format={form}&emojis=yes", message)
    (found,) = webhook.received
    assert not re.search(MARKUP, repr(found))
    assert message.link in found["message"]
    assert NAMES["machine"] in unicodedata.normalize("NFKC", found["message"]).replace(
        "&nbsp;", " "
    )
    assert found["type"] == "failure"


@pytest.mark.parametrize("form", ["text", "html"])
def test_names_stay_text_in_mail(mailbox, message, form):
    send(f"{mailbox.url}&format={form}", message)
    (mail,) = mailbox.received
    body = mail.get_body(["html", "plain"])
    assert body.get_content_subtype() == form.replace("text", "plain")
    assert not re.search(MARKUP, mail["Subject"] + body.get_content())
    assert (mail["Subject"], mail["Bcc"]) == (inert(message.title), None)
    assert message.link in body.get_content()


@pytest.mark.parametrize(
    "url",
    [
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
        "workflows://127.0.0.1/abc/def",
        f"discord://{'1' * 18}/{'t' * 64}",
        "mmost://127.0.0.1/token",
    ],
)
def test_names_stay_text_in_what_chat_services_would_get(url, message, monkeypatch):
    posted = []

    def keep(_session, request, **_):
        posted.append(str(request.body))
        raise ConnectionAbortedError  # nothing leaves the process

    monkeypatch.setattr("requests.Session.send", keep)
    with pytest.raises(BearingwatchError):
        send(url, message)
    assert "sensor=odd_one" in posted[0]
    assert not re.search(MARKUP, posted[0])


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("<>@&;#=?:/_*a1 \r\n\u2028\u202e"))
def test_any_text_becomes_one_line_without_markup(text):
    made = inert(text)
    assert len(made.splitlines()) <= 1
    assert not re.search(r"[<>\[\]{}@*`\\\u202e]|://|=\?|&\w+;", made)


def test_ordinary_names_are_left_alone():
    text = "Säge #2 (R&D), pump_1-DE, 50% at 12:30:05"
    assert inert(text) == text


@pytest.mark.parametrize(
    "bad",
    ["s3cret", "nosuch://s3cret", "https://127.0.0.1/s3cret", "slack://s3cret", "{0},{0}", "{0},"],
)
def test_a_bad_url_is_refused_by_its_position(webhook, bad, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(BearingwatchError, match=r"URL 2 in monitor\.notify") as refusal:
        read_destinations(MonitorSettings(notify=f"{webhook.url}\n{bad.format(webhook.url)}"))
    assert "s3cret" not in str(refusal.value) + caplog.text


def test_notify_test_reports_each_destination(new_webhook, mailbox):
    sound, failing = new_webhook(), new_webhook()
    failing.status = 401
    urls = f"{failing.url} {sound.url} {mailbox.url}"
    done = subprocess.run(
        bearingwatch_command("notify-test"),
        env=os.environ | {"BEARINGWATCH_MONITOR__NOTIFY": urls},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout.splitlines() == [
        "destination 1 (JSON): it answered with HTTP status 401",
        "destination 2 (JSON): sent",
        "destination 3 (E-Mail): sent",
    ]
    assert (done.returncode, done.stderr) == (1, "bearingwatch: the message did not reach 1 of 3\n")
    assert sound.titles() == [mail["Subject"] for mail in mailbox.received] != []
