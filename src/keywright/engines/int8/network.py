"""A Llama-like network in int8. Each pass is one program, so that no Python runs between its steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from keywright.engines.int8 import attention
from keywright.engines.int8.cache import SlotState, tiles_for
from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Program, compiled
from keywright.engines.int8.steps import Steps, prepared
from keywright.engines.int8.stored import Part, widened
from keywright.engines.shape import Shape

_Attend = Callable[[int, np.ndarray], np.ndarray]  # from a layer's number and its heads


class Int8Llama:
    most_tokens = 240

    def __init__(self, shape: Shape, parts: Sequence[Part], cpu: Instructions) -> None:
        self._shape, self._cpu = shape, cpu
        self._embedding, self._frequencies = parts[0]["embedding"], widened(parts[0]["frequencies"])
        program = Program()
        *self._layers, self._output = (prepared(part, program) for part in parts[1:])
        program.run()
        self._head_width = 2 * len(self._frequencies)

    def branch(self, state: SlotState | None, room: int) -> SlotState:
        return replace(state or SlotState(np.zeros(0, np.int64), (), None, np.zeros(0)), prompt=object())

    def run(self, extensions: Sequence[tuple[SlotState, Sequence[int]]]) -> list[SlotState]:
        shape, counts = self._shape, [len(tokens) for _, tokens in extensions]
        slot_size = len(self._layers) * 2 * shape.shared_heads * self._head_width
        states = [state.grown(np.empty((len(tokens), slot_size), np.uint16)) for state, tokens in extensions]
        hidden = widened(self._embedding[[token for _, tokens in extensions for token in tokens]])
        hidden *= shape.embedding_scale

        work = Steps(self._cpu, shape, len(hidden))
        attend = self._attention(work, states, counts)
        for number, layer in enumerate(self._layers):
            attended = attend(number, work.product(layer, "to_heads", hidden))
            if layer is self._layers[-1]:  # from here on, only each extension's last token matters
                work.run()
                last = [end - 1 for end in accumulate(counts)]
                work, hidden, attended = Steps(self._cpu, shape, len(last)), hidden[last], attended[last]
            work.add_to(hidden, work.product(layer, "from_heads", attended))
            work.add_to(hidden, work.product(layer, "narrow", work.gated(work.product(layer, "widen", hidden))))
        logits = work.product(self._output, "to_logits", hidden)
        work.run()
        # A view would keep every row alive.
        return [replace(state, logits=row.copy()) for state, row in zip(states, logits, strict=True)]

    def _attention(self, work: Steps, states: list[SlotState], counts: list[int]) -> _Attend:
        shape, width, cpu = self._shape, self._head_width, self._cpu
        sizes = {"heads": shape.heads, "shared": shape.shared_heads, "width": width}
        store = compiled(attention.store_entries, **sizes)
        kernel = compiled(attention.attend, **sizes, scale=shape.attention_scale, cpu=cpu)
        slots = np.concatenate([state.slots[-count:] for state, count in zip(states, counts, strict=True)])
        positions = [at for state, count in zip(states, counts, strict=True) for at in range(len(state.slots))[-count:]]
        angles = np.array(positions, np.float32)[:, None] * self._frequencies
        turns = np.hstack([np.cos(angles), np.sin(angles)]) * np.float32(shape.rotary_scale)
        tiles = tiles_for(states, counts, shape.heads // shape.shared_heads, cpu.queries)
        tiles.sort(key=lambda tile: -tile.seen.size)  # so that the threads end together
        table = np.array([(first, size, work.address(seen), seen.shape[1]) for first, size, seen in tiles], np.int64)
        attended = work.buffer("attended", shape.heads * width)
        work.kept += states

        def attend(layer: int, heads: np.ndarray) -> np.ndarray:
            work.add(store, work.tokens, heads, turns, slots, layer, shape.rotates[layer])
            work.add(kernel, len(tiles) * shape.shared_heads, attended, heads, table, layer)
            return attended

        return attend
