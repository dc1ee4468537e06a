"""Who may use the console: checked once for the settings, and then for each request."""

import ipaddress
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from bearingwatch.errors import BearingwatchError
from bearingwatch.settings import MonitorSettings, is_loopback
from monitor.console.password import PasswordCheck

SHORTEST_PASSWORD = 12
MOST_BODY_BYTES = 16_384
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def check_exposure(settings: MonitorSettings) -> None:
    """Refuse settings by which another computer could get in without TLS and a password."""
    has_tls = bool(settings.console_cert_file)
    if has_tls != bool(settings.console_key_file):
        raise BearingwatchError("give both monitor.console_cert_file and monitor.console_key_file")
    listens_afar = not is_loopback(settings.console_host)
    linked_afar = bool(settings.console_url) and not is_loopback(_host_of(settings.console_url))
    if not (listens_afar or linked_afar):
        return
    if len(settings.console_password.get_secret_value()) < SHORTEST_PASSWORD:
        raise BearingwatchError(
            "a console that other computers reach needs monitor.console_password, "
            f"of {SHORTEST_PASSWORD} characters or more"
        )
    if listens_afar and not has_tls:
        raise BearingwatchError(
            "beyond loopback the console needs TLS: set monitor.console_cert_file and "
            "monitor.console_key_file, or keep it on loopback behind a TLS proxy"
        )
    if linked_afar and not settings.console_url.startswith("https://"):
        raise BearingwatchError("beyond loopback, monitor.console_url must begin with https://")


class Guard:
    """Middleware that turns requests away, and puts the browser's rules on every answer."""

    def __init__(self, settings: MonitorSettings) -> None:
        address = urlsplit(settings.console_address)
        self._names = {"localhost", settings.console_host.lower(), address.hostname}
        self._public_origin = f"{address.scheme}://{address.netloc.lower()}".removesuffix(":443")
        password, has_tls = settings.console_password.get_secret_value(), address.scheme == "https"
        self._password = PasswordCheck(password, has_tls=has_tls) if password else None

    async def __call__(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Answer a request."""
        if (response := self._refusal(request)) is None:
            response = await answer(request)
            if self._password:
                self._password.welcome(response)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "")
        # DNS rebinding needs a name, so a bare address is safe.
        if (name := _host_of(f"//{host}")) not in self._names and not _address(name):
            return PlainTextResponse(
                "The console does not go by this name. Set monitor.console_url to use it.",
                HTTPStatus.MISDIRECTED_REQUEST,
            )
        if self._password and (refusal := self._password.refusal(request)):
            return refusal
        if request.method in ("GET", "HEAD"):
            return None
        own_origins = (f"{request.scope['scheme']}://{host}", self._public_origin)
        if headers.get("origin") not in own_origins:
            return PlainTextResponse("Only the console's own pages may post.", HTTPStatus.FORBIDDEN)
        length = headers.get("content-length", "")
        if "transfer-encoding" in headers or not length.isdecimal():
            return PlainTextResponse("A post states its length.", HTTPStatus.LENGTH_REQUIRED)
        too_long = PlainTextResponse("That is too long.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return too_long if int(length) > MOST_BODY_BYTES else None


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
