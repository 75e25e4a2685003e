"""What the trainer asks of a recipe."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from keywright.files.corpus import Corpus, Record
from keywright.training.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Example:
    prompt: list[int]  # a decoder's prefix or an encoder's input; it takes no loss
    target: list[int]  # ends with EOS
    weights: list[float]  # each target token's share in the loss
    notes: tuple[str, ...] = ()  # what was shortened to make it fit; counted and reported


class Recipe(ABC):
    """Turns records into examples. Its module must import no torch, since `--help` reads its settings."""

    name: ClassVar[str]
    settings_type: ClassVar[type[Settings]]
    presets: ClassVar[tuple[str, ...]] = ("default",)
    tasks: ClassVar[tuple[str, ...]] = ("story",)
    fixed_settings: ClassVar[tuple[str, ...]] = ()  # the trainer's settings that a user may not give
    new_tokens: ClassVar[Sequence[str]] = ()
    trains: ClassVar[bool] = True

    def __init__(self, settings: Any, task: str, sample: Sequence[Record]) -> None:
        """`sample` is spread evenly over the training corpus, for a recipe that needs its statistics."""
        self.settings = settings
        self.task = task

    @classmethod
    def for_preset(cls, name: str) -> type["Recipe"]:
        """The recipe itself, unless the preset changes more than settings."""
        return cls

    @staticmethod
    @abstractmethod
    def preset(name: str, task: str) -> dict[str, Any]:
        """The trainer's and the recipe's settings that differ from their defaults."""

    @abstractmethod
    def example(self, record: Record, tokenizer: Any, window: int, random: Random) -> Example:
        """Called afresh each epoch. No sequence that the model reads may be longer than `window`."""

    @abstractmethod
    def decoding(self) -> dict[str, Any]:
        """The decoding settings to store with the model."""

    def choose(self, corpus: Corpus, numbers: Sequence[int]) -> Sequence[int]:
        """Those of the training records that are to be learned."""
        return numbers

    def stored_settings(self) -> dict[str, Any]:
        """All that is needed to prompt the model later."""
        return asdict(self.settings)

    def new_model(self, records: Iterable[Record]) -> tuple[Any, Any] | None:
        """An untrained model and its tokenizer, from a recipe that starts from no base model."""
        return None

    def source_tokens(self, window: int) -> int | None:
        return None

    def initial_embeddings(self, tokenizer: Any, embeddings: "Tensor") -> "Tensor":
        """A row for each of `new_tokens`, given the base model's rows."""
        return embeddings.new_empty(len(self.new_tokens), embeddings.shape[1]).normal_(std=0.02)
