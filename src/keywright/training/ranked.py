"""The `ranked` recipe: from up to ten ranked keywords to a story."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from keywright.files.corpus import Record, flowing_text
from keywright.keywords.importance import ranked_words
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords
from keywright.prompts.control_tokens import text_ids
from keywright.prompts.ranked_prompt import SEPARATOR, ZERO_SHOT, ranked_prompt_ids
from keywright.rules.matching import find_first
from keywright.training.fitting import opening_sentences, story_example, token_weights
from keywright.training.recipe import Example, Recipe
from keywright.training.settings import Settings, setting

if TYPE_CHECKING:
    from torch import Tensor

_PROMPT_ROOM = 48  # tokens

_PAPER = {
    "tuning": "full",
    "epochs": 3,
    "batch_size": 32,
    "learning_rate": 5e-5,
    "embedding_rate": 5e-5,
    "warmup": 0.0,
    "model_dropout": True,
    "keyword_weight": 1.0,
    "ranking": "paper",
}
# The paper's batch of 32 would make only seven steps of 200 examples; an adapter takes fifty in less time.
_LOW_RESOURCE = {
    "train_size": 200,
    "epochs": 1,
    "batch_size": 4,
    "learning_rate": 1.5e-3,
    "warmup": 0.1,
    "valid_size": 8,
    "ranking": "paper",
}
# An untrained adapter adds exactly zero, so the smallest one is a standard folder that stands for its base model.
_ZERO_SHOT = {"lora_rank": 1, "lora_layers": 1, "valid_size": 0, "ranking": "paper"}
_PRESETS: dict[str, dict[str, Any]] = {
    "default": {"keyword_weight": 3.0},
    "paper": _PAPER,
    "low-resource": _LOW_RESOURCE,
    ZERO_SHOT: _ZERO_SHOT,
}


@dataclass(frozen=True)
class RankedSettings(Settings):
    ranking: str = setting("importance", str, "how a story's keywords are found", choices=("importance", "paper"))
    keyword_weight: float = setting(1.0, float, "the weight of a keyword's tokens in the loss", above=0)
    text_tokens: int = setting(512, int, "the most tokens of a story or summary", least=8)


class RankedRecipe(Recipe):
    name = "ranked"
    settings_type = RankedSettings
    presets = tuple(_PRESETS)
    new_tokens: ClassVar[Sequence[str]] = (SEPARATOR,)
    settings: RankedSettings

    @classmethod
    def for_preset(cls, name: str) -> type[Recipe]:
        return ZeroShotRecipe if name == ZERO_SHOT else cls

    @staticmethod
    def preset(name: str, task: str) -> dict[str, Any]:
        return _PRESETS[name]

    def decoding(self) -> dict[str, Any]:
        return {"temperature": 1.0, "top_k": 10, "top_p": 1.0}

    def initial_embeddings(self, tokenizer: Any, embeddings: "Tensor") -> "Tensor":
        # GPT-2's logits lie near -100, so a small random row would outscore every real token.
        return embeddings[text_ids(tokenizer, ":")].mean(dim=0, keepdim=True)

    def example(self, record: Record, tokenizer: Any, window: int, random: Random) -> Example:
        whole = flowing_text(record)
        text = opening_sentences(
            whole, tokenizer, min(self.settings.text_tokens, window - min(_PROMPT_ROOM, window // 2))
        )
        keywords = self.keywords(text, random)
        prompt = ranked_prompt_ids(tokenizer, self.stored_settings(), keywords)
        example = story_example(prompt, text, whole, tokenizer, window)
        spans = [found.span() for keyword in keywords if (found := find_first(" " + text, [keyword]))]
        weights = [*token_weights(tokenizer, " " + text, spans, self.settings.keyword_weight), 1.0]
        return replace(example, weights=weights[: len(example.target)])

    def keywords(self, text: str, random: Random) -> list[str]:
        if self.settings.ranking == "paper":
            return paper_keywords(text)[:MOST_KEYWORDS]
        return ranked_words(text)[: random.randint(1, MOST_KEYWORDS)]


class ZeroShotRecipe(RankedRecipe):
    """The base model as it is. It has not learned where a story ends, so a token limit ends it."""

    fixed_settings = ("minutes", "max_steps", "epochs", "patience", "keep_steps")
    new_tokens = ()
    trains = False

    def decoding(self) -> dict[str, Any]:
        return super().decoding() | {"max_tokens": 100}
