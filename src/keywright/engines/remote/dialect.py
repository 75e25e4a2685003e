"""What one server will take. Few say in advance, and it differs by model, so it is learned from what is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from keywright.engines.protocol import Message
from keywright.engines.remote.refusals import RefusedError

# What a server lacks is a set of names: a field's, an effort's, "system" for that role, or this for any token cap.
CAP = "cap"
# vLLM and llama.cpp turn reasoning off by the template's switch. Others take an effort, the least that the model has.
_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
_EFFORTS = ("none", "minimal", "low")
# What a call can do without, and how a refusal names it.
_FEATURES = {
    "max_tokens": "max_completion_tokens",
    "system": r"system (?:role|message|instruction|prompt)|'system'|developer instruction|roles must alternate",
    "reasoning_effort": r"reasoning.effort",
    **{name: name for name in ("chat_template_kwargs", "seed", "temperature", "top_k", "top_p")},
}
_RARE = frozenset({*_SWITCH, "reasoning_effort", "seed", "top_k"})
_REASONING = re.compile(r"reasoning|\bthink", re.IGNORECASE)
_UNKNOWN_FIELD = re.compile(r"(?:unrecognized|unknown|unsupported) (?:request|param|name|field)|extra", re.IGNORECASE)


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
    options = _SWITCH | {"reasoning_effort": _effort(lacking)} | call.options
    options = {name: value for name, value in options.items() if name not in lacking and value is not None}
    cap = "max_completion_tokens" if "max_tokens" in lacking else "max_tokens"
    return {
        "messages": [message._asdict() for message in messages],
        **({} if CAP in lacking else {cap: call.most_tokens}),
        **options,
    }


def must_reason(lacking: frozenset[str]) -> bool:
    return _effort(lacking) in _EFFORTS[1:]


def blamed(refusal: RefusedError, call: Call, lacking: frozenset[str]) -> frozenset[str]:
    """What to do without at the next try: what the refusal names, or else all that is not common."""
    if refusal.is_past_window:  # with no cap, the reply gets whatever the prompt leaves
        return frozenset({CAP}) - lacking
    if refusal.is_flagged or refusal.is_cap_spent:
        return frozenset()
    used = frozenset({*body_of(call, lacking), call.messages[0].role}) - lacking
    named = {name for name in used & _FEATURES.keys() if re.search(_FEATURES[name], refusal.words, re.IGNORECASE)}
    if not refusal.is_about_the_call:  # a chat template's error may be a 500
        return frozenset(named & {"system"})
    if {"temperature", "top_p"} <= named:  # Anthropic takes either
        named.remove("temperature")
    if not named and _REASONING.search(refusal.message):
        named = set(used & {"reasoning_effort"})
    if "reasoning_effort" in named and not _UNKNOWN_FIELD.search(refusal.words):
        named ^= {"reasoning_effort", str(_effort(lacking))}
    return frozenset(named) or used & _RARE


def _effort(lacking: frozenset[str]) -> str | None:
    return None if "reasoning_effort" in lacking else next((name for name in _EFFORTS if name not in lacking), None)
