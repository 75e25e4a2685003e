"""The two ways to hold decoding states: in a tree that shares a pass, or in rows of transformers' own cache."""

import contextlib
import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from keywright.engines.pytorch.tree import Tree, TreePass, TreeState

# Full attention with explicit position ids: what a tree relies on.
_TREE_MODEL_TYPES = {"gpt2", "gpt_neox", "phi", "granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3"}
_TREE_ATTENTION = "keywright_tree"
_TOKENS_PER_PASS = 128
_PREAMBLES_KEPT = 4


class TreeDecoder:
    def __init__(
        self, forward: Callable[[TreePass], torch.Tensor], device: torch.device, dtype: torch.dtype, frozen: bool
    ) -> None:
        """`dtype` is that of the keys and values. `frozen` promises that the weights will not change."""
        self._forward = forward
        self._device = device
        self._dtype = dtype
        self._preamble = lru_cache(maxsize=_PREAMBLES_KEPT * frozen)(self._read)

    @torch.inference_mode()
    def start(self, prompt: Sequence[int], fixed: int = 0) -> TreeState:
        if not 0 < fixed < len(prompt):
            return self._read(tuple(prompt))
        preamble = self._preamble(tuple(prompt[:fixed]))
        tree = preamble.tree.branch_off(len(prompt) - fixed)
        return self.advance([(TreeState(tree, preamble.slots, preamble.logits), prompt[fixed:])])[0]

    @torch.inference_mode()
    def advance(self, extensions: Sequence[tuple[Any, Sequence[int]]]) -> list[TreeState]:
        states, read = [state for state, _ in extensions], [0] * len(extensions)
        while True:
            taken, room = {}, _TOKENS_PER_PASS
            for number, (_, tokens) in enumerate(extensions):
                if share := tokens[read[number] : read[number] + room]:
                    taken[number], room = share, room - len(share)
            if not taken:
                return states
            step = TreePass([(states[number], tokens) for number, tokens in taken.items()], self._device)
            for number, state in zip(taken, step.states(self._forward(step)), strict=True):
                states[number], read[number] = state, read[number] + len(taken[number])

    def _read(self, tokens: tuple[int, ...]) -> TreeState:
        empty = TreeState(Tree(self._dtype).branch_off(len(tokens)), np.zeros(0, int), np.zeros(0))
        return self.advance([(empty, tokens)])[0]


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
    """Turn off dropout and gradients, and leave the network as it was found."""
    training = [module for module in network.modules() if module.training]
    for module in training:
        module.training = False
    try:
        with torch.no_grad():
            yield
    finally:
        for module in training:
            module.training = True


@dataclass(frozen=True)
class _RowState:
    cache: Any
    row: int
    encoded: torch.Tensor | None
    logits: np.ndarray


class RowDecoder:
    """Serves any model. States share a pass only if they came from one, and grow by as many tokens."""

    def __init__(self, network: Any) -> None:
        self._network = network

    def start(self, prompt: Sequence[int], fixed: int = 0) -> _RowState:
        network = self._network
        inputs: dict[str, Any] = {"input_ids": torch.tensor([prompt], device=network.device)}
        if network.config.is_encoder_decoder:
            inputs["decoder_input_ids"] = torch.tensor([_decoder_start(network)], device=network.device)
        elif "logits_to_keep" in inspect.signature(network.forward).parameters:
            inputs["logits_to_keep"] = 1
        return self._run(inputs, None)[0]

    def advance(self, extensions: Sequence[tuple[Any, Sequence[int]]]) -> list[_RowState]:
        groups: dict[tuple[int, int], list[int]] = {}
        for number, (state, tokens) in enumerate(extensions):
            groups.setdefault((id(state.cache), len(tokens)), []).append(number)
        states: dict[int, _RowState] = {}
        for numbers in groups.values():
            states.update(zip(numbers, self._extend([extensions[number] for number in numbers]), strict=True))
        return [states[number] for number in range(len(extensions))]

    def _extend(self, extensions: Sequence[tuple[_RowState, Sequence[int]]]) -> list[_RowState]:
        first, device, count = extensions[0][0], self._network.device, len(extensions)
        rows = torch.tensor([state.row for state, _ in extensions], device=device)
        ids = torch.tensor([tokens for _, tokens in extensions], device=device)
        cache = _copy_of(first.cache)
        if first.encoded is None:
            cache.reorder_cache(rows)
            return self._run({"input_ids": ids, "cache": cache}, None)
        cache.self_attention_cache.reorder_cache(rows)
        for layer in cache.cross_attention_cache.layers:  # every row reads the one source
            layer.keys, layer.values = (part[:1].expand(count, -1, -1, -1) for part in (layer.keys, layer.values))
        inputs = {"encoder_outputs": (first.encoded.expand(count, -1, -1),), "decoder_input_ids": ids, "cache": cache}
        return self._run(inputs, first.encoded)

    def _run(self, inputs: dict[str, Any], encoded: torch.Tensor | None) -> list[_RowState]:
        with evaluating(self._network):
            output = self._network(**inputs, use_cache=True)
        encoded = getattr(output, "encoder_last_hidden_state", None) if encoded is None else encoded
        logits = output.logits[:, -1].float().cpu().numpy()
        return [_RowState(output.cache, row, encoded, own) for row, own in enumerate(logits)]


def _copy_of(cache: Any) -> Any:
    """Its tensors are shared: reordering and extending a cache make new ones."""
    halves = [getattr(cache, name, cache) for name in ("self_attention_cache", "cross_attention_cache")]
    tensors = (value for half in halves for layer in half.layers for value in vars(layer).values())
    return copy.deepcopy(cache, {id(value): value for value in tensors if isinstance(value, torch.Tensor)})


def _decoder_start(network: Any) -> list[int]:
    settings = network.generation_config
    first = settings.decoder_start_token_id
    tokens = (settings.bos_token_id if first is None else first, settings.forced_bos_token_id)
    return [token for token in tokens if token is not None]
