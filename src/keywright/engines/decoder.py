"""Decoding on a network in which any states share a pass."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

from keywright.engines.protocol import Extension, State
from keywright.stopping import checkpoint

_PREAMBLES_KEPT = 12  # one for each kind of prompt


class Network(Protocol):
    @property
    def most_tokens(self) -> int:
        """In one pass."""

    def branch(self, state: Any, room: int) -> State:
        """Where a prompt of so many more tokens begins: after a state, or after nothing if that is None."""

    def run(self, extensions: Sequence[tuple[Any, Sequence[int]]]) -> Sequence[State]: ...


class Decoder:
    def __init__(self, network: Network, frozen: bool) -> None:
        """`frozen` promises that the weights will not change."""
        self.network = network
        self._preamble = lru_cache(maxsize=_PREAMBLES_KEPT * frozen)(self._read_preamble)

    def start(self, prompt: Sequence[int], fixed: int = 0) -> State:
        if not 0 < fixed < len(prompt):
            return self._read(prompt)
        return self._read(prompt[fixed:], self._preamble(tuple(prompt[:fixed])))

    def advance(self, extensions: Sequence[Extension]) -> list[State]:
        states, read = [state for state, _ in extensions], [0] * len(extensions)
        while True:
            taken, room = {}, self.network.most_tokens
            for number, (_, tokens) in enumerate(extensions):
                if share := tokens[read[number] : read[number] + room]:
                    taken[number], room = share, room - len(share)
            if not taken:
                return states
            checkpoint()
            grown = self.network.run([(states[number], tokens) for number, tokens in taken.items()])
            for number, state in zip(taken, grown, strict=True):
                states[number], read[number] = state, read[number] + len(taken[number])

    def _read_preamble(self, tokens: Sequence[int]) -> State:
        return self._read(tokens)

    def _read(self, tokens: Sequence[int], after: State | None = None) -> State:
        return self.advance([(self.network.branch(after, len(tokens)), tokens)])[0]
