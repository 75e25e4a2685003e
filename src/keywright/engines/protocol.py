"""All that writing needs of a language model: token bytes, a chat prompt, and decoding states that fork."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from keywright.engines.manifest import Manifest
from keywright.engines.vocabulary import Vocabulary


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Card:
    """What is known of a loaded model."""

    name: str
    revision: str | None
    device: str
    precision: str
    window: int  # the most tokens in a sequence; an encoder and its decoder each have this many
    parameters: int
    chats: bool = False
    is_encoder_decoder: bool = False
    copies_instructions: bool = False  # BART and its kin would put one into the summary
    manifest: Manifest | None = None

    def room_after(self, prompt_size: int) -> int:
        """How many tokens can be written."""
        if self.is_encoder_decoder:
            return self.window - 2 if prompt_size <= self.window else 0  # a decoder starts with up to two of its own
        return max(self.window - prompt_size, 0)


class State(Protocol):
    """A prompt and the tokens after it. It never changes, so to fork it is to extend it twice."""

    @property
    def logits(self) -> np.ndarray:
        """Of the next token, in float32; not to be written to."""


Extension = tuple[State, Sequence[int]]


class Engine(Protocol):
    card: Card
    tokenizer: Any  # transformers' own, for the prompts of a trained folder; an engine without manifests has None

    @property
    def vocabulary(self) -> Vocabulary: ...

    def chat(self, messages: Sequence[Message]) -> str:
        """The prompt after which the assistant answers, with thinking off. Only if `card.chats`."""

    def encode(self, prompt: str) -> list[int]:
        """A whole prompt, with the special tokens that it spells and those that the model expects around it."""

    def start(self, prompt: Sequence[int], fixed: int = 0) -> State:
        """Read a prompt. Its first `fixed` tokens recur in others and may be stored, so they hold no user's text."""

    def advance(self, extensions: Sequence[Extension]) -> list[State]:
        """Each state with one or more tokens added, in one pass. The states may come from different prompts."""
