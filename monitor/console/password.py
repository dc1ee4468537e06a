"""Asks for the console's password, and slows whoever guesses at it."""

import base64
import secrets
import time
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

MOST_GUESSES, _SPELL_S = 10, 60
_COOKIE = "bearingwatch_known"


class PasswordCheck:
    """Each address has `MOST_GUESSES` a minute. After those, even the right password is refused.

    Behind a proxy all share one address, so a browser that has got in is given a cookie which
    spares it the wait. The cookie is no substitute for the password.
    """

    def __init__(self, password: str, *, has_tls: bool) -> None:
        self._password, self._has_tls = password.encode(), has_tls
        self._token = secrets.token_hex()
        self._guesses: dict[str, int] = {}
        self._spell_ends_s = 0.0

    def refusal(self, request: Request) -> Response | None:
        """Return None if the request has the password."""
        if not (authorization := request.headers.get("authorization")):
            return _challenge()
        if (now_s := time.monotonic()) >= self._spell_ends_s:
            self._guesses, self._spell_ends_s = {}, now_s + _SPELL_S
        address = request.client.host if request.client else ""
        guesses = self._guesses.get(address, 0)
        if guesses >= MOST_GUESSES and not self._is_known(request):
            return PlainTextResponse(
                "Too many wrong passwords. Try again in a minute.",
                HTTPStatus.TOO_MANY_REQUESTS,
                {"Retry-After": str(_SPELL_S)},
            )
        if self._is_right(authorization):
            return None
        self._guesses[address] = guesses + 1
        return _challenge()

    def welcome(self, response: Response) -> None:
        """Mark the browser of a request that was let in."""
        response.set_cookie(
            _COOKIE, self._token, secure=self._has_tls, httponly=True, samesite="lax"
        )

    def _is_known(self, request: Request) -> bool:
        given = request.cookies.get(_COOKIE, "")
        return secrets.compare_digest(given.encode(), self._token.encode())

    def _is_right(self, authorization: str) -> bool:
        scheme, _, encoded = authorization.partition(" ")
        try:
            given = base64.b64decode(encoded).partition(b":")[2]
        except ValueError:
            return False
        return scheme.lower() == "basic" and secrets.compare_digest(given, self._password)


def _challenge() -> Response:
    return PlainTextResponse(
        "The console needs its password.",
        HTTPStatus.UNAUTHORIZED,
        {"WWW-Authenticate": 'Basic realm="bearingwatch", charset="UTF-8"'},
    )
