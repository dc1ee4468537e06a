"""Where messages go. All use of Apprise is here, and no part of a URL leaves this module."""

import hashlib
import logging
import re
import threading
from dataclasses import dataclass, field

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import MonitorSettings
from monitor.notify.message import Message, inert

NO_DESTINATION = (
    "no messages are sent, because monitor.notify names no destination. "
    "Set it, or BEARINGWATCH_MONITOR__NOTIFY, to one or more Apprise URLs"
)
_ANSWER_S = 30.0  # Apprise waits 4 s, after which a slow receiver would get the message again
_RECIPIENT_LISTS = ("targets", "channels")
_ASSET = AppriseAsset(
    app_id="bearingwatch",
    app_desc="bearingwatch",
    app_url="",
    image_url_mask="",
    image_url_logo="",
    interpret_emojis=False,
)
_failure = threading.local()


class DeliveryError(BearingwatchError):
    """A destination did not take a message."""


def _note_and_drop(record: logging.LogRecord) -> bool:
    """Keep only the kind of a failure from Apprise's log, whose words can hold secrets."""
    text = record.getMessage() if record.levelno >= logging.WARNING else ""
    if status := re.search(r"error=([1-5]\d\d)\b", text):
        _failure.reason = f"it answered with HTTP status {status[1]}"
    elif "connection error" in text.lower():
        _failure.reason = "the connection or the login failed"
    return False


@dataclass(frozen=True, slots=True)
class Destination:
    """One recipient of one URL.

    Attributes:
        name: For logs: its position and its service.
        fingerprint: What the outbox knows it by.
    """

    name: str
    fingerprint: str
    _service: NotifyBase = field(repr=False)

    def send(self, message: Message) -> None:
        """Deliver it now, or raise a `DeliveryError`."""
        lines = [inert(line) for line in message.lines]
        if self._service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN:
            # Apprise's conversion would run the lines together and put backslashes in the link.
            form = NotifyFormat.MARKDOWN
            body = "\n\n".join([*lines, f"[Open the console]({message.link})"])
        else:
            form, body = NotifyFormat.TEXT, "\n".join([*lines, message.link])
        _failure.reason = "it did not take the message"
        try:
            is_sent = self._service.notify(
                body=body, title=inert(message.title), notify_type=message.tone, body_format=form
            )
        except Exception as error:  # noqa: BLE001 - its words may quote the URL
            raise DeliveryError(f"sending failed with {type(error).__name__}") from None
        if not is_sent:
            raise DeliveryError(_failure.reason)


def read_destinations(settings: MonitorSettings) -> list[Destination]:
    """Return them, or refuse a URL by its position. Nothing is contacted."""
    apprise_log = logging.getLogger("apprise")
    apprise_log.addFilter(_note_and_drop)
    apprise_log.propagate = False  # its child loggers pass no filter
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # its warnings quote URLs too
    found: dict[str, Destination] = {}
    for position, url in enumerate(settings.notify.get_secret_value().split(), start=1):
        services = _one_for_each_recipient(url, position)
        for number, service in enumerate(services, start=1):
            recipient = f", recipient {number}" if len(services) > 1 else ""
            name = f"destination {position} ({service.service_name}{recipient})"
            fingerprint = hashlib.sha256(f"{number} {url}".encode(errors="replace")).hexdigest()
            found.setdefault(fingerprint, Destination(name, fingerprint, service))
    return list(found.values())


def _one_for_each_recipient(url: str, position: int) -> list[NotifyBase]:
    """Otherwise one refused address would have the message repeated to all the others."""
    whole = _service(url, position)
    for name in _RECIPIENT_LISTS:
        recipients = vars(whole).get(name)
        if isinstance(recipients, list) and len(recipients) > 1:
            services = [_service(url, position) for _ in recipients]
            for service, recipient in zip(services, recipients, strict=True):
                setattr(service, name, [recipient])
            return services
    return [whole]


def _service(url: str, position: int) -> NotifyBase:
    if re.search(r"[,;](\w+://|$)", url):
        raise BearingwatchError(
            f"URL {position} in monitor.notify runs on: put only spaces or line breaks between URLs"
        )
    service = Apprise.instantiate(url, asset=_ASSET)
    if service is None:
        raise BearingwatchError(
            f"URL {position} in monitor.notify is not one that Apprise can use. A webhook is "
            "json://HOST/PATH or jsons://HOST/PATH, and mail is mailtos://USER:PASSWORD@HOST?to=..."
        )
    if not re.search(r"[?&]rto=", url):
        service.socket_read_timeout = max(service.socket_read_timeout, _ANSWER_S)
    if service.overflow_mode == OverflowMode.UPSTREAM:
        # A message that is refused for its length would never arrive.
        service.overflow_mode = OverflowMode.SPLIT
    return service
