"""Running a transformers network's own layers, and leaving it as it was found."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch

from keywright.engines.pytorch.tree import TreePass

# Full attention with explicit position ids: what a tree relies on.
_TREE_MODEL_TYPES = {"gpt2", "gpt_neox", "phi", "granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3"}
_TREE_ATTENTION = "keywright_tree"


def supports_tree(network: Any) -> bool:
    return network.config.model_type in _TREE_MODEL_TYPES


def tree_forward(network: Any) -> Callable[[TreePass], torch.Tensor]:
    """A transformers network's own layers, with the tree's attention in place of theirs for the length of a pass."""
    from transformers import AttentionInterface

    AttentionInterface.register(_TREE_ATTENTION, _attend_in_tree)

    def forward(step: TreePass) -> torch.Tensor:
        config = network.config
        own, config._attn_implementation = config._attn_implementation, _TREE_ATTENTION
        try:
            with evaluating(network):
                inputs = {"input_ids": step.tokens[None], "position_ids": step.positions[None]}
                return network(**inputs, use_cache=False, logits_to_keep=step.last_tokens, tree_pass=step).logits[0]
        finally:
            config._attn_implementation = own

    return forward


def _attend_in_tree(
    module: Any, queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, *_: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    entries = torch.cat([keys, values], dim=1)
    attended = options["tree_pass"].attend(module.layer_idx, queries, entries, options.get("scaling"))
    return attended.transpose(1, 2).to(queries.dtype), None


@contextlib.contextmanager
def evaluating(network: Any) -> Iterator[None]:
    """Turn off dropout and gradients for a while."""
    training = [module for module in network.modules() if module.training]
    for module in training:
        module.training = False
    try:
        with torch.no_grad():
            yield
    finally:
        for module in training:
            module.training = True
