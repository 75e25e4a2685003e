"""Reading a chat completion, in the shapes that servers really give it."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

_PLAIN_LEANING = 8.0  # log odds, for a Yes or No that comes with no probabilities: past every threshold
_LEAST_LOGPROB = -20.0  # some servers write -9999 for all but the chosen token
_THOUGHT = re.compile(r"\A.*(?:</think(?:ing)?>|\[/THINK\])|(?:<think(?:ing)?>|\[THINK\]).*", re.DOTALL)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
_ANSWER = re.compile(r"\W*(?:answer\W+)?(?:(yes)|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    text: str  # without its reasoning; empty if it is garbled
    is_whole: bool
    has_reasoned: bool
    first_tokens: tuple[tuple[str, float], ...]  # the likeliest, with their log probabilities
    prompt_tokens: int
    completion_tokens: int

    @property
    def leaning(self) -> float | None:
        """The log odds of Yes against No, if it is one of them."""
        if not (answer := _ANSWER.match(self.text)):
            return None
        yes, no = (
            sum(math.exp(logprob) for token, logprob in self.first_tokens if token.strip(" Ġ▁").lower() == word)
            for word in ("yes", "no")
        )
        # After reasoning or markup, the first token says nothing of the answer.
        if self.has_reasoned or len(self.first_tokens) < 2 or yes + no < 0.1:
            return _PLAIN_LEANING if answer[1] else -_PLAIN_LEANING
        unlisted = math.exp(min(logprob for _, logprob in self.first_tokens))
        return math.log((yes or unlisted) / (no or unlisted))


def read_reply(body: bytes) -> Reply | None:
    """None if it is not a chat completion."""
    try:
        record = json.loads(body)
    except (ValueError, RecursionError):
        return None
    match record:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            pass
        case _:
            return None
    content = _text_of(message.get("content"))
    text = _THOUGHT.sub("", content).strip()
    reasoning = message.get("reasoning") or message.get("reasoning_content") or text != content.strip()
    return Reply(
        text="" if _UNPRINTABLE.search(text) else text,
        is_whole=choice.get("finish_reason") not in ("length", "model_length", "content_filter", "error", "abort"),
        # Hosted models keep their reasoning to themselves, and may spend every token on it.
        has_reasoned=bool(reasoning) or (not text and choice.get("finish_reason") == "length"),
        first_tokens=_first_tokens(choice.get("logprobs")),
        prompt_tokens=_count(record.get("usage"), "prompt_tokens"),
        completion_tokens=_count(record.get("usage"), "completion_tokens"),
    )


def _text_of(content: Any) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text_of, parts))
    return ""


def _first_tokens(logprobs: Any) -> tuple[tuple[str, float], ...]:
    try:
        listed = [(str(top["token"]), float(top["logprob"])) for top in logprobs["content"][0]["top_logprobs"]]
    except (LookupError, TypeError, ValueError):
        return ()
    return tuple((token, max(_LEAST_LOGPROB, min(logprob, 0.0))) for token, logprob in listed)


def _count(usage: Any, name: str) -> int:
    return usage[name] if isinstance(usage, dict) and type(usage.get(name)) is int else 0
