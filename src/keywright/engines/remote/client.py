"""Chat calls to one model of an endpoint. They run in the background, side by side, and can be called off."""

import asyncio
import contextlib
import json
import os
import textwrap
import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from typing import Any

from keywright.engines.protocol import Message
from keywright.engines.remote.connection import RETRIES, Connection
from keywright.engines.remote.dialect import CAP, Call, blamed, body_of, must_reason
from keywright.engines.remote.endpoint import Endpoint, EndpointError
from keywright.engines.remote.refusals import RefusedError, refusal_in
from keywright.engines.remote.replies import Reply, read_reply
from keywright.engines.remote.truncation import lengthened, may_be_cut
from keywright.errors import ModelError

GREETING = Call([Message("user", "Say hello.")], 32)
_REASONING_TOKENS = 4096
_FEWEST_CHARACTERS_A_TOKEN = 2  # prose has about four
_ALL_REASONING = Reply("", is_whole=False, has_reasoned=True, is_at_cap=True)


class Client:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        endpoint.require_key()
        self.endpoint, self.model = endpoint, model
        self._connection = Connection(endpoint)
        self._slots = asyncio.Semaphore(endpoint.parallel)
        self._lacking = frozenset(endpoint.service.lacking if endpoint.service else ())
        self._reasons = False
        self._outage: str | None = None  # the latest

    def submit(self, call: Call) -> Future[Reply]:
        """It fails with `EndpointError` if any call would, and with a plain `ModelError` if only this one does."""
        return asyncio.run_coroutine_threadsafe(self._answer(call), _background_loop(os.getpid()))

    async def _answer(self, call: Call) -> Reply:
        earlier = self._outage
        try:
            async with self._slots, asyncio.timeout(self.endpoint.timeout):
                if self._outage is not earlier:  # it began while this call waited, which would only fail in its turn
                    raise EndpointError(self._outage)
                reply = await self._past_filter(call)
                return replace(reply, text=self.endpoint.redacted(reply.text, is_prose=True))
        except TimeoutError:
            raise self._failure(
                f"gave no answer in {self.endpoint.timeout:g} seconds; allow more with --timeout, or lower --parallel"
            ) from None
        except RefusedError as refusal:
            raise await self._explained(refusal, call) from None
        except ConnectionError as error:
            advice = "start the server, or check the URL" if self.endpoint.is_loopback else "check the network and URL"
            raise self._failure(f"cannot be reached ({self._quoted(str(error))}); {advice}") from None

    async def _past_filter(self, call: Call) -> Reply:
        """A filter that stops a reply midway objects to its wording, so another is asked for, once."""
        reply = await self._past_reasoning(call)
        if reply.filtered and reply.text:
            unseeded = {name: value for name, value in call.options.items() if name != "seed"}
            reply = _after(reply, await self._past_reasoning(replace(call, options=unseeded)))
        if reply.filtered:
            raise self._filtered(reply.filtered)
        return reply

    async def _past_reasoning(self, call: Call) -> Reply:
        """A model that cannot be kept from reasoning is given room for it."""
        roomy = replace(call, most_tokens=call.most_tokens + _REASONING_TOKENS)
        if self._reasons:
            return await self._read_whole(roomy)
        first = await self._read_whole(call)
        # A hosted model may give no sign of reasoning, except that a few words have taken all its tokens.
        is_scant = len(first.text) < _FEWEST_CHARACTERS_A_TOKEN * call.most_tokens
        if not first.is_at_cap or not (first.has_reasoned or is_scant):
            return first
        second = await self._read_whole(roomy)
        self._reasons |= second.is_whole
        return _after(first, second)

    async def _read_whole(self, call: Call) -> Reply:
        """A reply to a part of the prompt is no reply to the call."""
        reply = await self._in_dialect(call)
        if may_be_cut(call, reply, self.endpoint.url == "ollama"):
            longer = await self._in_dialect(lengthened(call))
            if 0 < longer.prompt_tokens <= reply.prompt_tokens:
                raise ModelError(
                    f'the server of "{self.model}" cut this request to {reply.prompt_tokens:,} tokens; shorten it, or '
                    "give the server a longer context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384)"
                )
            return _after(longer, reply)
        return reply

    async def _in_dialect(self, call: Call) -> Reply:
        """What the server lacks is remembered only once a call without it has been answered."""
        lacking = self._lacking
        while True:
            try:
                reply = await self._completion(body_of(call, lacking))
                break
            except RefusedError as refusal:
                if refusal.is_cap_spent:
                    reply = _ALL_REASONING
                    break
                if not (more := blamed(refusal, call, lacking)):
                    raise
                lacking |= more
        self._lacking |= lacking - {CAP}  # whether a cap fits depends on the prompt
        self._reasons |= must_reason(lacking)
        return reply

    async def _completion(self, body: dict[str, Any]) -> Reply:
        for tries_left in range(RETRIES, -1, -1):
            answer, record = await self._connection.post({"model": self.endpoint.served_name(self.model), **body}), None
            with contextlib.suppress(ValueError, RecursionError):
                record = json.loads(answer)
            if reply := read_reply(record):
                return reply
            if (refusal := refusal_in(record)) and (refusal.status < 429 or not tries_left):
                raise refusal
        said = self._quoted(answer.decode(errors="replace"))
        raise self._failure(f"answered with no chat completion ({said}); check the URL, which usually ends in /v1")

    async def _explained(self, refusal: RefusedError, call: Call) -> ModelError:
        status = refusal.status
        if refusal.is_flagged:
            return self._filtered(refusal.message)
        said = f"{status}: {self._quoted(refusal.message)}" if refusal.message else status
        if (refusal.is_about_the_call or status == 403) and call is not GREETING:
            await self._answer(GREETING)  # fails too if the cause is the model's name, the key or the account
            return ModelError(f'"{self.model}" refused this request ({said}); shorten or change it')
        if refusal.is_about_the_key:  # its own words may hold a part of the key
            advice = f"{'check' if self.endpoint.authorization() else 'set'} {self.endpoint.key_variable}"
            return self._failure(f'does not let this caller use "{self.model}" ({status}); {advice}')
        if status == 402 or "credit" in refusal.message.lower():
            return self._failure(f"wants payment ({said}); check your account's credit and quota")
        if status == 429:
            return self._failure(f"keeps refusing more calls ({said}); check your quota, wait, or lower --parallel")
        if status >= 500:
            return self._failure(f"keeps failing ({said}); see the server's log, or try again later")
        advice = "check the name of the model" if self.endpoint.service else "check the URL and the name of the model"
        if self.endpoint.url == "ollama" and status == 404:
            advice += f", or run `ollama pull {self.endpoint.served_name(self.model)}`"
        return self._failure(f'will not serve "{self.model}" ({said}); {advice}')

    def _filtered(self, reason: str) -> ModelError:
        return ModelError(
            f'"{self.model}" or its content filter declined this request ({self._quoted(reason)}); '
            "change it, or choose another model"
        )

    def _failure(self, predicate: str) -> EndpointError:
        self._outage = f"the endpoint {self.endpoint.address} {predicate}"
        return EndpointError(self._outage)

    def _quoted(self, words: str) -> str:
        return textwrap.shorten(self.endpoint.redacted(words)[:2000], 240, placeholder="…")


def _after(wasted: Reply, reply: Reply) -> Reply:
    """With the calls and tokens of both."""
    return replace(
        reply,
        calls=wasted.calls + reply.calls,
        prompt_tokens=wasted.prompt_tokens + reply.prompt_tokens,
        completion_tokens=wasted.completion_tokens + reply.completion_tokens,
    )


@cache
def _background_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork has none of its parent's threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="keywright-endpoint", daemon=True).start()
    return loop
