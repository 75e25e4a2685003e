"""Decoding states in trees, where any states share a pass."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from keywright.engines.pytorch.tree import Tree, TreePass, TreeState
from keywright.stopping import checkpoint

_TOKENS_PER_PASS = 128
_PREAMBLES_KEPT = 12  # one for each kind of prompt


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
            checkpoint()
            step = TreePass([(states[number], tokens) for number, tokens in taken.items()], self._device)
            for number, state in zip(taken, step.states(self._forward(step)), strict=True):
                states[number], read[number] = state, read[number] + len(taken[number])

    def _read(self, tokens: tuple[int, ...]) -> TreeState:
        empty = TreeState(Tree(self._dtype).branch_off(len(tokens)), np.zeros(0, int), np.zeros(0))
        return self.advance([(empty, tokens)])[0]
