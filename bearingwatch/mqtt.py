"""The connection to the broker, set up the same way for agents and scorers."""

import logging
import random
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from bearingwatch.errors import BearingwatchError

if TYPE_CHECKING:
    from bearingwatch.settings import BrokerSettings

KEEPALIVE_S = 15
FIRST_RECONNECT_S = 0.5
LONGEST_RECONNECT_S = 2.0  # agent and scorer are back, and a frame stored, within 5 s
_REFUSED_RECONNECT_S = 10.0
_CONNECT_TIMEOUT_S = 2.5  # TCP's own retries grow too far apart
_GOODBYE_S = 2.0
_CREDENTIALS_REFUSED = ("Bad user name or password", "Not authorized")

log = logging.getLogger(__name__)


def _ignore(*_: object) -> None:
    """Stand in for a callback that the caller does not need."""


class Link:
    """A paho client that keeps reconnecting, and what is known of its state.

    Attributes:
        problem: Why there is no connection, in words for the user; None while there is one.
        max_packet_bytes: The broker's limit, where it states one. paho does not enforce it.
    """

    def __init__(self, broker: "BrokerSettings", client: Client) -> None:
        self.client = client
        self.address = f"{broker.host}:{broker.port}"
        self.problem: str | None = f"the broker at {self.address} has not answered"
        self.max_packet_bytes: int | None = None
        self._username = broker.username
        self._up = threading.Event()
        self._refused = False
        self._closing = False
        self._reconnect_s = FIRST_RECONNECT_S

    @property
    def connected(self) -> bool:
        """Whether the broker has accepted us and `on_connect` has run."""
        return self._up.is_set()

    def raise_if_refused(self) -> None:
        """Raise if the broker has refused the credentials, which waiting will not mend."""
        if self._refused:
            raise BearingwatchError(self.problem)

    def wait_connected(self, timeout_s: float) -> None:
        """Return once connected; raise with the cause on a refusal or after the timeout."""
        deadline = time.monotonic() + timeout_s
        while not self._up.wait(0.05):
            self.raise_if_refused()
            if time.monotonic() > deadline:
                raise BearingwatchError(self.problem)

    def answered(self, reason: ReasonCode, properties: Properties | None) -> None:
        """Note the broker's CONNACK."""
        self._refused = str(reason) in _CREDENTIALS_REFUSED
        if self._refused:
            who = f"the user {self._username!r}" if self._username else "a client with no user name"
            self._report(
                f"the broker at {self.address} refused {who}: "
                "check broker.username and broker.password"
            )
        elif reason.is_failure:
            self._report(f"the broker at {self.address} refused the connection: {reason}")
        else:
            self.max_packet_bytes = getattr(properties, "MaximumPacketSize", None)
            self._reconnect_s = FIRST_RECONNECT_S

    def established(self) -> None:
        """Note that the connection is ready for use."""
        log.info("connected to the broker at %s", self.address)
        self.problem = None
        self._up.set()

    def lost(self, reason: ReasonCode) -> None:
        """Note a closed connection. A refusal that came before it stays the stated cause."""
        if self._up.is_set():
            self._up.clear()
            self._report(f"lost the connection to the broker at {self.address} ({reason})")
        self._back_off()

    def unreachable(self) -> None:
        """Note a failed attempt. paho calls this while it handles the socket's exception."""
        self._refused = False
        self._report(f"cannot reach the broker at {self.address}: {sys.exception()}")
        self._back_off()

    def close(self, *, with_will: bool) -> None:
        """Send what is queued, say goodbye and stop the network thread."""
        self._closing = True
        name = "Disconnect with will message" if with_will else "Normal disconnection"
        self.client.disconnect(ReasonCode(PacketTypes.DISCONNECT, name))
        deadline = time.monotonic() + _GOODBYE_S
        while self.connected and time.monotonic() < deadline:
            time.sleep(0.005)
        if isinstance(stuck := self.client.socket(), socket.socket):
            with suppress(OSError):  # a frozen broker must not hold up our exit
                stuck.shutdown(socket.SHUT_RDWR)
        self.client.loop_stop()

    def _report(self, problem: str) -> None:
        if problem != self.problem and not self._closing:
            # Callers raise a refusal, and the user should not read it twice.
            log.log(logging.INFO if self._refused else logging.WARNING, "%s", problem)
        self.problem = problem

    def _back_off(self) -> None:
        # Jitter keeps a plant's agents from all returning in the same instant.
        delay_s: Any = self._reconnect_s * random.uniform(0.5, 1.0)  # noqa: S311
        self.client.reconnect_delay_set(delay_s, delay_s)
        longest_s = _REFUSED_RECONNECT_S if self._refused else LONGEST_RECONNECT_S
        self._reconnect_s = min(2 * self._reconnect_s, longest_s)


@contextmanager
def connect(  # noqa: PLR0913
    broker: "BrokerSettings",
    *,
    on_connect: Callable[[Client], object] = _ignore,
    on_message: Callable[[MQTTMessage], object] = _ignore,
    on_disconnect: Callable[[], object] = _ignore,
    on_publish: Callable[[int, ReasonCode], object] = _ignore,
    will: tuple[str, bytes] | None = None,
    receive_maximum: int | None = None,
    max_packet_bytes: int | None = None,
) -> Iterator[Link]:
    """Keep an MQTT 5 connection with a clean session for as long as the block lasts.

    The block starts at once, connected or not: see `Link.wait_connected`. Callbacks run on the
    network thread, and an exception in one is logged and goes no further.

    Args:
        broker: Where to connect, and as whom.
        on_connect: Called after every accepted connection. Subscribe here.
        on_message: Called with each message.
        on_disconnect: Called after every closed connection.
        on_publish: Called with the message id and the broker's answer to each publish.
        will: Topic and payload that the broker retains when we go, cleanly or not.
        receive_maximum: How many unacknowledged messages the broker may send us.
        max_packet_bytes: The broker silently drops larger messages in place of sending them.
    """
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    client.connect_timeout = _CONNECT_TIMEOUT_S
    link = Link(broker, client)

    def connected(reason: ReasonCode, properties: Properties | None) -> None:
        link.answered(reason, properties)
        if not reason.is_failure:
            _guarded(on_connect, client)
            link.established()

    def disconnected(reason: ReasonCode) -> None:
        link.lost(reason)
        _guarded(on_disconnect)

    client.on_socket_open = lambda _c, _u, sock: _guarded(_no_delay, sock)
    client.on_connect = lambda _c, _u, _flags, reason, properties: connected(reason, properties)
    client.on_connect_fail = lambda _c, _u: link.unreachable()
    client.on_disconnect = lambda _c, _u, _flags, reason, _p: disconnected(reason)
    client.on_message = lambda _c, _u, message: _guarded(on_message, message)
    client.on_publish = lambda _c, _u, mid, reason, _p: _guarded(on_publish, mid, reason)
    _secure(client, broker)
    if will:
        client.will_set(*will, qos=1, retain=True)
    properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    if receive_maximum:
        properties.ReceiveMaximum = receive_maximum
    if max_packet_bytes:
        properties.MaximumPacketSize = max_packet_bytes
    client.connect_async(
        broker.host, broker.port, KEEPALIVE_S, clean_start=True, properties=properties
    )
    client.loop_start()
    try:
        yield link
    finally:
        link.close(with_will=will is not None)


def _secure(client: Client, broker: "BrokerSettings") -> None:
    broker.refuse_plain_text()
    if broker.username:
        password = broker.password.get_secret_value() if broker.password else None
        client.username_pw_set(broker.username, password)
    if broker.ca_file:
        try:
            client.tls_set(ca_certs=str(broker.ca_file))
        except OSError as error:
            raise BearingwatchError(
                f"cannot use {broker.ca_file} as broker.ca_file: {error}"
            ) from error


def _no_delay(sock: socket.socket) -> None:
    # Nagle's algorithm would add 44 ms to the way from a frame to its ack.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _guarded(callback: Callable[..., object], *arguments: object) -> None:
    # An exception would end paho's thread while the client still claims to be connected.
    try:
        callback(*arguments)
    except Exception:
        log.exception("an MQTT callback failed")
