"""Reading rows of tokens, with what they share read once.

llama.cpp has a fixed number of sequences and cells. So they are used as a cache: a row goes on from the longest
prefix that any sequence holds, and the least recently used sequences make way. No state is ever lost, only read again.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import count
from typing import Any

import llama_cpp
import numpy as np

from keywright.engines.gguf.network import TOKENS_PER_PASS, Context, Network, Stretch
from keywright.errors import ModelError
from keywright.stopping import checkpoint

_SEQUENCES = 256  # llama.cpp's limit
_ROWS_PER_PASS = 64
_PREAMBLES_KEPT = 6
_SHORTEST_PREAMBLE = 32
_NO_TOKEN = -1


class Cache:
    def __init__(self, network: Network, window: int, cells: int) -> None:
        self._network = network
        self._context = Context(network, cells, _SEQUENCES)
        self._sliding_window = llama_cpp.llama_model_n_swa(network.pointer)
        self._tokens = np.full((_SEQUENCES, window + 1), _NO_TOKEN, np.int32)
        self._used = np.zeros(_SEQUENCES, int)  # when; 0 if it is empty
        self._clock = count(1)
        self._preamble = lru_cache(maxsize=_PREAMBLES_KEPT)(partial(_read_apart, network))

    def clear(self) -> None:
        """Rounding depends on which cells are used, so only from an empty cache does a seed repeat its text."""
        llama_cpp.llama_memory_clear(self._context.memory, False)
        self._tokens[:], self._used[:] = _NO_TOKEN, 0

    def recall(self, preamble: np.ndarray) -> None:
        """Hold these tokens, which outlast `clear`."""
        if len(preamble) >= _SHORTEST_PREAMBLE and self._nearest(preamble)[1] < len(preamble):
            sequence = self._vacated()
            if self._context.restore(sequence, self._preamble(tuple(preamble.tolist()))):
                self._tokens[sequence, : len(preamble)], self._used[sequence] = preamble, next(self._clock)

    def read(self, rows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The logits after each."""
        if max(map(len, rows), default=0) >= self._tokens.shape[1]:
            raise self._too_long()
        logits: dict[int, np.ndarray] = {}
        most_rows = _ROWS_PER_PASS
        while waiting := [number for number in range(len(rows)) if number not in logits][:most_rows]:
            checkpoint()
            stretches = self._next_stretches([rows[number] for number in waiting])
            if (found := self._context.decode(stretches)) is not None:
                for sequence, position, tokens, _ in stretches:
                    self._tokens[sequence, position : position + len(tokens)] = tokens
                logits.update(zip(waiting, found, strict=False))  # only the last stretch can stop short of its row
            elif not self._make_room({stretch.sequence for stretch in stretches}):
                if len(stretches) == 1:
                    raise self._too_long()
                most_rows = len(stretches) // 2
        return [logits[number] for number in range(len(rows))]

    def _next_stretches(self, rows: Sequence[np.ndarray]) -> list[Stretch]:
        """Each in a sequence of its own that holds all that comes before it."""
        sources = [self._nearest(row[:-1]) for row in rows]
        for source, _ in sources:
            self._used[source] = next(self._clock)
        stretches: list[Stretch] = []
        room = TOKENS_PER_PASS
        for row, (sequence, held) in zip(rows, sources, strict=True):
            if self._tokens[sequence, held] != _NO_TOKEN or any(other.sequence == sequence for other in stretches):
                sequence = self._forked(sequence, held)
            tokens = row[held : held + room].tolist()
            stretches.append(Stretch(sequence, held, tokens, wants_logits=held + len(tokens) == len(row)))
            if not (room := room - len(tokens)):
                break
        return stretches

    def _nearest(self, tokens: np.ndarray) -> tuple[int, int]:
        """The sequence that begins with the most of these, and how many; one that ends there, if any does."""
        alike = self._tokens[:, : len(tokens) + 1] == np.append(tokens, _NO_TOKEN - 1)
        held = alike.argmin(axis=1)
        while True:
            best = int((2 * held + (self._tokens[np.arange(_SEQUENCES), held] == _NO_TOKEN)).argmax())
            if not held[best] or self._sees_back_from(best, held[best]):
                return best, int(held[best])
            held[best] = 0

    def _sees_back_from(self, sequence: int, position: int) -> bool:
        """Under a sliding window, a sequence loses the cells that its end no longer sees."""
        first = llama_cpp.llama_memory_seq_pos_min(self._context.memory, sequence)
        return 0 <= first <= max(position - self._sliding_window + 1, 0)

    def _forked(self, source: int, size: int) -> int:
        sequence = self._vacated()
        llama_cpp.llama_memory_seq_cp(self._context.memory, source, sequence, 0, size)
        self._tokens[sequence, :size], self._used[sequence] = self._tokens[source, :size], next(self._clock)
        return sequence

    def _vacated(self) -> int:
        sequence = int(self._used.argmin())
        self._drop(sequence)
        return sequence

    def _make_room(self, needed: set[int]) -> bool:
        others = [
            sequence for sequence in self._used.argsort().tolist() if self._used[sequence] and sequence not in needed
        ]
        for sequence in others[: len(others) // 4 + 1]:
            self._drop(sequence)
        return bool(others)

    def _too_long(self) -> ModelError:
        return self._network.failure("hold so long a text", "shorten the prompt or the length")

    def _drop(self, sequence: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._context.memory, sequence, -1, -1)
        self._tokens[sequence], self._used[sequence] = _NO_TOKEN, 0


def _read_apart(network: Network, tokens: tuple[int, ...]) -> Any:
    """In a context of their own, so that their keys and values owe nothing to what was read before."""
    context = Context(network, max(len(tokens), TOKENS_PER_PASS), 1)
    for first in range(0, len(tokens), TOKENS_PER_PASS):
        context.decode([Stretch(0, first, tokens[first : first + TOKENS_PER_PASS], wants_logits=False)])
    return context.saved(0)
