"""The prompt of a `ranked` model, as in the paper's Figure 1: BOS, the keywords by rank, a separator.

A `seq2seq` model's encoder reads the same. A zero-shot model gets BOS alone: keywords reach it only by guidance.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from keywright.prompts.control_tokens import control_id, text_ids
from keywright.rules.text import lower_case, normalize

SEPARATOR = "<sep>"
ZERO_SHOT = "zero-shot"


def ranked_prompt_ids(tokenizer: Any, manifest_settings: Mapping[str, Any], keywords: Sequence[str]) -> list[int]:
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if manifest_settings.get("preset") == ZERO_SHOT:
        return [start]
    listed = "".join(f" {normalize(keyword)}" for keyword in keywords)
    if manifest_settings["ranking"] == "paper":  # its RAKE showed the model nothing but lower case
        listed = lower_case(listed)
    return [start, *text_ids(tokenizer, listed), control_id(tokenizer, SEPARATOR)]
