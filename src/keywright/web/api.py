"""The routes of Keywright's own API."""

from functools import partial

from fastapi import APIRouter, Request, Response

from keywright.version import __version__
from keywright.web import chat_window, openapi, worksheets
from keywright.web.desk import Desk
from keywright.web.exchange import EventStream, examined, job_events, results
from keywright.web.judging import SourcedText, judge, planned
from keywright.web.queueing import answering
from keywright.web.replies import json_response


def routes(desk: Desk) -> APIRouter:
    router = APIRouter()

    @router.post("/api/generate", openapi_extra=openapi.GENERATE)
    async def generate(call: Request) -> Response:
        """Write a text, or fit one. The answer is one result or, if the request gives `n`, a list of them."""
        plan = await examined(call, desk.checking, planned)
        drafts = await results(call, desk.writing, partial(desk.write, plan))
        return json_response(drafts if plan.request.n else drafts[0])

    @router.post("/api/generate/stream", response_class=Response, openapi_extra=openapi.STREAM)
    async def generate_stream(call: Request) -> Response:
        """Write a text, with progress, as server-sent events. Closing the connection stops the work."""
        plan = await examined(call, desk.checking, planned)
        return EventStream(desk.writing, partial(desk.write, plan), job_events)

    @router.post("/api/check", openapi_extra=openapi.CHECK)
    async def check(call: Request) -> Response:
        """Say whether a request can be met or, given a `text`, whether that meets it. Only `source` needs the model."""
        finding = await examined(call, desk.checking, judge)
        if isinstance(finding, SourcedText):
            (finding,) = await results(call, desk.writing, answering(desk.test, finding))
        return json_response(finding)

    @router.post("/api/worksheet", openapi_extra=openapi.WORKSHEET)
    async def worksheet(call: Request) -> Response:
        """Write a glossary and comprehension questions for texts and, given a `format`, make the whole sheet."""
        order = await examined(call, desk.filing, worksheets.read_order)
        (answer,) = await results(call, desk.writing, partial(desk.worksheet, order))
        return json_response(answer)

    @router.post("/api/ask", openapi_extra=openapi.ASK)
    async def ask(call: Request) -> Response:
        """Give a request as a prompt for any chat assistant. Needs no model."""
        return json_response(await examined(call, desk.checking, chat_window.ask))

    @router.post("/api/answer", openapi_extra=openapi.ANSWER)
    async def answer(call: Request) -> Response:
        """Take the texts from the assistant's reply to that prompt, or give a follow-up. Needs no model."""
        return json_response(await examined(call, desk.checking, chat_window.answer))

    @router.get("/health", openapi_extra=openapi.HEALTH)
    async def health() -> Response:
        """Say how the model stands, and how many requests are running or waiting. Needs no token."""
        waiting = len(desk.writing)
        return json_response({"status": "ok", "model": desk.state, "requests": waiting, "version": __version__})

    return router
