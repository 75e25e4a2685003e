"""Answers on the wire: JSON, server-sent events, and refusals in our shape and in OpenAI's."""

from typing import Any

from fastapi import Response

from keywright.errors import InputError, KeywrightError, MissingExtraError, NoTextError
from keywright.files.records import json_line

KEEP_ALIVE = ": waiting\n\n"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    500: {"X-Should-Retry": "false"},  # OpenAI's clients would do the failed work twice more
}
_OPENAI_TYPES = {401: "authentication_error", 429: "rate_limit_error", 500: "server_error", 503: "server_error"}


class Refusal(Exception):
    """A failure whose message is fit for the client."""

    def __init__(self, status: int, message: str, keywords: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.record: dict[str, Any] = {"error": message, "keywords": list(keywords)}

    @classmethod
    def of(cls, error: KeywrightError, message: str | None = None) -> "Refusal":
        status = 500 if isinstance(error, NoTextError | MissingExtraError) else 422
        return cls(status, message or str(error), error.keywords if isinstance(error, InputError) else ())

    @property
    def openai_record(self) -> dict[str, Any]:
        kind = _OPENAI_TYPES.get(self.status, "invalid_request_error")
        keywords = self.record["keywords"]
        param = f"keywords[{keywords[0]}]" if keywords else None
        return {"error": {"message": str(self), "type": kind, "param": param, "code": None}}

    def response(self, path: str) -> Response:
        if path.startswith("/v1/"):
            return json_response(self.openai_record, 400 if self.status == 422 else self.status)
        return json_response(self.record, self.status)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(json_line(value), status, _HEADERS.get(status), "application/json")


def server_event(name: str | None, record: dict[str, Any]) -> str:
    return f"event: {name}\n" * bool(name) + f"data: {json_line(record)}\n"
