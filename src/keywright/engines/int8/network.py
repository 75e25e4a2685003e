"""A Llama-like network in int8. Its steps are listed once, as a program, so that no Python runs between them."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from keywright.engines.int8.cache import SlotState, table_of, tiles_for
from keywright.engines.int8.instructions import Instructions
from keywright.engines.int8.program import Program
from keywright.engines.int8.steps import Steps, prepared
from keywright.engines.int8.stored import Part, widened
from keywright.engines.shape import Shape


class Int8Llama:
    most_tokens = 240

    def __init__(self, shape: Shape, parts: Sequence[Part], cpu: Instructions) -> None:
        self._shape, self._cpu = shape, cpu
        self._embedding, self._frequencies = parts[0]["embedding"], widened(parts[0]["frequencies"])
        preparing = Program()
        *layers, output = (prepared(part, preparing) for part in parts[1:])
        preparing.run()

        # After the last attention, only each extension's last token matters.
        self._body, self._ending = Steps(cpu, shape, self.most_tokens), Steps(cpu, shape, self.most_tokens)
        hidden = self._hidden = self._body.buffer("hidden", self._embedding.shape[1])
        for number, layer in enumerate(layers):
            self._attended = self._body.attended(number, self._body.product(layer, "to_heads", hidden))
            steps = self._ending if layer is layers[-1] else self._body
            steps.add_to(hidden, steps.product(layer, "from_heads", self._attended))
            steps.add_to(hidden, steps.product(layer, "narrow", steps.gated(steps.product(layer, "widen", hidden))))
        self._logits = self._ending.product(output, "to_logits", hidden)
        self._running = threading.Lock()

    def entry_shape(self, tokens: int) -> tuple[int, int, int]:
        return len(self._shape.rotates) * self._shape.shared_heads, tokens, 4 * len(self._frequencies)

    def branch(self, state: SlotState | None, room: int) -> SlotState:
        return replace(state or SlotState(np.zeros(0, np.int64), (), None, np.zeros(0)), prompt=object())

    def run(self, extensions: Sequence[tuple[SlotState, Sequence[int]]]) -> list[SlotState]:
        shape, counts = self._shape, [len(tokens) for _, tokens in extensions]
        tokens = [token for _, own in extensions for token in own]
        states = [state.grown(np.empty(self.entry_shape(len(own)), np.uint16)) for state, own in extensions]
        slots = np.concatenate([state.slots[-count:] for state, count in zip(states, counts, strict=True)])
        positions = [len(state.slots) + at for state, own in extensions for at in range(len(own))]
        angles = np.array(positions, np.float32)[:, None] * self._frequencies
        turns = np.hstack([np.cos(angles), np.sin(angles)]) * np.float32(shape.rotary_scale)
        tiles = tiles_for(states, counts, shape.heads // shape.shared_heads, self._cpu.queries)
        last, tasks = np.cumsum(counts) - 1, len(tiles) * shape.shared_heads
        with self._running:
            self._hidden[: len(tokens)] = widened(self._embedding[tokens]) * shape.embedding_scale
            self._body.run(tokens=len(tokens), turns=turns, slots=slots, tiles=table_of(tiles), tile_tasks=tasks)
            self._hidden[: len(last)], self._attended[: len(last)] = self._hidden[last], self._attended[last]
            self._ending.run(tokens=len(last))
            return [replace(state, logits=row.copy()) for state, row in zip(states, self._logits, strict=False)]
