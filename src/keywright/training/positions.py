"""The `positions` recipe: control tokens for a text's length, its keywords and where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from keywright.errors import InputError
from keywright.files.corpus import Record, flowing_text
from keywright.keywords.counting import Counting, paper_words
from keywright.keywords.passages import select_passages
from keywright.keywords.phrases import FREQUENT_WORDS, Phrase, PhraseSampler, frequent_words
from keywright.prompts.control_tokens import CONDITIONS, CONTROL_TOKENS, control_prompt_ids, text_ids
from keywright.rules.text import count_words, split_sentences
from keywright.training import practice
from keywright.training.fitting import opening_sentences, token_weights
from keywright.training.recipe import Example, Recipe
from keywright.training.settings import Settings, setting

if TYPE_CHECKING:
    from torch import Tensor

_KEYWORD_COUNT_ODDS = {"even": (1, 1, 1, 1), "rising": (1, 2, 3, 4)}  # of 0, 1, 2 and 3 keywords
_CONTROL_ROOM = 48  # tokens of the window kept for the controls
_ONE_SENTENCE_WORDS = 35  # summaries average about 21 words in XSum and over 45 in CNN/DM

_STORY_DECODING = {"temperature": 0.1, "top_k": 50, "top_p": 0.95, "max_tokens": 128}
_CNNDM_DECODING = {"beams": 4, "min_tokens": 55, "max_tokens": 140, "length_penalty": 2.0, "no_repeat_ngram": 3}
_XSUM_DECODING = {"beams": 6, "min_tokens": 10, "max_tokens": 60, "length_penalty": 1.0, "no_repeat_ngram": 3}

_PAPER = {
    "tuning": "full",
    "batch_size": 32,
    "learning_rate": 2e-5,
    "embedding_rate": 1e-3,
    "warmup": 0.06,
    "weight_decay": 0.01,
    "clip_norm": 0.0,
    "label_smoothing": 0.1,
    "model_dropout": True,
    "layout": "paper",
    "keyword_space": False,
    "keyword_counts": "even",
    "keyword_weight": 1.0,
    "length_dropout": 0.1,
    "position_dropout": 0.1,
    "all_positions_dropout": 0.0,
    "token_init": "random",
    "shorten": "cut",
}
_PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("default", "story"): {},
    ("default", "summary"): {
        "model": "facebook/bart-large-cnn",
        "batch_size": 4,
        "learning_rate": 5e-4,
        "embedding_rate": 1e-3,
        "text_tokens": 128,
        "valid_size": 16,
        "extracts": 0.5,
        "reordered": 0.5,
        "all_positions_dropout": 0.3,
    },
    ("paper", "story"): _PAPER | {"epochs": 30, "text_tokens": 80},
    ("paper", "summary"): _PAPER
    | {"model": "facebook/bart-large", "epochs": 10, "text_tokens": 128, "source_tokens": 1024, "micro_batch": 8},
}


@dataclass(frozen=True)
class PositionsSettings(Settings):
    condition: str = setting("pos+len", str, "the controls that the model is given", choices=tuple(CONDITIONS))
    counting: Counting = setting("paper", str, "how words are counted", choices=("paper", "contract"))  # noqa: RUF009
    layout: str = setting("default", str, "the order of the prompt's tokens", choices=("default", "paper"))
    keyword_space: bool = setting(True, bool, "encode a keyword with a space before it, as in a text")
    keyword_counts: str = setting("rising", str, "the odds of 0 to 3 keywords", choices=tuple(_KEYWORD_COUNT_ODDS))
    frequent_limit: int = setting(FREQUENT_WORDS, int, "how many of the commonest words may open no keyword", least=0)
    keyword_weight: float = setting(3.0, float, "the weight of a keyword's tokens in the loss", above=0)
    length_dropout: float = setting(0.2, float, "the chance of hiding the length", least=0, most=1)
    position_dropout: float = setting(0.05, float, "the chance of hiding each position", least=0, most=1)
    all_positions_dropout: float = setting(0.12, float, "the chance of hiding every position", least=0, most=1)
    extracts: float = setting(
        0.0, float, "the chance that shuffled clauses of a document stand in for its summary", least=0, most=1
    )
    reordered: float = setting(0.0, float, "the chance that a summary's own sentences are shuffled", least=0, most=1)
    token_init: str = setting("ordered", str, "how the new embeddings start", choices=("ordered", "random"))
    text_tokens: int = setting(512, int, "the most tokens of a story or summary", least=8)
    source_tokens: int = setting(256, int, "the most tokens of a document", least=8)
    shorten: str = setting(
        "sentences", str, "fit those limits by choosing sentences, or by cutting the end", choices=("sentences", "cut")
    )


class PositionsRecipe(Recipe):
    name = "positions"
    settings_type = PositionsSettings
    presets = ("default", "paper")
    tasks = ("story", "summary")
    new_tokens = CONTROL_TOKENS
    settings: PositionsSettings

    def __init__(self, settings: PositionsSettings, task: str, sample: Sequence[Record]) -> None:
        super().__init__(settings, task, sample)
        texts = [flowing_text(record) for record in sample]
        frequent = frequent_words(texts, settings.counting, settings.frequent_limit)
        lengths = sorted(map(count_words, texts))
        words = sum(lengths)
        self._sampler = PhraseSampler(settings.counting, frequent)
        self._mean_words = words / len(texts)
        self._few_words = lengths[len(texts) // 10]
        self._stored = super().stored_settings() | {
            "paper_words_per_word": round(sum(len(paper_words(text)) for text in texts) / words, 4),
            "frequent_words": frequent,
        }

    @staticmethod
    def preset(name: str, task: str) -> dict[str, Any]:
        return _PRESETS[name, task]

    def stored_settings(self) -> dict[str, Any]:
        return self._stored

    def decoding(self) -> dict[str, Any]:
        if self.task == "story":
            return _STORY_DECODING
        papers = _XSUM_DECODING if self._mean_words < _ONE_SENTENCE_WORDS else _CNNDM_DECODING
        if self.settings.layout == "paper":
            return papers
        # A floor above the corpus's short summaries would overrule the length token.
        return papers | {"min_tokens": min(papers["min_tokens"], self._few_words)}

    def source_tokens(self, window: int) -> int | None:
        return min(self.settings.source_tokens, window - _control_room(window)) if self.task == "summary" else None

    def initial_embeddings(self, tokenizer: Any, embeddings: "Tensor") -> "Tensor":
        if self.settings.token_init == "random":
            return super().initial_embeddings(tokenizer, embeddings)
        from keywright.training.control_embeddings import ordered_embeddings

        return ordered_embeddings(tokenizer, embeddings)

    def example(self, record: Record, tokenizer: Any, window: int, random: Random) -> Example:
        settings, notes = self.settings, []
        shows_positions = not _happens(settings.all_positions_dropout, random)
        document, whole, is_practice = self._pair(record, random, shows_positions)
        text = whole
        if settings.shorten == "sentences":
            text = opening_sentences(whole, tokenizer, min(settings.text_tokens, window - _control_room(window)) - 2)
        phrases, keywords, length = self._draw_controls(text, random, is_practice, shows_positions)

        if document is not None and settings.shorten == "sentences":
            budget = self.source_tokens(window) or window
            if len(text_ids(tokenizer, " " + document)) > budget:
                document = practice.sources_of(text, document)
            wanted = [phrase.text for phrase in phrases]
            document = select_passages(document, wanted, budget, lambda part: len(text_ids(tokenizer, " " + part)))
        prompt = control_prompt_ids(tokenizer, self._stored, keywords, length, document, counting=settings.counting)
        target, weights = self._weighted_target(text, phrases, tokenizer)

        if document is None:  # the paper's limit on a story includes its controls
            room = (min(settings.text_tokens, window) if settings.shorten == "cut" else window) - len(prompt)
        else:
            room = min(settings.text_tokens, window)
            limit = min(settings.source_tokens, window) if settings.shorten == "cut" else window
            if document != record.document or len(prompt) > limit:
                notes.append("documents shortened")
            prompt = _cut(prompt, limit)
        if room < 2:
            raise InputError(
                f"The controls of record {record.id} take {len(prompt)} tokens and leave its text no room. "
                "Raise --text-tokens, or use a model with a longer window."
            )
        if text != whole or len(target) > room:
            notes.append("texts shortened")
        return Example(prompt, _cut(target, room), _cut(weights, room), tuple(notes))

    def _pair(self, record: Record, random: Random, shows_positions: bool) -> tuple[str | None, str, bool]:
        """The document, the text, and whether they were made up. Only shown positions can explain a shuffled text."""
        settings, document, text = self.settings, record.document, flowing_text(record)
        if document is None or "position" not in CONDITIONS[settings.condition] or len(split_sentences(text)) < 2:
            return document, text, False
        if _happens(settings.extracts, random) and (
            pair := practice.extract(document, count_words(text), random, shuffled=shows_positions)
        ):
            return *pair, True
        if shows_positions and _happens(settings.reordered, random):
            return document, practice.reordered(text, random), True
        return document, text, False

    def _draw_controls(
        self, text: str, random: Random, is_practice: bool, shows_positions: bool
    ) -> tuple[list[Phrase], list[tuple[str, int | None]], int | None]:
        settings = self.settings
        as_paper = settings.layout == "paper"
        count = random.choices(range(4), _KEYWORD_COUNT_ODDS[settings.keyword_counts])[0]
        count = max(count, is_practice)
        draw = self._sampler.draw(text, 0 if settings.condition == "none" else count, random, refill=not as_paper)
        keywords: list[tuple[str, int | None]] = []
        for phrase in draw.phrases:
            hidden = not shows_positions or (not is_practice and random.random() < settings.position_dropout)
            keywords.append((phrase.text, None if hidden else phrase.drawn_position if as_paper else phrase.position))
        return draw.phrases, keywords, None if random.random() < settings.length_dropout else draw.length

    def _weighted_target(self, text: str, phrases: list[Phrase], tokenizer: Any) -> tuple[list[int], list[float]]:
        # A story opens with a space, so that a keyword has the same tokens as its first word as anywhere else.
        lead = " " if self.task == "story" and self.settings.keyword_space else ""
        spans = [(len(lead) + phrase.start, len(lead) + phrase.start + len(phrase.text)) for phrase in phrases]
        weights = token_weights(tokenizer, lead + text, spans, self.settings.keyword_weight)
        # BART's decoder writes BOS before the text.
        opening = [tokenizer.bos_token_id] if self.task == "summary" and tokenizer.bos_token_id is not None else []
        target = [*opening, *text_ids(tokenizer, lead + text), tokenizer.eos_token_id]
        return target, [*(1.0 for _ in opening), *weights, 1.0]


def _happens(chance: float, random: Random) -> bool:
    """Draws nothing at a chance of 0, so the draws after it stay as they are."""
    return chance > 0 and random.random() < chance


def _control_room(window: int) -> int:
    return min(_CONTROL_ROOM, window // 2)


def _cut(sequence: list[Any], limit: int) -> list[Any]:
    """Keep the opening and the final EOS."""
    return sequence if len(sequence) <= limit else sequence[: limit - 1] + sequence[-1:]
