"""What one server will take. None says in advance, so it is learned from what the server refuses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from keywright.engines.protocol import Message

# vLLM and llama.cpp turn reasoning off by the first, Ollama and OpenAI by the second.
_NO_REASONING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_TOP_LOGPROBS = 5  # the most that every server allows
# What a call can do without, and how a refusal names it.
_FEATURES = {
    "max_tokens": "max_completion_tokens",
    "system": r"system (?:role|message|instruction|prompt)|'system'|developer instruction|roles must alternate",
    "reasoning_effort": "reasoning|thinking",
    "logprobs": "log ?probs",
    **{name: name for name in ("chat_template_kwargs", "seed", "temperature", "top_k", "top_p")},
}
_RARE = frozenset({*_NO_REASONING, "logprobs", "seed", "top_k"})


@dataclass(frozen=True)
class Call:
    """For one reply: Ollama and LM Studio have no `n`."""

    messages: Sequence[Message]
    most_tokens: int
    options: dict[str, Any] = field(default_factory=dict)


def body_of(call: Call, lacking: frozenset[str]) -> dict[str, Any]:
    messages = list(call.messages)
    if "system" in lacking and messages[0].role == "system":
        messages[:2] = [Message("user", f"{messages[0].content}\n\n{messages[1].content}")]
    options = {name: value for name, value in (_NO_REASONING | call.options).items() if name not in lacking}
    return {
        "messages": [message._asdict() for message in messages],
        "max_completion_tokens" if "max_tokens" in lacking else "max_tokens": call.most_tokens,
        **options,
        **({"top_logprobs": _TOP_LOGPROBS} if "logprobs" in options else {}),
    }


def blamed(refusal: str, call: Call, lacking: frozenset[str]) -> frozenset[str]:
    """What to do without at the next try: what the refusal names, or else all that is not common."""
    used = frozenset({*_NO_REASONING, *call.options, "max_tokens", call.messages[0].role}) - lacking
    named = {name for name, words in _FEATURES.items() if re.search(words, refusal, re.IGNORECASE)}
    return used & named or used & _RARE
