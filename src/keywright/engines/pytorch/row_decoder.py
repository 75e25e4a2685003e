"""Decoding states as rows of transformers' own cache."""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from keywright.engines.pytorch.stock import evaluating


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
    """Its rows are shared, since reordering makes new ones. A hybrid's count of tokens is changed in place."""
    halves = [getattr(cache, name, cache) for name in ("self_attention_cache", "cross_attention_cache")]
    tensors = (value for half in halves for layer in half.layers for value in vars(layer).values())
    return copy.deepcopy(cache, {id(value): value for value in tensors if torch.is_tensor(value) and value.dim()})


def _decoder_start(network: Any) -> list[int]:
    settings = network.generation_config
    first = settings.decoder_start_token_id
    tokens = (settings.bos_token_id if first is None else first, settings.forced_bos_token_id)
    return [token for token in tokens if token is not None]
