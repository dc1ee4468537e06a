"""The console's addresses. A page fetches its `/parts/...` again and again, to stay live."""

import time
from functools import lru_cache
from http import HTTPStatus
from itertools import chain
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, StreamingResponse
from pydantic import BaseModel, ValidationError

from bearingwatch.assessment import FAULTS
from bearingwatch.errors import BearingwatchError
from bearingwatch.files import reading
from bearingwatch.schema import LIVE
from bearingwatch.store import Store
from monitor.console.byte_ranges import ranged_response
from monitor.console.frames import sound_of
from monitor.console.guard import Guard
from monitor.console.pacing import Pacer
from monitor.console.pages import Pages
from monitor.context import Context
from monitor.events import Action
from monitor.evidence import Evidence
from monitor.status import BearingStatus, Key

_ASSETS = {
    "console.css": ("text/css", ("page.css", "chart.css", "console.css")),
    "console.js": ("text/javascript", ("console.js",)),
    "icon.svg": ("image/svg+xml", ("icon.svg",)),
}


class _Deed(BaseModel):
    action: Action
    note: str = ""
    fault: str = ""
    seconds: float = 0


def console_app(context: Context, evidence: Evidence, store: Store) -> FastAPI:  # noqa: C901
    """Return the web application."""
    app = FastAPI(openapi_url=None, redirect_slashes=False, default_response_class=HTMLResponse)
    app.middleware("http")(Guard(context.settings.monitor))
    app.add_exception_handler(BearingwatchError, _refusal)
    app.add_exception_handler(RequestValidationError, _not_understood)
    app.add_exception_handler(ValidationError, _not_understood)
    fleet, pages = context.fleet, Pages(context.fleet, evidence, store)
    # A database that hangs must hold up neither the frames nor the levels.
    levels, trends, frames = Pacer(), Pacer(), Pacer()

    async def named_bearing(sensor: str, source: str = LIVE) -> BearingStatus:
        if status := fleet.status(Key(sensor, source)):
            return status
        raise BearingwatchError(f"the monitor knows no sensor called {sensor!r}")

    Named = Annotated[BearingStatus, Depends(named_bearing)]  # noqa: N806

    @app.get("/")
    async def fleet_page(find: str = "", show: str = "", page: int = 1) -> str:
        return await levels.run(lambda: pages.fleet("fleet.html", find, show, page))

    @app.get("/parts/fleet")
    async def fleet_part(find: str = "", show: str = "", page: int = 1) -> str:
        return await levels.run(lambda: pages.fleet("fleet_part.html", find, show, page))

    @app.get("/bearing")
    async def bearing_page(sensor: str, source: str = LIVE, span: str = "") -> Response:
        if (status := fleet.status(Key(sensor, source))) is None:
            return HTMLResponse(pages.unknown(sensor), HTTPStatus.NOT_FOUND)
        return HTMLResponse(await levels.run(lambda: pages.bearing("bearing.html", status, span)))

    @app.get("/parts/status")
    async def status_part(status: Named) -> str:
        return await levels.run(lambda: pages.bearing("status_part.html", status))

    @app.get("/parts/trend")
    async def trend_part(status: Named, span: str = "") -> str:
        return await trends.run(lambda: pages.trend(status, span))

    @app.get("/parts/frame")
    async def frame_part(status: Named, exhibit: str = "") -> str:
        return await frames.run(lambda: pages.frame(status, exhibit))

    @lru_cache(maxsize=4)
    def sound_for(key: Key, exhibit: str, _press: int) -> bytes:
        """The ranges of one press of Listen are of one frame, though newer ones come."""
        return sound_of(pages.exhibit(key, exhibit))

    @app.get("/sound")
    async def sound(status: Named, request: Request, exhibit: str = "", at: int = 0) -> Response:
        make = sound_for if at else sound_for.__wrapped__
        wav = await frames.run(lambda: make(status.key, exhibit, at))
        return ranged_response(wav, "audio/wav", request.headers.get("range", ""))

    @app.get("/download")
    def download(status: Named, exhibit: str = "") -> Response:
        chosen = pages.exhibit(status.key, exhibit)
        with reading(chosen.path):
            content = chosen.path.read_bytes()
        began = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(chosen.start_ns // 10**9))
        name = f"{status.key.sensor}-{began}{chosen.path.suffix}"
        return Response(content, media_type="application/octet-stream", headers=_saved_as(name))

    @app.get("/confirmed-cases.zip")
    def confirmed_cases() -> Response:
        parts = evidence.confirmed_cases()
        first = next(parts, b"")  # a refusal can be told only before the answer begins
        return StreamingResponse(
            chain([first], parts),
            media_type="application/zip",
            headers=_saved_as("confirmed-cases.zip"),
        )

    @app.post("/act", status_code=HTTPStatus.NO_CONTENT)
    async def act(status: Named, request: Request) -> None:
        deed = _Deed.model_validate_json(await request.body())
        if deed.fault not in ("", status.fault, *FAULTS):
            raise BearingwatchError(f"a fault is one of {', '.join(FAULTS)}")
        await run_in_threadpool(fleet.act, status.key, **deed.model_dump())

    @app.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        media_type, files = _ASSETS[name]
        return Response("\n".join(map(pages.render, files)), media_type=media_type)

    return app


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), HTTPStatus.BAD_REQUEST)


def _not_understood(*_: object) -> Response:
    return PlainTextResponse("the request is not understood", HTTPStatus.BAD_REQUEST)
