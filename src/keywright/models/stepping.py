"""Running a network one token at a time for many candidates that share a prompt."""

import copy
import inspect
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers.cache_utils import Cache, DynamicLayer, EncoderDecoderCache

# Full attention with explicit position ids: what sharing one cache between candidates relies on.
_TREE_MODEL_TYPES = {"gpt2", "gpt_neox", "llama", "mistral", "olmo2", "phi", "qwen2", "qwen3"}
_PROMPT_CHUNK = 512
_SPARE_SLOTS = 192


class Stepper(Protocol):
    """Runs its prompt once, when it is made."""

    def start(self, opening: Sequence[int] = ()) -> torch.Tensor:
        """Begin, or begin again, with one candidate that has these tokens. Returns its logits."""

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        """Row i becomes the last call's row `parents[i]` with `tokens[i]` added. Returns each row's logits."""


def supports_tree(network: Any) -> bool:
    config = network.config
    return (
        config.model_type in _TREE_MODEL_TYPES
        and not getattr(config, "sliding_window", None)
        and config._attn_implementation.endswith(("sdpa", "eager"))
    )


class RowStepper:
    """A row of the cache for each candidate. It serves any model; an encoder's output is shared, not copied."""

    def __init__(self, network: Any, prompt: Sequence[int], decoder_start: Sequence[int]) -> None:
        self._network = network
        inputs: dict[str, Any] = {"input_ids": torch.tensor([prompt], device=network.device)}
        if network.config.is_encoder_decoder:
            inputs["decoder_input_ids"] = torch.tensor([decoder_start], device=network.device)
        elif "logits_to_keep" in inspect.signature(network.forward).parameters:
            inputs["logits_to_keep"] = 1
        self._prompted = network(**inputs, use_cache=True)

    def start(self, opening: Sequence[int] = ()) -> torch.Tensor:
        cache = self._prompted.cache
        if self._network.config.is_encoder_decoder:
            self._cache = SharedSourceCache(copy.deepcopy(cache.self_attention_cache), cache.cross_attention_cache)
        else:
            self._cache = copy.deepcopy(cache)
        return self._run([0], [opening]) if opening else self._prompted.logits[:, -1]

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        return self._run(parents, [[token] for token in tokens])

    def _run(self, parents: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        device, rows = self._network.device, len(parents)
        self._cache.reorder_cache(torch.tensor(parents, device=device))
        ids = torch.tensor(tokens, device=device)
        if self._network.config.is_encoder_decoder:
            for layer in self._cache.cross_attention_cache.layers:
                layer.keys = layer.keys[:1].expand(rows, -1, -1, -1)
                layer.values = layer.values[:1].expand(rows, -1, -1, -1)
            encoded = self._prompted.encoder_last_hidden_state.expand(rows, -1, -1)
            inputs = {"encoder_outputs": (encoded,), "decoder_input_ids": ids}
        else:
            inputs = {"input_ids": ids}
        return self._network(**inputs, cache=self._cache, use_cache=True).logits[:, -1]


class SharedSourceCache(EncoderDecoderCache):
    """Candidates change places only with others from the same source, so its keys and values need not move."""

    def reorder_cache(self, beam_idx: torch.Tensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


class TreeStepper:
    """All candidates in one row of the cache, each seeing only its own ancestors.

    A token's keys and values are stored once however many candidates descend from it, so choosing among candidates
    copies nothing and a step's cost hardly grows with the length of the text.
    """

    def __init__(self, network: Any, prompt: Sequence[int], preamble: Cache | None = None) -> None:
        """`preamble` holds the keys and values of the prompt's first tokens, from `run_preamble`."""
        self._network = network
        self._prompt_size = len(prompt)
        self._cache = Cache(layer_class_to_replicate=_SlotLayer)
        for number, layer in enumerate(preamble.layers if preamble else ()):
            self._cache.update(layer.keys, layer.values, number)
        self._first_logits = self._read(prompt[self._cache.get_seq_length() :])

    def start(self, opening: Sequence[int] = ()) -> torch.Tensor:
        for layer in self._cache.layers:
            layer.truncate(self._prompt_size)
        self._position = self._prompt_size + len(opening)
        self._sees = torch.ones(1, self._position, dtype=torch.bool)  # candidates, slots
        self._tidy_at = self._position + _SPARE_SLOTS
        return self._read(opening) if opening else self._first_logits

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        device, dtype, rows = self._network.device, self._network.dtype, len(tokens)
        self._sees = self._sees[list(parents)]
        if self._sees.shape[1] + rows > self._tidy_at:
            self._free_unseen_slots()
        self._sees = torch.cat([self._sees, torch.eye(rows, dtype=torch.bool)], dim=1)
        mask = torch.zeros(self._sees.shape, dtype=dtype).masked_fill_(~self._sees, torch.finfo(dtype).min)
        self._position += 1
        return self._network(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.full((1, rows), self._position - 1, device=device),
            attention_mask=mask[None, None].to(device),
            cache=self._cache,
            use_cache=True,
        ).logits[0]

    def _read(self, tokens: Sequence[int]) -> torch.Tensor:
        for chunk in torch.tensor([tokens], device=self._network.device).split(_PROMPT_CHUNK, dim=1):
            logits = self._network(input_ids=chunk, cache=self._cache, use_cache=True, logits_to_keep=1).logits
        return logits[0]

    def _free_unseen_slots(self) -> None:
        seen = self._sees.any(dim=0)
        self._sees = self._sees[:, seen]
        unmoved = int(seen.cumprod(0).sum())
        moved = seen.nonzero()[unmoved:, 0].to(self._network.device)
        for layer in self._cache.layers:
            layer.keep(unmoved, moved)
        self._tidy_at = self._sees.shape[1] + _SPARE_SLOTS


def run_preamble(network: Any, tokens: Sequence[int]) -> Cache:
    return network(input_ids=torch.tensor([tokens], device=network.device), use_cache=True, logits_to_keep=1).cache


class _SlotLayer(DynamicLayer):
    """A cache layer that appends in place. `keys` and `values` are views of the slots in use."""

    _slots: torch.Tensor | None = None  # keys or values, 1, heads, slots, width

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        used = self.get_seq_length()
        needed = used + key_states.shape[2]
        if self._slots is None or needed > self._slots.shape[3]:
            _, heads, _, width = key_states.shape
            larger = key_states.new_empty(2, 1, heads, needed + 2 * _SPARE_SLOTS, width)
            if self._slots is not None:
                larger[..., :used, :] = self._slots[..., :used, :]
            self._slots, self.is_initialized = larger, True
        self._slots[0, :, :, used:needed] = key_states
        self._slots[1, :, :, used:needed] = value_states
        self.truncate(needed)
        return self.keys, self.values

    def keep(self, unmoved: int, moved: torch.Tensor) -> None:
        assert self._slots is not None
        used = unmoved + len(moved)
        self._slots[..., unmoved:used, :] = self._slots.index_select(3, moved)
        self.truncate(used)

    def truncate(self, used: int) -> None:
        assert self._slots is not None
        self.keys, self.values = self._slots[..., :used, :]
