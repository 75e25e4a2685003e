"""Chat calls to one model of an endpoint. They run in the background, side by side, and can be called off."""

import asyncio
import os
import textwrap
import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import openai

from keywright.engines.protocol import Message
from keywright.engines.remote.dialect import Call, blamed, body_of
from keywright.engines.remote.endpoint import KEY_VARIABLE, Endpoint, EndpointError
from keywright.engines.remote.replies import Reply, read_reply
from keywright.errors import ModelError
from keywright.loopback import is_loopback
from keywright.version import __version__

_RETRIES = 2
_RETRIES_AT_RATE_LIMIT = 10  # about a minute of the client's back-off, unless the server says how long to wait
_CONNECT_SECONDS = 10
_REASONING_TOKENS = 4096
_ABOUT_THE_CALL = (400, 413, 422)
_GREETING = Call([Message("user", "Say hello.")], 16)


class Client:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.endpoint, self.model = endpoint, model
        self._slots = asyncio.Semaphore(endpoint.parallel)
        self._lacking = frozenset[str]()
        self._reasons = self._has_answered = False
        self._outage: str | None = None  # the latest
        self._openai = openai.AsyncOpenAI(
            base_url=endpoint.address,
            api_key="unused",
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            # The text goes to this host alone: by no redirect, and by no proxy if the host is this machine.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=not is_loopback(urlsplit(endpoint.address).hostname or ""),
                event_hooks={"request": [self._set_headers]},
            ),
        )

    def submit(self, call: Call) -> Future[Reply]:
        return asyncio.run_coroutine_threadsafe(self._answer(call), _background_loop(os.getpid()))

    async def _set_headers(self, request: Any) -> None:
        """All of them, because the library adds what the environment holds for OpenAI. It never sees the key."""
        headers = {
            "Host": request.url.netloc.decode(),
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.content)),
            "User-Agent": f"keywright/{__version__}",
            "Authorization": self.endpoint.authorization(),
        }
        request.headers.clear()
        request.headers.update({name: value for name, value in headers.items() if value})

    async def _answer(self, call: Call) -> Reply:
        # Failures are raised from None, since the library's own hold the request with its key.
        earlier = self._outage
        try:
            async with self._slots, asyncio.timeout(self.endpoint.timeout):
                if self._outage is not earlier:  # it began while this call waited, which would only fail in its turn
                    raise EndpointError(self._outage)
                return await self._past_reasoning(call)
        except TimeoutError:
            raise self._failure(
                f"gave no answer in {self.endpoint.timeout:g} seconds; allow more with --timeout, or lower --parallel"
            ) from None
        except openai.APIStatusError as error:
            raise await self._refusal(error, call) from None
        except openai.OpenAIError as error:
            cause = self._quoted(str(error.__cause__ or "") or str(error))
            raise self._failure(f"cannot be reached ({cause}); start the server, or check the URL") from None

    async def _past_reasoning(self, call: Call) -> Reply:
        """A model that cannot be kept from reasoning is given room for it."""
        roomy = replace(call, most_tokens=call.most_tokens + _REASONING_TOKENS)
        if self._reasons:
            return await self._in_dialect(roomy)
        first = await self._in_dialect(call)
        if first.is_whole or not first.has_reasoned:
            return first
        second = await self._in_dialect(roomy)
        self._reasons |= bool(second.text)
        return replace(
            second,
            prompt_tokens=first.prompt_tokens + second.prompt_tokens,
            completion_tokens=first.completion_tokens + second.completion_tokens,
        )

    async def _in_dialect(self, call: Call) -> Reply:
        """What the server lacks is remembered only once a call without it has been answered."""
        lacking = self._lacking
        while True:
            try:
                reply = await self._completion(body_of(call, lacking))
            except openai.APIStatusError as error:
                words = str(error.body)
                # OpenAI refuses some models' log probabilities with 403, and a chat template's error may be a 500.
                may_mend = error.status_code in _ABOUT_THE_CALL or "logprobs" in words or "role" in words
                if not may_mend or not (more := blamed(words, call, lacking)):
                    raise
                lacking |= more
            else:
                self._lacking |= lacking
                self._has_answered = True
                return reply

    async def _completion(self, body: dict[str, Any]) -> Reply:
        for _ in range(_RETRIES + 1):
            try:
                answer = await self._post(body, _RETRIES)
            except openai.RateLimitError as error:
                if error.code == "insufficient_quota":
                    raise
                answer = await self._post(body, _RETRIES_AT_RATE_LIMIT)
            if reply := read_reply(answer):
                return reply
        said = self._quoted(answer.decode(errors="replace"))
        raise self._failure(f"answered with no chat completion ({said}); check the URL, which usually ends in /v1")

    async def _post(self, body: dict[str, Any], retries: int) -> bytes:
        return await self._openai.post(
            "/chat/completions", body={"model": self.model, **body}, cast_to=bytes, options={"max_retries": retries}
        )

    async def _refusal(self, error: openai.APIStatusError, call: Call) -> ModelError:
        status = error.status_code
        if status in (401, 403):  # its own words may hold a part of the key
            advice = "check" if self.endpoint.authorization() else "set"
            return self._failure(f'does not let this caller use "{self.model}" ({status}); {advice} {KEY_VARIABLE}')
        words = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = f"{status}: {self._quoted(str(words))}" if words else status
        if status in _ABOUT_THE_CALL and call is not _GREETING:
            if not self._has_answered:  # a wrong model or key may have this status too
                await self._answer(_GREETING)
            return ModelError(f'"{self.model}" refused this request ({said}); shorten or change it')
        if status == 429:
            return self._failure(f"keeps refusing more calls ({said}); check your quota, wait, or lower --parallel")
        if status >= 500:
            return self._failure(f"keeps failing ({said}); see the server's log, or try again later")
        return self._failure(f'will not serve "{self.model}" ({said}); check the URL and the name of the model')

    def _failure(self, predicate: str) -> EndpointError:
        self._outage = f"the endpoint {self.endpoint.address} {predicate}"
        return EndpointError(self._outage)

    def _quoted(self, words: str) -> str:
        return textwrap.shorten(self.endpoint.redacted(words)[:2000], 240, placeholder="…")


@cache
def _background_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork has none of its parent's threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="keywright-endpoint", daemon=True).start()
    return loop
