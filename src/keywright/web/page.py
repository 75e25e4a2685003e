"""The routes that only the page calls. They change with it, and are no part of the API."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, ValidationError, validate_call

from keywright.errors import InputError
from keywright.rules.parsing import parse_request
from keywright.web import downloads, editing, lists, spreadsheets, uploads
from keywright.web.desk import MOST_ROWS, Desk
from keywright.web.exchange import MAX_BODY_BYTES, EventStream, examined, job_events, results
from keywright.web.queueing import JobQueue, answering
from keywright.web.replies import json_response

_MAX_FILE_CALL_BYTES = 32 * 2**20  # the page's 20 MiB file, in Base64


def routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/api/page", include_in_schema=False)

    def add(name: str, function: Callable[..., Any], queue: JobQueue) -> None:
        take = _by_name(function)
        limit = _MAX_FILE_CALL_BYTES if queue is desk.filing else MAX_BODY_BYTES

        @router.post(f"/{name}")
        async def route(call: Request) -> Response:
            answer = await examined(call, queue, take, limit)
            if isinstance(answer, bytes):
                return Response(answer, media_type="application/octet-stream")
            return json_response(answer)

    def command(request: dict[str, Any]) -> str:
        return desk.command(parse_request(request))

    add("list", lists.typed_list, desk.checking)
    add("plan", editing.form_requests, desk.checking)
    add("review", editing.review, desk.checking)
    add("command", command, desk.checking)
    add("suggest", editing.suggest, desk.filing)
    add("list-file", lists.list_file, desk.filing)
    add("document", uploads.document, desk.filing)
    add("style", editing.style, desk.filing)
    add("download", downloads.download, desk.filing)
    add("table", spreadsheets.outline, desk.filing)
    add("table-requests", spreadsheets.requests, desk.filing)
    add("table-filled", spreadsheets.filled, desk.filing)
    add("table-log", spreadsheets.log, desk.filing)
    add("rows-at-once", desk.rows_at_once, desk.checking)
    read_rewording, read_rows = _by_name(editing.rewording), _by_name(_rows)

    @router.post("/rows")
    async def rows(call: Request) -> Response:
        requests = await examined(call, desk.checking, read_rows)
        return EventStream(desk.writing, partial(desk.write_rows, requests), job_events)

    @router.post("/rewordings")
    async def rewordings(call: Request) -> Response:
        plan, offset = await examined(call, desk.checking, read_rewording)
        (texts,) = await results(call, desk.writing, answering(desk.reword, plan, offset))
        return json_response(texts)

    return router


def _rows(requests: Annotated[list[dict[str, Any]], Field(max_length=MOST_ROWS)]) -> list[dict[str, Any]]:
    return requests


def _by_name(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Takes a JSON object for the function's arguments."""
    checked = validate_call(function)

    def take(record: Any) -> Any:
        try:
            return checked(**record) if isinstance(record, dict) else checked(record)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(f"the page's call is not understood ({place}: {fault['msg']}); reload it") from None

    return take
