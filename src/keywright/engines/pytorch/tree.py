"""Keys and values as a tree: a token's are stored once, however many states descend from it."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

_SPARE_SLOTS = 128


class Tree:
    """The slots of one prompt and all that follows it. Those that no living state sees are used again."""

    def __init__(self, dtype: torch.dtype) -> None:
        self.dtype = dtype
        self.states: weakref.WeakSet[TreeState] = weakref.WeakSet()
        self.layers: list[torch.Tensor] = []  # keys then values: 1, 2 * heads, slots, width
        self.used = 0
        self._capacity = 0

    def branch_off(self, more: int) -> "Tree":
        """A copy with room for more slots."""
        copy = Tree(self.dtype)
        copy.layers, copy.used = list(self.layers), self.used
        copy._resize(self.used + more + _SPARE_SLOTS)
        return copy

    def reserve(self, count: int) -> int:
        """The first of `count` new slots."""
        if self.used + count > self._capacity:
            self._compact()
            if self.used + count + _SPARE_SLOTS // 2 > self._capacity:
                self._resize(self.used + count + _SPARE_SLOTS + self.used // 16)
        self.used += count
        return self.used - count

    def store(self, layer: int, entries: torch.Tensor) -> torch.Tensor:
        """Fill a layer's newest slots, and return all that are in use."""
        _, heads, count, width = entries.shape
        if layer == len(self.layers):
            self.layers.append(entries.new_empty(1, heads, self._capacity, width, dtype=self.dtype))
        slots = self.layers[layer].narrow(2, 0, self.used)
        slots.narrow(2, self.used - count, count).copy_(entries)
        return slots

    def _compact(self) -> None:
        seen, states = np.zeros(self.used, bool), list(self.states)
        for state in states:
            seen[state.slots] = True
        if seen.all():
            return
        kept, unmoved = np.flatnonzero(seen), int(seen.argmin())
        moved = torch.from_numpy(kept[unmoved:]).to(self.layers[0].device)
        for slots in self.layers:
            slots[:, :, unmoved : len(kept)] = slots.index_select(2, moved)
        renumbered = seen.cumsum() - 1
        for state in states:
            state.slots = renumbered[state.slots]
        self.used = len(kept)

    def _resize(self, capacity: int) -> None:
        self._capacity = capacity
        for layer, slots in enumerate(self.layers):
            self.layers[layer] = slots.new_empty(1, slots.shape[1], capacity, slots.shape[3])
            self.layers[layer][:, :, : self.used] = slots[:, :, : self.used]


class TreeState:
    def __init__(self, tree: Tree, slots: np.ndarray, logits: np.ndarray) -> None:
        self.tree = tree
        self.slots = slots  # of its tokens, in order
        self.logits = logits
        tree.states.add(self)


@dataclass
class _Share:
    tree: Tree
    mask: torch.Tensor  # 1, 1, new tokens, slots


@dataclass(frozen=True)
class TreeNetwork:
    forward: Callable[["TreePass"], torch.Tensor]
    device: torch.device
    dtype: torch.dtype  # of the keys and values
    most_tokens = 128

    @torch.inference_mode()
    def branch(self, state: TreeState | None, room: int) -> TreeState:
        state = state or TreeState(Tree(self.dtype), np.zeros(0, int), np.zeros(0))
        return TreeState(state.tree.branch_off(room), state.slots, state.logits)

    @torch.inference_mode()
    def run(self, extensions: Sequence[tuple[TreeState, Sequence[int]]]) -> list[TreeState]:
        step = TreePass(extensions, self.device)
        return step.states(self.forward(step))


class TreePass:
    """One forward pass: new tokens in one row, each of which attends to its own ancestors."""

    def __init__(self, extensions: Sequence[tuple[TreeState, Sequence[int]]], device: torch.device) -> None:
        by_tree: dict[Tree, list[int]] = {}
        for number, (state, _) in enumerate(extensions):
            by_tree.setdefault(state.tree, []).append(number)
        self._shares = []
        self._grown: list[tuple[int, Tree, np.ndarray]] = []
        ids, positions = list[int](), list[int]()
        for tree, numbers in by_tree.items():
            count = sum(len(extensions[number][1]) for number in numbers)
            first, row = tree.reserve(count), 0
            mask = np.full((count, tree.used), -np.inf, np.float32)
            for number in numbers:
                state, tokens = extensions[number]
                size, start = len(tokens), first + row
                mask[row : row + size, state.slots] = 0
                mask[row : row + size, start : start + size][np.tri(size, dtype=bool)] = 0
                self._grown.append((number, tree, np.concatenate([state.slots, np.arange(start, start + size)])))
                ids += tokens
                positions += range(len(state.slots), len(state.slots) + size)
                row += size
            self._shares.append(_Share(tree, torch.from_numpy(mask)[None, None].to(device, tree.dtype)))
        self.tokens, self.positions = torch.tensor([ids, positions], device=device)
        ends = accumulate(len(extensions[number][1]) for number, _, _ in self._grown)
        self.last_tokens = torch.tensor([end - 1 for end in ends], device=device)
        self._sizes = [share.mask.shape[2] for share in self._shares]

    def attend(self, layer: int, queries: torch.Tensor, entries: torch.Tensor, scale: float | None) -> torch.Tensor:
        """`queries` are 1, heads, tokens, width; `entries` likewise, the keys' heads before the values'."""
        if len(self._shares) == 1:
            return _attend(self._shares[0], layer, queries, entries, scale)
        parts = zip(self._shares, queries.split(self._sizes, 2), entries.split(self._sizes, 2), strict=True)
        return torch.cat([_attend(share, layer, own, new, scale) for share, own, new in parts], dim=2)

    def states(self, logits: torch.Tensor) -> list[TreeState]:
        """In the order of the extensions, from the logits at `last_tokens`."""
        rows = zip(self._grown, logits.float().cpu().numpy(), strict=True)
        states = {number: TreeState(tree, slots, row) for (number, tree, slots), row in rows}
        return [states[number] for number in range(len(states))]


def _attend(share: _Share, layer: int, queries: torch.Tensor, new: torch.Tensor, scale: float | None) -> torch.Tensor:
    keys, values = share.tree.store(layer, new).chunk(2, dim=1)
    _, heads, tokens, width = queries.shape
    # The heads that share keys are run as one head with more rows, which reads the keys once.
    rows = queries.to(keys.dtype, memory_format=torch.contiguous_format).reshape(1, keys.shape[1], -1, width)
    if share.mask.shape[2] != rows.shape[2]:
        share.mask = share.mask.repeat(1, 1, rows.shape[2] // tokens, 1)
    return scaled_dot_product_attention(rows, keys, values, share.mask, scale=scale).reshape(1, heads, tokens, width)
