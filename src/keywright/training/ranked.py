"""The `ranked` recipe: from up to ten ranked keywords to a story."""

from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from keywright.files.corpus import Record, flowing_text
from keywright.keywords.importance import ranked_words
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords
from keywright.models.control_tokens import text_ids
from keywright.models.ranked_prompt import SEPARATOR, ranked_prompt_ids
from keywright.training.fitting import opening_sentences, story_example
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
    "ranking": "paper",
}
_PRESETS: dict[str, dict[str, Any]] = {"default": {}, "paper": _PAPER}


@dataclass(frozen=True)
class RankedSettings(Settings):
    ranking: str = setting("importance", str, "how a story's keywords are found", choices=("importance", "paper"))
    text_tokens: int = setting(512, int, "the most tokens of a story or summary", least=8)


class RankedRecipe(Recipe):
    name = "ranked"
    settings_type = RankedSettings
    new_tokens = (SEPARATOR,)
    settings: RankedSettings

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
        prompt = ranked_prompt_ids(tokenizer, self.stored_settings(), self.keywords(text, random))
        return story_example(prompt, text, whole, tokenizer, window)

    def keywords(self, text: str, random: Random) -> list[str]:
        if self.settings.ranking == "paper":
            return paper_keywords(text)[:MOST_KEYWORDS]
        return ranked_words(text)[: random.randint(1, MOST_KEYWORDS)]
