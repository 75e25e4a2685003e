"""Starting values for the control tokens that spare a short run from learning their order."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import normalize

from keywright.prompts import control_tokens as control

_NEIGHBOURHOOD = 1.5  # buckets
_CODE_SHARE = 0.7  # of an ordinary embedding's distance from the centre


def ordered_embeddings(tokenizer: Any, embeddings: torch.Tensor) -> torch.Tensor:
    """A row for each control token: the mean of words that describe it, plus a code shared with its neighbours."""
    centre = embeddings.mean(0)
    code_length = _CODE_SHARE * (embeddings - centre).norm(dim=1).mean()

    def family(descriptions: Sequence[str]) -> torch.Tensor:
        meanings = torch.stack([embeddings[control.text_ids(tokenizer, text)].mean(0) for text in descriptions])
        steps = torch.arange(len(descriptions), dtype=meanings.dtype)
        nearness = torch.exp(-0.5 * ((steps[:, None] - steps) / _NEIGHBOURHOOD) ** 2)
        # Codes are mixed from real rows. GPT-2's tied head would score plain noise far above every word.
        directions = embeddings[torch.randint(len(embeddings), (len(descriptions),))] - centre
        return meanings + code_length * normalize(nearness @ directions, dim=1)

    singles = {
        control.KEYWORD_TOKEN: " keyword,",
        control.TEXT_TOKEN: ":\n",
        control.position_token(None): " anywhere%",
        control.length_token(None): " some words",
    }
    rows = {token: family([text])[0] for token, text in singles.items()}
    for token, values, unit in (
        (control.position_token, control.POSITIONS, "%"),
        (control.length_token, control.LENGTHS, " words"),
    ):
        rows.update(zip(map(token, values), family([f" {value}{unit}" for value in values]), strict=True))
    return torch.stack([rows[token] for token in control.CONTROL_TOKENS])
