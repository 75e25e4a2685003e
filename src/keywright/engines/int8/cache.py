"""Decoding states. A token's keys and values are stored once, and freed with the last state that descends from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from keywright.engines.int8.attention import ADDRESS_BITS, BLOCK


@dataclass(frozen=True, eq=False)
class SlotState:
    slots: np.ndarray  # where each token's keys and values are
    memory: tuple[Any, ...]  # keeps them alive: the newest tokens' array, and the parent's memory
    prompt: object  # the same for all that descend from one prompt
    logits: np.ndarray

    def grown(self, entries: np.ndarray) -> "SlotState":
        """`entries` run by head, token and number."""
        count = entries.shape[1]
        slots = (count << ADDRESS_BITS) + entries.ctypes.data + entries.strides[1] * np.arange(count, dtype=np.int64)
        return SlotState(np.concatenate([self.slots, slots]), (entries, self.memory), self.prompt, self.logits)


class Tile(NamedTuple):
    first: int  # of the pass's queries
    size: int
    seen: np.ndarray  # slots; for each the first query that sees it; and the first after that which does not


class _Queries(NamedTuple):
    """Those of one state's new tokens."""

    slots: np.ndarray
    start: int
    end: int


def tiles_for(states: Sequence[SlotState], counts: Sequence[int], group: int, size: int) -> list[Tile]:
    """Each state ends with a count of new tokens, and each of those has a `group` of queries."""
    tiles, end = [], 0
    for _, alike in groupby(zip(states, counts, strict=True), lambda pair: pair[0].prompt):
        queries = [_Queries(state.slots, end, end := end + count * group) for state, count in alike]
        for first in range(queries[0].start, end, size):
            last = min(first + size, end)
            own = [own for own in queries if own.start < last and first < own.end]
            tiles.append(Tile(first, last - first, _seen_by(own, last, group)))
    return tiles


def table_of(tiles: list[Tile]) -> np.ndarray:
    """As the kernel reads them. The longest come first, so that the threads end together."""
    rows = [(first, size, seen.ctypes.data, seen.shape[1]) for first, size, seen in tiles]
    return np.array(sorted(rows, key=lambda row: -row[-1]), np.int64)


def _seen_by(queries: list[_Queries], last: int, group: int) -> np.ndarray:
    """The slots that they all have in common are listed once."""
    common = queries[0].slots[: min(len(own.slots) - (own.end - own.start) // group for own in queries)]
    for own in queries[1:]:
        common = common[: np.count_nonzero(common == own.slots[: len(common)])]
    parts: list[tuple[np.ndarray, Any, int]] = [(common, queries[0].start, last)]
    for slots, start, end in queries:
        firsts = np.maximum(end - group * np.arange(len(slots) - len(common), 0, -1), start)
        parts.append((slots[len(common) :][firsts < last], firsts[firsts < last], end))
    seen, at = np.zeros((3, -(-sum(len(part[0]) for part in parts) // BLOCK) * BLOCK), np.int64), 0
    seen[0] = queries[0].slots[0]  # to fill the last block; no query sees it there
    for slots, firsts, end in parts:
        seen[0, at : at + len(slots)], seen[1, at : at + len(slots)], seen[2, at : at + len(slots)] = slots, firsts, end
        at += len(slots)
    return seen
