"""The engine for any model that transformers reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keywright.engines.manifest import Manifest
from keywright.engines.protocol import Card, Extension, Message, State
from keywright.engines.resources import memory_errors
from keywright.engines.templates import rendered, with_fixed_date
from keywright.engines.thinking import GREETING, empty_thought
from keywright.engines.tokens import vocabulary_of
from keywright.engines.vocabulary import Vocabulary


@dataclass(frozen=True)
class Traits:
    """A conversion stores these, so they may change only with its format's version."""

    window: int
    parameters: int
    output_size: int
    end_tokens: list[int | None]
    is_encoder_decoder: bool
    copies_instructions: bool

    def card(
        self, name: str, revision: str | None, device: str, precision: str, tokenizer: Any, manifest: Manifest | None
    ) -> Card:
        return Card(
            name,
            revision,
            device,
            precision,
            window=self.window,
            parameters=self.parameters,
            chats=bool(tokenizer.chat_template) and not (manifest or self.is_encoder_decoder),
            is_encoder_decoder=self.is_encoder_decoder,
            copies_instructions=self.copies_instructions,
            manifest=manifest,
        )


@dataclass(eq=False)
class FolderEngine:
    card: Card
    tokenizer: Any
    decoder: Any  # with `start` and `advance`
    traits: Traits
    network: Any = None  # the transformers one, unless it has been fused

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.tokenizer, self.traits.output_size, self.traits.end_tokens)

    def chat(self, messages: Sequence[Message]) -> str:
        return self._templated(messages) + self._empty_thought

    @cached_property
    def _empty_thought(self) -> str:
        return empty_thought(self, self._templated(GREETING))

    def _templated(self, messages: Sequence[Message]) -> str:
        def render(turns: list[dict[str, str]]) -> str:
            template = with_fixed_date(self.tokenizer.get_chat_template())
            options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
            return self.tokenizer.apply_chat_template(turns, chat_template=template, **options)

        return rendered(
            self.card.name, render, [Message(role, self.vocabulary.defuse(text)) for role, text in messages]
        )

    def encode(self, prompt: str) -> list[int]:
        return self.tokenizer.encode(prompt, add_special_tokens=not self.card.chats, verbose=False)

    def start(self, prompt: Sequence[int], fixed: int = 0) -> State:
        with memory_errors(self.card.name, self.card.device):
            return self.decoder.start(prompt, fixed)

    def advance(self, extensions: Sequence[Extension]) -> list[State]:
        with memory_errors(self.card.name, self.card.device):
            return list(self.decoder.advance(extensions))
