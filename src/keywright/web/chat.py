"""OpenAI's chat protocol, with a request's fields beside its own."""

import re
import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from keywright.engines.defaults import DEFAULT_MODEL
from keywright.errors import InputError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan, plan
from keywright.rules.request import MAX_WORDS, TASK_INPUTS
from keywright.web import openapi
from keywright.web.desk import Desk
from keywright.web.exchange import EventStream, examined, results
from keywright.web.queueing import Job
from keywright.web.replies import KEEP_ALIVE, Refusal, json_response, server_event

# Clients must name a model, and often send the rest unasked. None of them changes what an answer means.
_IGNORED = {
    *("model", "user", "metadata", "store", "service_tier", "safety_identifier", "stream_options", "modalities"),
    *("verbosity", "prediction", "tools", "functions", "parallel_tool_calls", "tool_choice", "function_call"),
    *("reasoning", "reasoning_effort", "reasoning_format", "think", "thinking", "chat_template_kwargs"),
    *("keep_alive", "options", "num_ctx", "num_keep", "n_keep", "id_slot", "timings_per_token"),
    *("min_p", "top_a", "typical_p", "tfs_z", "repeat_last_n", "samplers"),
}
_IGNORED_FAMILIES = re.compile(r"(?:^|_)cache(?:_|$)|_penalty$|^(?:mirostat|dry_|xtc_|dynatemp_)")
_UNSET_BY_MINUS_ONE = ("seed", "top_k", "max_tokens", "max_completion_tokens")  # as llama.cpp and vLLM take them
_UNSUPPORTED = ("stop", "logit_bias", "logprobs", "top_logprobs", "audio", "response_format")
_ANY_MODEL = "keywright"
_TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")
_WORDS_PER_TOKEN = 0.75


@dataclass(frozen=True)
class _Chat:
    plan: Plan
    stream: bool
    notes: list[str]


def routes(desk: Desk) -> APIRouter:
    router = APIRouter()
    started = int(time.time())

    @router.post("/v1/chat/completions", openapi_extra=openapi.CHAT)
    async def chat_completions(call: Request) -> Response:
        """OpenAI's chat call. The last user message is the prompt, and a request's fields stand beside `messages`."""
        chat = await examined(call, desk.checking, _read)
        work = partial(desk.write, chat.plan)
        heading = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": desk.model_name}
        if chat.stream:
            return EventStream(desk.writing, work, partial(_chunks, chat, heading))
        choices = [_choice(chat, result, "message") for result in await results(call, desk.writing, work)]
        return json_response({**heading, "object": "chat.completion", "choices": choices})

    def listing() -> dict[str, Any]:
        return {
            "id": desk.model_name,
            "object": "model",
            "created": started,
            "owned_by": _ANY_MODEL,
            "local": desk.is_local,
            "built_in": desk.model_name == DEFAULT_MODEL,
        }

    @router.get("/v1/models", openapi_extra=openapi.MODELS)
    async def models() -> Response:
        """The one model that this server writes with, as OpenAI lists models. `local` is false if it runs elsewhere."""
        return json_response({"object": "list", "data": [listing()]})

    @router.get("/v1/models/{name:path}", include_in_schema=False)
    async def model(name: str) -> Response:
        if name not in (desk.model_name, _ANY_MODEL):
            raise Refusal(404, f'this server has only the model "{desk.model_name}"')
        return json_response(listing())

    return router


def _read(body: Any) -> _Chat:
    if not isinstance(body, dict):
        raise InputError('the body is an object with "messages"')
    for name in ("tool_choice", "function_call"):
        if body.get(name) not in (None, "none", "auto"):
            raise InputError(f'this server writes plain text to rules, and cannot call a tool; leave out "{name}"')
    record = {name: value for name, value in body.items() if _counts(name, value)}
    for name in _UNSUPPORTED:
        if (value := record.pop(name, None)) and value != {"type": "text"}:
            raise InputError(f'this server writes plain text to rules, and cannot honour "{name}"; leave it out')
    messages, stream = record.pop("messages", None), record.pop("stream", False) is True
    limits = {name: record.pop(name, None) for name in _TOKEN_LIMITS}
    most_words = min(_most_words(name, tokens) for name, tokens in limits.items())
    if record.get("method", "guided") != "guided":
        record["max_tokens"] = limits["max_completion_tokens"] or limits["max_tokens"]

    task = record.setdefault("task", "summary" if "document" in record else "fit" if "text" in record else "text")
    wanted = TASK_INPUTS.get(str(task), "prompt")
    field = "prompt" if wanted in record else wanted
    if field in record:
        raise InputError('the last user message is the prompt; leave out "prompt"')
    record[field] = _last_user_message(messages)
    notes = ["only the last user message was read"] * (len(messages) > 1)
    return _Chat(plan(parse_request({"keywords": [], **record}), most_words), stream, notes)


def _counts(name: str, value: Any) -> bool:
    is_unset = value is None or (name in _UNSET_BY_MINUS_ONE and value == -1)
    return not (is_unset or name in _IGNORED or _IGNORED_FAMILIES.search(name))


def _most_words(name: str, tokens: Any) -> int:
    """A guided text is never cut off, so a limit on tokens only lowers the length that is chosen without `words`."""
    if tokens is None:
        return MAX_WORDS
    if type(tokens) is not int or tokens < 1:
        raise InputError(f"{name} must be a whole number from 1")
    return min(max(int(min(tokens, 2 * MAX_WORDS) * _WORDS_PER_TOKEN), 1), MAX_WORDS)


def _last_user_message(messages: Any) -> str:
    for message in reversed(messages if isinstance(messages, list) else []):
        match message:
            case {"role": "user", "content": str(content)}:
                return content
            case {"role": "user", "content": list(parts)}:
                return "\n".join(map(_text_of, parts))
            case {"role": "user"}:
                break
    raise InputError('"messages" must be a list with a user message, such as {"role": "user", "content": "A poem."}')


def _text_of(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
    raise InputError("this server reads only text; leave images, audio and files out of the message")


def _choice(chat: _Chat, result: dict[str, Any], key: str) -> dict[str, Any]:
    return {
        "index": result.get("draft", 1) - 1,
        key: {"role": "assistant", "content": result["text"]},
        "finish_reason": "stop",
        "logprobs": None,
        "keywright": result | {"notes": [*result["notes"], *chat.notes]},
    }


async def _chunks(chat: _Chat, heading: dict[str, Any], job: Job) -> AsyncIterator[str]:
    """A delta cannot be taken back, and any word may change until a text is done, so each text comes whole."""
    try:
        async for name, record in job.events():
            if name == "result":
                choices = [_choice(chat, record, "delta")]
                yield server_event(None, {**heading, "object": "chat.completion.chunk", "choices": choices})
            else:
                yield KEEP_ALIVE
    except Refusal as refusal:
        yield server_event(None, refusal.openai_record)
    else:
        yield "data: [DONE]\n\n"
