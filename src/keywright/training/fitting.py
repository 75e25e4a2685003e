"""A text as a target: fitted into a number of tokens, each with its weight."""

from collections.abc import Sequence
from typing import Any

from keywright.prompts.control_tokens import text_ids
from keywright.rules.text import split_sentences
from keywright.training.recipe import Example


def opening_sentences(text: str, tokenizer: Any, budget: int) -> str:
    """As many whole sentences as fit; failing that, as many words of the first."""
    if len(text_ids(tokenizer, " " + text)) <= budget:
        return text
    for parts in (split_sentences(text), text.split()):
        kept, left = [], budget
        for part in parts:
            left -= len(text_ids(tokenizer, " " + part))
            if left < 0:
                break
            kept.append(part)
        if kept:
            return " ".join(kept)
    return text[: budget // 4]  # a character is at most four tokens


def token_weights(tokenizer: Any, text: str, spans: Sequence[tuple[int, int]], weight: float) -> list[float]:
    """For each of the text's `text_ids`: `weight` if it touches one of these spans of characters, and otherwise 1."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    offsets = tokenizer(text, return_offsets_mapping=True, **options)["offset_mapping"]
    return [weight if any(low < end and start < high for low, high in spans) else 1.0 for start, end in offsets]


def story_example(prompt: list[int], text: str, whole: str, tokenizer: Any, window: int) -> Example:
    """The example for `text`, which opens `whole`. Only a whole story teaches a model where stories end."""
    target = [*text_ids(tokenizer, " " + text), tokenizer.eos_token_id]
    prompt = prompt if len(prompt) < window else [*prompt[: window // 2 - 1], prompt[-1]]
    kept = target[: min(window - len(prompt), len(target) - (text != whole))]
    return Example(prompt, kept, [1.0] * len(kept), () if kept == target else ("texts shortened",))
