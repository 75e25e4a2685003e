"""Reading a chat completion, in the shapes that servers really give it."""

import math
import re
from dataclasses import dataclass
from typing import Any

from keywright.engines.remote.reasoning import without_reasoning

_PLAIN_LEANING = 8.0  # log odds, for a Yes or No that comes with no probabilities: past every threshold
_LEAST_LOGPROB = -20.0  # some servers write -9999 for all but the chosen token
# Ways of saying why a reply ended. Any other means that it was cut short.
_WHOLE = re.compile(r"|stop(?:_sequence)?|eos(?:_token)?|end(?:_turn)?|completed?|finished|normal", re.IGNORECASE)
_AT_CAP = re.compile(r"length|max_\w*tokens", re.IGNORECASE)
_FILTERED = re.compile(r"filter|safety|recitation|prohibited|blocklist|spii|sensitive|guardrail|refusal", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
_ANSWER = re.compile(r"\W*(?:answer\W+)?(?:(yes)|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    text: str  # without its reasoning; empty if it is garbled
    is_whole: bool
    has_reasoned: bool
    first_tokens: tuple[tuple[str, float], ...] = ()  # the likeliest, with their log probabilities
    prompt_tokens: int = 0
    completion_tokens: int = 0
    is_at_cap: bool = False  # it ended because its tokens were spent
    filtered: str = ""  # the server's reason, if a filter or the model itself withheld some or all of it
    is_ollamas: bool = False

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


def read_reply(record: Any) -> Reply | None:
    """None if it is not a chat completion."""
    match record:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            pass
        case {"choices": [{"finish_reason": str(ending)} as choice, *_]} if not _WHOLE.fullmatch(ending):
            message = {}  # Gemini leaves it out
        case _:
            return None
    content, ending = _text_of(message.get("content")), str(choice.get("finish_reason") or "")
    text = without_reasoning(content)
    usage = record.get("usage") if isinstance(record.get("usage"), dict) else {}
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    unlisted = max(_count(usage, "total_tokens") - read - written, 0)  # Gemini counts reasoning only in the total
    hidden = unlisted or _count(usage.get("completion_tokens_details"), "reasoning_tokens")
    shown = message.get("reasoning") or message.get("reasoning_content") or text != content.strip()
    return Reply(
        text="" if _UNPRINTABLE.search(text) else text,
        is_whole=bool(_WHOLE.fullmatch(ending)),
        has_reasoned=bool(hidden or shown),
        first_tokens=_first_tokens(choice.get("logprobs")),
        prompt_tokens=read,
        completion_tokens=written + unlisted,
        is_at_cap=bool(_AT_CAP.search(ending)),
        filtered=str(message.get("refusal") or (ending if _FILTERED.search(ending) else "")),
        is_ollamas=record.get("system_fingerprint") == "fp_ollama",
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
