"""The `story` recipe, which made the bundled adapter: free, placed and ranked keywords, phrases and lengths."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from keywright.files.corpus import Corpus, Record, flowing_text
from keywright.keywords.importance import ranked_words, topic_word
from keywright.keywords.phrases import PhraseSampler
from keywright.keywords.rake import MOST_KEYWORDS
from keywright.prompts.story_prompt import story_prompt_ids
from keywright.rules.matching import find_first
from keywright.rules.text import count_words, word_index
from keywright.training.fitting import opening_sentences, story_example
from keywright.training.liveliness import liveliest
from keywright.training.recipe import Example, Recipe
from keywright.training.settings import Settings, setting

_PROMPT_ROOM = 64  # tokens
# The kinds of request: the odds, the most single words, the most phrases, and each keyword's chance of being placed.
_KINDS = ((42, MOST_KEYWORDS, 0, 0.0), (28, 0, 3, 1.0), (12, 4, 0, 1.0), (16, 5, 2, 0.4), (2, 0, 0, 0.0))
_TOPIC_CHANCE = 0.85  # of the stories that have one
_ORDERED_CHANCE = 0.12
_LENGTH_CHANCE = 0.95


@dataclass(frozen=True)
class StorySettings(Settings):
    text_tokens: int = setting(512, int, "the most tokens of a story or summary", least=8)
    liveliest: int | None = setting(
        None, int, "train on only this many stories: those with the most varied words and sentences", least=1
    )


class StoryRecipe(Recipe):
    name = "story"
    settings_type = StorySettings
    settings: StorySettings

    def __init__(self, settings: StorySettings, task: str, sample: Sequence[Record]) -> None:
        super().__init__(settings, task, sample)
        self._sampler = PhraseSampler("contract")

    @staticmethod
    def preset(name: str, task: str) -> dict[str, Any]:
        return {
            "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
            "lora_layers": 24,
            "adapter_precision": "fp16",
            "batch_size": 4,
            "learning_rate": 4e-4,
            "text_tokens": 256,
            "valid_size": 24,
        }

    def decoding(self) -> dict[str, Any]:
        return {}

    def choose(self, corpus: Corpus, numbers: Sequence[int]) -> Sequence[int]:
        if not self.settings.liveliest:
            return numbers
        return liveliest(((number, flowing_text(corpus[number])) for number in numbers), self.settings.liveliest)

    def example(self, record: Record, tokenizer: Any, window: int, random: Random) -> Example:
        whole = flowing_text(record)
        text = opening_sentences(
            whole, tokenizer, min(self.settings.text_tokens, window - min(_PROMPT_ROOM, window // 2))
        )
        _, most_words, most_phrases, placed_chance = random.choices(_KINDS, [kind[0] for kind in _KINDS])[0]
        keywords, topic = self._draw_keywords(text, most_words, most_phrases, random)

        total = count_words(whole)
        starts = {keyword: match.start() for keyword in keywords if (match := find_first(text, [keyword]))}
        ordered = placed_chance < 1 and random.random() < _ORDERED_CHANCE
        listed = [
            (keyword, 100 * word_index(text, starts[keyword]) / total if random.random() < placed_chance else None)
            for keyword in (sorted(starts, key=starts.__getitem__) if ordered else starts)
        ]
        words = total if random.random() < _LENGTH_CHANCE else None
        prompt = story_prompt_ids(tokenizer, listed, words, topic=topic, ordered=ordered)
        return story_example(prompt, text, whole, tokenizer, window)

    def _draw_keywords(
        self, text: str, most_words: int, most_phrases: int, random: Random
    ) -> tuple[list[str], str | None]:
        """Keywords by rank, and the topic if it is among them. The rest are any words, as users' keywords are."""
        ranking = ranked_words(text)
        count = min(random.randint(1, most_words), len(ranking)) if most_words else 0
        has_topic = count > 0 and random.random() < _TOPIC_CHANCE and topic_word(text) is not None
        ranks = [0] * has_topic + sorted(random.sample(range(has_topic, len(ranking)), count - has_topic))
        words = [ranking[rank] for rank in ranks]
        drawn = self._sampler.draw(text, random.randint(1, most_phrases), random).phrases if most_phrases else []
        phrases = [phrase.text for phrase in drawn if not any(word in phrase.text for word in words)]
        return words + phrases, ranking[0] if has_topic else None
