"""What it costs to use a word again. A small model harps on its own words, and on a prompt's most of all."""

import re
from collections import Counter
from functools import lru_cache

from keywright.engines.vocabulary import Vocabulary
from keywright.keywords.topic import topic_of
from keywright.rules.inflection import content_words
from keywright.rules.layout import members
from keywright.rules.request import Request
from keywright.rules.stopwords import STOP_WORDS
from keywright.writing.candidate import Candidate

_REMEMBERED_TOKENS = 80
_STEM_LETTERS = 6
_WORD = re.compile(rb" ?[A-Za-z]+")
_INFLECTION = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")

# In nats, after none, one, two and more uses.
_WORD_PRICES = (0.0, 0.2, 1.3, 3.0)
_NAME_PRICES = (0.0, 0.0, 0.7, 2.0)
_KEYWORD_PRICES = (0.0, 1.2, 2.8, 4.5)
_TOPIC_PRICES = (0.0, -0.8, 0.8, 3.5)
_QUOTED_KEYWORD_PRICES = (0.0, 1.0, 2.0, 3.0)
_PAIR_PRICE = 0.4  # for each time that a word has followed the same token
_TRIPLE_PRICE = 1.0


class Repetition:
    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        self._pieces = vocabulary.pieces
        self._is_summary = request.task == "summary"  # whose words are the document's, and are not to be varied
        self._keyword_stems = [_opening_stems(keyword.text, vocabulary) for keyword in request.keywords]
        stems = set[str]().union(*self._keyword_stems)
        self._prices: dict[str, tuple[float, ...]] = {}
        if request.task == "story" and not request.prompt:
            self._prices[_stem(b" story")] = _WORD_PRICES[-1:]  # kept past its ending, a model says "The story shows"
        self._prices |= dict.fromkeys(stems, _QUOTED_KEYWORD_PRICES if self._is_summary else _KEYWORD_PRICES)
        if not self._is_summary and (topic := topic_of(request)):
            self._prices |= dict.fromkeys(_opening_stems(topic.text, vocabulary), _TOPIC_PRICES)

    def prices(self, parent: Candidate, tokens: list[int]) -> list[float]:
        """For writing each of these tokens next."""
        recent = [step.token for step in parent.lineage(_REMEMBERED_TOKENS)[1:]]
        uses = Counter(_stem(self._pieces[token]) for token in recent)
        owed = set[str]().union(*(self._keyword_stems[keyword] for keyword in members(parent.progress.owed)))
        echoes = {} if self._is_summary else _echo_prices(recent)

        def price(token: int) -> float:
            piece = self._pieces[token]
            stem, echo = _stem(piece), echoes.get(token, 0.0) * piece.startswith(b" ")
            if not stem or (self._is_summary and stem not in self._prices):
                return echo
            if stem in owed and not self._is_summary:  # "pirates" would take the place of "pirate"
                return _after(uses[stem] + 1, _KEYWORD_PRICES) + echo
            prices = self._prices.get(stem, _WORD_PRICES if piece.islower() else _NAME_PRICES)
            return _after(uses[stem], prices) + echo * (prices is not _TOPIC_PRICES)

        return list(map(price, tokens))


def _after(uses: int, prices: tuple[float, ...]) -> float:
    return prices[min(uses, len(prices) - 1)]


def _opening_stems(keyword: str, vocabulary: Vocabulary) -> set[str]:
    """Of the first token of each of its content words, other than names."""
    spelled = (vocabulary.spell(" " + word) for word in content_words(keyword) if word in keyword)
    return {_stem(vocabulary.pieces[tokens[0]]) for tokens in spelled if tokens} - {""}


def _echo_prices(recent: list[int]) -> dict[int, float]:
    """For the tokens that have followed the last one, or the last two, before."""
    prices: dict[int, float] = {}
    for at in range(1, len(recent)):
        if recent[at - 1] == recent[-1]:
            is_triple = at > 1 and recent[at - 2] == recent[-2]
            prices[recent[at]] = prices.get(recent[at], 0.0) + _PAIR_PRICE + _TRIPLE_PRICE * is_triple
    return prices


@lru_cache(maxsize=16384)
def _stem(piece: bytes) -> str:
    """The same for the tokens that open a content word's inflections; empty for any other token."""
    if not _WORD.fullmatch(piece) or piece[:1].islower():
        return ""
    word = piece.decode().strip().lower()
    return "" if word in STOP_WORDS else _INFLECTION.sub("", word)[:_STEM_LETTERS]
