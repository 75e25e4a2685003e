"""Stepping candidates as a tree in one row of the cache, and the trees of several requests in one forward pass."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers.cache_utils import Cache, DynamicLayer

from keywright.engines.pytorch.attention import ATTENTION, Branch

# Full attention with explicit position ids: what sharing one cache between candidates relies on.
_TREE_MODEL_TYPES = {"gpt2", "gpt_neox", "llama", "mistral", "olmo2", "phi", "qwen2", "qwen3"}
_PROMPT_CHUNK = 512
_SPARE_SLOTS = 96


class Reread(NamedTuple):
    """An extra row of a step, which reads a token of a candidate again without some of the prompt."""

    row: int  # the candidate's, in this step
    back: int  # tokens before the candidate's new one; 0 for that one
    token: int
    hidden: Sequence[int]  # places in the prompt


TreeStep = tuple["TreeStepper", Sequence[int], Sequence[int], Sequence[Reread]]


def supports_tree(network: Any) -> bool:
    config = network.config
    return (
        config.model_type in _TREE_MODEL_TYPES
        and not getattr(config, "sliding_window", None)
        and config._attn_implementation.endswith(("sdpa", "eager"))
    )


class TreeStepper:
    """All candidates in one row of the cache, each seeing only its own ancestors.

    A token's keys and values are stored once however many candidates descend from it, so choosing among candidates
    copies nothing and a step's cost hardly grows with the length of the text.
    """

    @torch.inference_mode()
    def __init__(self, network: Any, prompt: Sequence[int], preamble: Cache | None = None) -> None:
        """`preamble` holds the keys and values of the prompt's first tokens, from `run_preamble`."""
        self._network = network
        self._prompt_size = len(prompt)
        self._cache = Cache(layer_class_to_replicate=_SlotLayer)
        for number, layer in enumerate(preamble.layers if preamble else ()):
            self._cache.update(layer.keys, layer.values, number)
        self._first_logits = self._read(prompt[self._cache.get_seq_length() :])

    @torch.inference_mode()
    def start(self, opening: Sequence[int] = ()) -> torch.Tensor:
        for layer in self._cache.layers:
            layer.truncate(self._prompt_size)
        self._position = self._prompt_size + len(opening)
        self._sees = torch.ones(1, self._position, dtype=torch.bool)  # candidates, slots
        self._tidy_at = self._position + _SPARE_SLOTS
        return self._read(opening) if opening else self._first_logits

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        return self.step_together([(self, parents, tokens, ())])[0]

    @staticmethod
    @torch.inference_mode()
    def step_together(steps: Sequence[TreeStep]) -> list[torch.Tensor]:
        """`step` for several steppers of one network, which reads its weights once for them all.

        Each answer has a row for each candidate, then one for each reread.
        """
        network = steps[0][0]._network
        if len(steps) > 1 and network.config._attn_implementation != ATTENTION:
            return [TreeStepper.step_together([step])[0] for step in steps]
        masks, ids, positions = [], list[int](), list[int]()
        for stepper, parents, tokens, rereads in steps:
            ids += [*tokens, *(reread.token for reread in rereads)]
            positions += [stepper._position] * len(tokens) + [stepper._position - reread.back for reread in rereads]
            masks.append(stepper._branch(parents, rereads))
        caches = [step[0]._cache for step in steps]
        # Any ready-made mask keeps transformers from building one. A joint cache hands over the real ones.
        logits = _forward(network, ids, positions, masks[0], _JointCache(caches, masks) if steps[1:] else caches[0])
        return list(logits.split([mask.shape[2] for mask in masks]))

    def _branch(self, parents: Sequence[int], rereads: Sequence[Reread]) -> torch.Tensor:
        """Give each new row a slot, and return the mask that shows it its ancestors."""
        dtype, rows = self._network.dtype, len(parents) + len(rereads)
        self._sees = self._sees[list(parents)]
        if self._sees.shape[1] + rows > self._tidy_at:
            self._free_unseen_slots()
        sees = self._sees[[*range(len(parents)), *(reread.row for reread in rereads)]]
        for row, reread in zip(sees[len(parents) :], rereads, strict=True):
            row &= row.cumsum(0) <= self._position - reread.back
            row[list(reread.hidden)] = False
        sees = torch.cat([sees, torch.eye(rows, dtype=torch.bool)], dim=1)
        self._sees = sees[: len(parents)]
        mask = torch.zeros(sees.shape, dtype=dtype).masked_fill_(~sees, torch.finfo(dtype).min)
        self._position += 1
        return mask[None, None].to(self._network.device)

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


def _forward(
    network: Any, tokens: Sequence[int], positions: list[int], mask: torch.Tensor, cache: Cache
) -> torch.Tensor:
    ids, position_ids = torch.tensor([[tokens], [positions]], device=network.device)
    return network(input_ids=ids, position_ids=position_ids, attention_mask=mask, cache=cache, use_cache=True).logits[0]


class _JointCache(Cache):
    """Stores each tree's share of a step in its own cache, and hands attention the trees one by one."""

    def __init__(self, caches: list[Cache], masks: list[torch.Tensor]) -> None:
        super().__init__(layers=[])
        self._caches = caches
        self._masks = masks
        self._sizes = [mask.shape[2] for mask in masks]

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, layer: int, *args: Any, **kwargs: Any
    ) -> tuple[list[Branch], None]:
        shares = zip(self._caches, keys.split(self._sizes, 2), values.split(self._sizes, 2), self._masks, strict=True)
        return [Branch._make((*cache.layers[layer].update(k, v), mask)) for cache, k, v, mask in shares], None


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
