"""Attention that reads shared keys once, where the stock one repeats them for each row or head."""

from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "keywright_sdpa"


class Branch(NamedTuple):
    """What one request's candidates attend to, in a pass that several requests share."""

    keys: torch.Tensor
    values: torch.Tensor
    mask: torch.Tensor


def use_own_attention(network: Any) -> None:
    if network.config._attn_implementation == "sdpa" and network._can_set_attn_implementation():
        AttentionInterface.register(ATTENTION, attend)
        AttentionMaskInterface.register(ATTENTION, sdpa_mask)
        network.set_attn_implementation(ATTENTION)


def attend(
    module: nn.Module,
    query: torch.Tensor,  # rows, heads, tokens, width
    key: torch.Tensor | list[Branch],
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if isinstance(key, list):
        queries = query.split([branch.mask.shape[2] for branch in key], dim=2)
        outputs = [attend(module, part, *branch, **options)[0] for part, branch in zip(queries, key, strict=True)]
        return torch.cat(outputs, dim=1), None
    if query.is_cpu and options.get("position_bias") is None and options.get("softcap") is None:
        shared: dict[str, Any] = {"scale": options.get("scaling"), "enable_gqa": True}
        if attention_mask is None and key.stride(0) == 0 and query.shape[2] == 1:
            output = scaled_dot_product_attention(query.transpose(0, 2), key[:1], value[:1], **shared)
            return output.permute(2, 0, 1, 3), None
        if (
            attention_mask is not None
            and attention_mask.shape[1:3] == (1, query.shape[2])
            and key.shape[1] < query.shape[1]
        ):
            # The heads that share keys are run as one head with more rows.
            rows = query.reshape(len(query), key.shape[1], -1, query.shape[3])
            mask = torch.cat([attention_mask] * (query.shape[1] // key.shape[1]), dim=2)
            output = scaled_dot_product_attention(rows, key, value, mask, **shared)
            return output.reshape(*query.shape[:3], -1).transpose(1, 2).contiguous(), None
    return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
