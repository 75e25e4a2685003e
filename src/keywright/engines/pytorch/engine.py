"""The engine for any model that transformers reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keywright.engines.protocol import Card, Extension, Message, State
from keywright.engines.pytorch.decoders import RowDecoder, TreeDecoder
from keywright.engines.pytorch.tokens import vocabulary_of
from keywright.engines.templates import with_fixed_date
from keywright.engines.vocabulary import Vocabulary


@dataclass(eq=False)
class TorchEngine:
    card: Card
    tokenizer: Any
    decoder: TreeDecoder | RowDecoder
    output_size: int
    end_tokens: list[int | None]
    network: Any = None  # the transformers one, unless it has been fused

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.tokenizer, self.output_size, self.end_tokens)

    def chat(self, messages: Sequence[Message]) -> str:
        turns = [{"role": role, "content": self.vocabulary.defuse(content)} for role, content in messages]
        return self.tokenizer.apply_chat_template(
            turns,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            chat_template=with_fixed_date(self.tokenizer.get_chat_template()),
        )

    def encode(self, prompt: str) -> list[int]:
        return self.tokenizer.encode(prompt, add_special_tokens=not self.card.chats, verbose=False)

    def start(self, prompt: Sequence[int], fixed: int = 0) -> State:
        return self.decoder.start(prompt, fixed)

    def advance(self, extensions: Sequence[Extension]) -> list[State]:
        return list(self.decoder.advance(extensions))
