"""The routes."""

import asyncio
import contextlib
import mimetypes
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from keywright.version import __version__
from keywright.web import openapi
from keywright.web.access import Access
from keywright.web.desk import Desk, feasible_request, judge
from keywright.web.queueing import Job, JobQueue, Work
from keywright.web.replies import Refusal, json_response, server_event
from keywright.writer import Writer

MAX_BODY_BYTES = 8 * 2**20  # holds the longest document in UTF-8
_MOST_CHECKS_WAITING = 64
_STATIC = Path(__file__).parent / "static"

mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says text/plain, which browsers refuse


def create_app(
    writer: Writer, *, queue: int, token: str | None = None, model: str | None = None, device: str | None = None
) -> FastAPI:
    """`model` and `device` are the flags that `writer` was made with, for the command that repeats a draft."""
    desk = Desk(writer, model, device, shared=token is not None)
    # Checks have their own thread, so that a clash is reported while something else is being written.
    writing, checking = JobQueue(queue), JobQueue(_MOST_CHECKS_WAITING)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        writing.prepare(desk.warm)
        yield
        writing.close()
        checking.close()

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

    async def examined(call: Request, examine: Callable[[bytes], Any]) -> Any:
        body = await _body(call)
        (finding,) = await _results(call, checking, lambda report: report("result", examine(body)))
        return finding

    @app.post("/api/generate", openapi_extra=openapi.GENERATE)
    async def generate(call: Request) -> Response:
        """Write a text. The answer is one result or, if the request gives `n`, a list of them."""
        request = await examined(call, feasible_request)
        results = await _results(call, writing, partial(desk.write, request))
        return json_response(results if request.n else results[0])

    @app.post("/api/generate/stream", response_class=Response, openapi_extra=openapi.STREAM)
    async def generate_stream(call: Request) -> Response:
        """Write a text, with progress, as server-sent events. Closing the connection stops the work."""
        request = await examined(call, feasible_request)
        return _EventStream(writing, writing.submit(partial(desk.write, request)))

    @app.post("/api/check", openapi_extra=openapi.CHECK)
    async def check(call: Request) -> Response:
        """Say whether a request can be met or, if `text` is given too, whether that text meets it. Needs no model."""
        return json_response(await examined(call, judge))

    @app.get("/health", openapi_extra=openapi.HEALTH)
    async def health() -> Response:
        """Say how the story model stands, and how many requests are running or waiting. Needs no token."""
        return json_response({"status": "ok", "model": desk.state, "requests": len(writing), "version": __version__})

    @app.get("/", include_in_schema=False)
    async def writing_page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference_page() -> Response:
        return FileResponse(_STATIC / "reference.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


class _EventStream(StreamingResponse):
    def __init__(self, queue: JobQueue, job: Job) -> None:
        super().__init__(self._events(job), headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream")
        self._release = partial(queue.release, job)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # not in the generator, which never starts if the client has already left
            self._release()

    @staticmethod
    async def _events(job: Job) -> AsyncIterator[str]:
        try:
            async for name, record in job.events():
                yield server_event(name, record)
        except Refusal as refusal:
            yield server_event("error", refusal.record)
        else:
            yield server_event("done", {})


async def _body(call: Request) -> bytes:
    too_large = Refusal(413, f"the request is over the limit of {MAX_BODY_BYTES >> 20} MiB; send a shorter document")
    if int(call.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in call.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


async def _results(call: Request, queue: JobQueue, work: Work) -> list[Any]:
    """Wait for the work's results, for as long as the client does."""
    job = queue.submit(work)

    async def collect() -> list[Any]:
        return [value async for name, value in job.events() if name == "result"]

    # Once the body has been read, the only message left to receive is that the client has gone.
    results, gone = asyncio.create_task(collect()), asyncio.ensure_future(call.receive())
    try:
        await asyncio.wait([results, gone], return_when=asyncio.FIRST_COMPLETED)
        if not results.done():
            raise ClientDisconnect
        return results.result()
    finally:
        results.cancel()
        gone.cancel()
        queue.release(job)


async def _refuse(call: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return error.response()
    if isinstance(error, HTTPException):
        response = Refusal(error.status_code, f"{error.detail.lower()}; /docs lists the calls").response()
        response.headers.update(error.headers or {})
        return response
    return Response(status_code=499)  # the client has left, so nobody reads this
