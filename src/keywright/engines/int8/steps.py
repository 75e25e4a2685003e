"""The steps of a layer, each of which adds kernels to a program."""

import math

import numpy as np

from keywright.engines.int8 import attention, products, rows
from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Program, compiled, thread_count
from keywright.engines.int8.rotation import block_width
from keywright.engines.int8.stored import Part, widened
from keywright.engines.shape import PRODUCTS, Shape

_TASKS_FOR_A_THREAD = 6
_MOST_ROWS = 8  # of weights, that a kernel takes at once


class Steps(Program):
    """Each works on a row for each of a run's "tokens". What a method returns is a buffer, which the run will fill."""

    def __init__(self, cpu: Instructions, shape: Shape, most_tokens: int) -> None:
        super().__init__()
        self._cpu, self._shape, self._most_tokens = cpu, shape, most_tokens
        self._buffers: dict[tuple[str, int], np.ndarray] = {}

    def buffer(self, name: str, width: int, dtype: type = np.float32) -> np.ndarray:
        """The same for every layer. It starts on a cache line, and has room to fill the last register with tokens."""
        if (name, width) not in self._buffers:
            memory: np.ndarray = np.zeros((self._most_tokens + self._cpu.tokens - 1) * width + 64, dtype)
            start = -memory.ctypes.data % 64 // memory.itemsize
            self._buffers[name, width] = memory[start : start + self._most_tokens * width].reshape(-1, width)
        return self._buffers[name, width]

    def product(self, part: Part, name: str, inputs: np.ndarray) -> np.ndarray:
        """With whichever it has of a norm before it, a bias, a norm after it, and norms of queries and keys."""
        weights, width, shape = part[name], inputs.shape[1], self._shape
        if (gain := part.get(f"{name}.before")) is not None:
            inputs = self._normalized(self.buffer("inputs", width), inputs, gain)
        packed, steps = self.buffer(f"packed{width}", weights.shape[1], np.int8), self.buffer("steps", 1)
        rounding = compiled(products.round_inputs, block=block_width(width), cpu=self._cpu)
        self.add(rounding, "tokens", packed, steps, self.buffer("inputs", width), inputs, width)
        outputs, (tasks, share) = self.buffer(name, len(weights)), _shares(weights)
        operands = packed, steps, "tokens", weights, part[f"{name}.scales"], part[f"{name}.sums"]
        self.add(compiled(products.multiply, cpu=self._cpu), tasks, outputs, *operands, *weights.shape, share)
        if (bias := part.get(f"{name}.bias")) is not None:
            self.add_to(outputs, bias)
        if f"{name}.queries" in part:
            queries = len(weights) // (shape.heads + 2 * shape.shared_heads) * shape.heads
            keys = outputs[:, queries : (len(weights) + queries) // 2]
            for heads, gain in [(outputs[:, :queries], part[f"{name}.queries"]), (keys, part[f"{name}.keys"])]:
                self._normalized(heads, heads, gain)
        if (gain := part.get(f"{name}.after")) is not None:
            self._normalized(outputs, outputs, gain)
        return outputs

    def attended(self, layer: int, heads: np.ndarray) -> np.ndarray:
        shape = self._shape
        width = heads.shape[1] // (shape.heads + 2 * shape.shared_heads)
        sizes = {"heads": shape.heads, "shared": shape.shared_heads, "width": width}
        store = compiled(attention.store_entries, **sizes)
        self.add(store, "tokens", heads, "turns", "slots", layer, shape.rotates[layer])
        attend = compiled(attention.attend, **sizes, scale=shape.attention_scale, cpu=self._cpu)
        self.add(attend, "tile_tasks", outputs := self.buffer("attended", shape.heads * width), heads, "tiles", layer)
        return outputs

    def add_to(self, outputs: np.ndarray, addends: np.ndarray) -> None:
        width = outputs.shape[1]
        self.add(compiled(rows.add, lanes=_lanes(width)), "tokens", outputs, width, addends, width * (addends.ndim - 1))

    def gated(self, inputs: np.ndarray) -> np.ndarray:
        outputs = self.buffer("gated", width := inputs.shape[1] // 2)
        self.add(compiled(rows.gate, lanes=_lanes(width)), "tokens", outputs, inputs, width)
        return outputs

    def _normalized(self, outputs: np.ndarray, inputs: np.ndarray, gain: np.ndarray) -> np.ndarray:
        kernel = compiled(rows.normalize, lanes=_lanes(len(gain)), epsilon=self._shape.epsilon)
        stride = inputs.strides[0] // inputs.itemsize
        self.add(kernel, "tokens", outputs, inputs, stride, gain, len(gain), inputs.shape[1] // len(gain))
        return outputs


def prepared(stored: Part, program: Program) -> Part:
    """Its weights stay in their file, unless their rows are not whole pieces. The program will add up each row."""
    part = {name: array if name in PRODUCTS else widened(array) for name, array in stored.items()}
    for name in stored.keys() & PRODUCTS:
        if len(part[name]) < _MOST_ROWS or len(part[name]) != len(
            part[f"{name}.scales"]
        ):  # a kernel would read past them
            raise ValueError(f"its {name} has too few rows or scales")
        if missing := -part[name].shape[1] % products.PIECE:
            part[name] = np.pad(part[name], [(0, 0), (0, missing)])
        part[f"{name}.sums"], (tasks, share) = np.empty(len(part[name]), np.int32), _shares(part[name])
        program.add(compiled(products.sum_weights), tasks, part[f"{name}.sums"], part[name], *part[name].shape, share)
    return part


def _shares(weights: np.ndarray) -> tuple[int, int]:
    """How many tasks a product is, and the rows in each."""
    share = -(-len(weights) // (_TASKS_FOR_A_THREAD * thread_count() * _MOST_ROWS)) * _MOST_ROWS
    return -(-len(weights) // share), share


def _lanes(width: int) -> int:
    return math.gcd(width, 16)
