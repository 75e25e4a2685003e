"""Joining an HTTP call to a job: reading its body, and ending the job when its client leaves."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from keywright.web.queueing import Job, JobQueue, Work, answering
from keywright.web.replies import KEEP_ALIVE, Refusal, server_event

MAX_BODY_BYTES = 8 * 2**20  # holds the longest document in UTF-8


async def examined(call: Request, queue: JobQueue, examine: Callable[[Any], Any], limit: int = MAX_BODY_BYTES) -> Any:
    """What `examine` makes of the call's JSON."""
    body = await _body(call, limit)
    (finding,) = await results(call, queue, answering(lambda: examine(_json(body))))
    return finding


async def results(call: Request, queue: JobQueue, work: Work) -> list[Any]:
    """Wait for the work's results, for as long as the client does."""
    with queue.place(work) as job:
        # Once the body has been read, the only message left to receive is that the client has gone.
        collected, gone = asyncio.create_task(job.results()), asyncio.ensure_future(call.receive())
        try:
            await asyncio.wait([collected, gone], return_when=asyncio.FIRST_COMPLETED)
            if not collected.done():
                raise ClientDisconnect
            return collected.result()
        finally:
            collected.cancel()
            gone.cancel()


class EventStream(StreamingResponse):
    def __init__(self, queue: JobQueue, work: Work, tell: Callable[[Job], AsyncIterator[str]]) -> None:
        self._queue, self._job = queue, queue.submit(work)
        super().__init__(tell(self._job), headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # not in the generator, which never starts if the client has already left
            self._queue.release(self._job)


async def job_events(job: Job) -> AsyncIterator[str]:
    try:
        async for name, record in job.events():
            yield KEEP_ALIVE if name == "quiet" else server_event(name, record)
    except Refusal as refusal:
        yield server_event("error", refusal.record)
    else:
        yield server_event("done", {})


async def _body(call: Request, limit: int) -> bytes:
    too_large = Refusal(413, f"the request is over the limit of {limit >> 20} MiB; send a shorter document")
    if int(call.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in call.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        example = '{"keywords": ["violin"]}'
        raise Refusal(400, f"the body is not valid JSON ({error}); send one object, such as {example}") from None
