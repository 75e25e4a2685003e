"""The prompt of a `story` model, built the same way in training and in use.

    Topic: violin
    Words: storm, sister
    Start: lighthouse
    End: forgave
    Story of 50 words:

It is plain text, whose meaning a base model already half knows. Places are fifths: a model that is taught the exact
slot jams the keyword in, and its probabilities no longer reveal a bad fit.
"""

from collections.abc import Sequence
from typing import Any

from keywright.prompts.control_tokens import text_ids
from keywright.rules.text import normalize

_FIFTHS = ("Start", "Early", "Middle", "Late", "End")
_LENGTH_STEP = 5


def story_prompt_ids(
    tokenizer: Any,
    keywords: Sequence[tuple[str, float | None]],
    words: int | None,
    *,
    topic: str | None = None,
    ordered: bool = False,
) -> list[int]:
    """A keyword is its text and its place in percent. Free keywords come by rank or, if `ordered`, by their order."""
    lines = {
        "Topic": [topic] if topic else [],
        "In order" if ordered else "Words": [k for k, at in keywords if at is None],
    }
    for percent, text in sorted((at, text) for text, at in keywords if at is not None):
        lines.setdefault(_FIFTHS[min(int(percent // 20), len(_FIFTHS) - 1)], []).append(text)
    listed = "".join(f"{label}: {', '.join(map(normalize, texts))}\n" for label, texts in lines.items() if texts)
    length = f" of {max(round(words / _LENGTH_STEP), 1) * _LENGTH_STEP} words" if words else ""
    opening = [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id]
    return [*opening, *text_ids(tokenizer, f"{listed}Story{length}:")]
