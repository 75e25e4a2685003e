"""Reading a chat completion, in the shapes that servers really give it."""

import re
from dataclasses import dataclass
from typing import Any

from keywright.engines.remote.reasoning import without_reasoning

# Ways of saying why a reply ended. Any other means that it was cut short.
_WHOLE = re.compile(r"|stop(?:_sequence)?|eos(?:_token)?|end(?:_turn)?|completed?|finished|normal", re.IGNORECASE)
_AT_CAP = re.compile(r"length|max_\w*tokens", re.IGNORECASE)
_FILTERED = re.compile(r"filter|safety|recitation|prohibited|blocklist|spii|sensitive|guardrail|refusal", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")


@dataclass(frozen=True)
class Reply:
    text: str  # without its reasoning; empty if it is garbled
    is_whole: bool
    has_reasoned: bool
    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 1  # that the server answered on the way to it; the tokens are those of them all
    is_at_cap: bool = False  # it ended because its tokens were spent
    filtered: str = ""  # the server's reason, if a filter or the model itself withheld some or all of it
    is_ollamas: bool = False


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


def _count(usage: Any, name: str) -> int:
    return usage[name] if isinstance(usage, dict) and type(usage.get(name)) is int else 0
