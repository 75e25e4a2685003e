"""Running a network one token at a time for many candidates that share a prompt."""

import copy
import inspect
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers.cache_utils import EncoderDecoderCache


class Stepper(Protocol):
    """Runs its prompt once, when it is made."""

    def start(self, opening: Sequence[int] = ()) -> torch.Tensor:
        """Begin, or begin again, with one candidate that has these tokens. Returns its logits."""

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        """Row i becomes the last call's row `parents[i]` with `tokens[i]` added. Returns each row's logits."""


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
