"""Posting to an endpoint's chat call, with its own key alone, and trying again after a passing failure."""

from typing import Any

import openai

from keywright.engines.remote.endpoint import Endpoint
from keywright.engines.remote.refusals import RefusedError
from keywright.version import __version__

RETRIES = 2
_RETRIES_AT_RATE_LIMIT = 10  # about a minute of the library's back-off, unless the server says how long to wait
_CONNECT_SECONDS = 10


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._openai = openai.AsyncOpenAI(
            base_url=endpoint.address,
            api_key="unused",
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            # The text goes to this host alone: by no redirect, and by no proxy if the host is this machine.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.is_loopback,
                event_hooks={"request": [self._set_headers]},
            ),
        )

    async def post(self, body: dict[str, Any]) -> bytes:
        """Raises `RefusedError` or `ConnectionError`. The library's own errors hold the request, with its key."""
        try:
            try:
                return await self._post(body, RETRIES)
            except openai.RateLimitError as error:
                if error.code == "insufficient_quota":
                    raise
                return await self._post(body, _RETRIES_AT_RATE_LIMIT)
        except openai.APIStatusError as error:
            raise RefusedError(error.status_code, error.body or "") from None
        except openai.OpenAIError as error:
            raise ConnectionError(str(error.__cause__ or "") or str(error)) from None

    async def _post(self, body: dict[str, Any], retries: int) -> bytes:
        return await self._openai.post("/chat/completions", body=body, cast_to=bytes, options={"max_retries": retries})

    async def _set_headers(self, request: Any) -> None:
        """All of them, because the library adds what the environment holds for OpenAI. It is never given the key."""
        headers = {
            "Host": request.url.netloc.decode(),
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.content)),
            "User-Agent": f"keywright/{__version__}",
            "Authorization": self._endpoint.authorization(),
        }
        request.headers.clear()
        request.headers.update({name: value for name, value in headers.items() if value})
