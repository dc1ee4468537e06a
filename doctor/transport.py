"""The way to the broker: name, port and TLS. No login is sent."""

import socket
import ssl
import time
from collections.abc import Iterator

from bearingwatch.settings import BrokerSettings, is_loopback
from doctor.finding import Finding, fail, ok, warn

TIMEOUT_S = 4.0
_EXPIRY_NOTICE_S = 30 * 86_400
_WRONG_NAME = "set broker.host to a name in it, or add this name on the server with --host"
# By OpenSSL's X509_V_ERR_ numbers.
_REMEDIES = {
    9: "set this machine's clock",
    10: "renew it, or set this machine's clock",
    62: _WRONG_NAME,
    64: _WRONG_NAME,
}
_WRONG_AUTHORITY = "broker.ca_file is not this broker's: copy ca.pem from `bearingwatch enrol`"


def check_transport(broker: BrokerSettings) -> Iterator[Finding]:
    """Reach the port, and shake hands if TLS is on."""
    address = f"{broker.host}:{broker.port}"
    try:
        plain = socket.create_connection((broker.host, broker.port), TIMEOUT_S)
    except (socket.gaierror, UnicodeError):
        yield fail("broker", f"the name {broker.host} is not known: check broker.host, and DNS")
        return
    except OSError as error:
        yield fail(
            "broker",
            f"cannot reach {address} ({error.strerror or error}): start `bearingwatch up`, "
            "or check broker.host, broker.port and the firewall",
        )
        return
    with plain:
        yield ok("broker", f"{address} is reached")
        if broker.ca_file:
            yield _shake_hands(plain, broker)
        elif not is_loopback(broker.host):
            yield warn("tls", "off: set broker.ca_file, unless this is a private container network")


def _shake_hands(plain: socket.socket, broker: BrokerSettings) -> Finding:
    try:
        context = ssl.create_default_context(cafile=broker.ca_file)
    except OSError as error:
        remedy = "copy ca.pem from `bearingwatch enrol`"
        return fail("tls", f"cannot use {broker.ca_file} ({error.strerror}): {remedy}")
    try:
        with context.wrap_socket(plain, server_hostname=broker.host) as secured:
            version, until = secured.version(), str((secured.getpeercert() or {})["notAfter"])
    except ssl.SSLCertVerificationError as error:
        remedy = _REMEDIES.get(error.verify_code, _WRONG_AUTHORITY)
        return fail("tls", f"the certificate is refused ({error.verify_message}): {remedy}")
    except TimeoutError:
        return fail("tls", "the handshake got no answer: see the broker's log, and check the port")
    except OSError as error:
        return fail("tls", f"no TLS there ({error}): set broker.port to the broker's TLS port")
    if ssl.cert_time_to_seconds(until) < time.time() + _EXPIRY_NOTICE_S:
        return warn("tls", f"the broker's certificate ends on {until}: renew it")
    return ok("tls", f"{version}, and the certificate is trusted for {broker.host}")
