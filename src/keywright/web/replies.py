"""Answers on the wire: JSON, server-sent events, and refusals in one shape."""

from typing import Any

from fastapi import Response

from keywright.errors import InputError
from keywright.files.records import json_line

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


class Refusal(Exception):
    """A failure whose message is fit for the client."""

    def __init__(self, status: int, message: str, keywords: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.record = {"error": message, "keywords": list(keywords)}

    @classmethod
    def of(cls, error: InputError) -> "Refusal":
        return cls(422, str(error), error.keywords)

    def response(self) -> Response:
        return json_response(self.record, self.status)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(json_line(value), status, _HEADERS.get(status), "application/json")


def server_event(name: str, record: dict[str, Any]) -> str:
    return f"event: {name}\ndata: {json_line(record)}\n"
