"""The server: its pages, and the three sets of routes behind them."""

import contextlib
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from keywright.version import __version__
from keywright.web import api, chat, openapi, page
from keywright.web.access import Access
from keywright.web.desk import Desk, ModelFlags
from keywright.web.replies import Refusal
from keywright.writer import Writer

_STATIC = Path(__file__).parent / "static"

mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says text/plain, which browsers refuse


def create_app(writer: Writer, *, queue: int, token: str | None = None, flags: ModelFlags | None = None) -> FastAPI:
    desk = Desk(writer, queue, flags, shared=token is not None)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        desk.writing.prepare(desk.warm)
        yield
        desk.close()

    app = FastAPI(
        title="Keywright",
        version=__version__,
        description=openapi.DESCRIPTION,
        docs_url=None,  # both stock pages load their scripts from other sites
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Access, token=token)
    for failure in (Refusal, HTTPException, ClientDisconnect):
        app.add_exception_handler(failure, _refuse)
    openapi.add_components(app, needs_token=token is not None)
    for routes in (api.routes, chat.routes, page.routes):
        app.include_router(routes(desk))

    @app.get("/", include_in_schema=False)
    async def writing_page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference_page() -> Response:
        return FileResponse(_STATIC / "reference.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


async def _refuse(call: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return error.response(call.url.path)
    if isinstance(error, HTTPException):
        response = Refusal(error.status_code, f"{error.detail.lower()}; /docs lists the calls").response(call.url.path)
        response.headers.update(error.headers or {})
        return response
    return Response(status_code=499)  # the client has left, so nobody reads this
