"""The attribute models: which next tokens a text is pushed toward, and how hard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from keywright.engines.vocabulary import Vocabulary
from keywright.keywords.synonyms import synonyms
from keywright.papers.pplm.settings import PplmSettings
from keywright.rules.checking import Rules
from keywright.rules.matching import PhraseFinder, spellings
from keywright.rules.request import Request
from keywright.rules.text import count_words, ends_in_title, ends_sentence, lower_case, normalize

_BEFORE_A_WORD = tuple(mark.encode() for mark in '"“‘«([-–—/')  # a word may follow these with no space
_UNDECIDED_CHARACTERS = 3  # "Bob" is a word of "Bob's", but not of "Bob'st"
_AFTER_SENTENCE = 2.0
_AFTER_KEYWORD = 0.5


@dataclass(frozen=True)
class Word:
    forms: tuple[str, ...]
    weight: float
    keyword: int  # the number of the keyword that it is, or is a synonym of


@dataclass(frozen=True)
class Push:
    weights: dict[int, float]  # by token; empty when there is nothing to push toward
    strength: float = 1.0  # a factor on the step size
    over: bool = False  # no later token can put a word back in the bag


def weighted_words(rules: Rules, vocabulary: Vocabulary, with_synonyms: bool) -> list[Word]:
    """The paper's Table 1. A keyword that has synonyms shares half of its weight among them."""
    words = []
    for number, (forms, weight) in enumerate(zip(rules.forms, rules.request.weights(), strict=True)):
        if weight:
            others = _allowed_synonyms(rules, vocabulary, forms[0]) if with_synonyms else []
            words.append(Word(tuple(forms), weight / 2 if others else weight, number))
            words += [Word((other,), weight / 2 / len(others), number) for other in others]
    return words


def _allowed_synonyms(rules: Rules, vocabulary: Vocabulary, keyword: str) -> list[str]:
    if keyword != lower_case(keyword) and not rules.request.any_case:  # a name: "Grace" is not "seemliness"
        return []
    return [
        word
        for word in synonyms(keyword)
        if len(vocabulary.spell(f" {word}") or ()) == 1
        and not (rules.avoided_finder.find(word) or rules.keyword_finder.find(word))
    ]


class Bag:
    """One request's words."""

    def __init__(self, request: Request, settings: PplmSettings, vocabulary: Vocabulary) -> None:
        rules = Rules(request)
        self._attribute = settings.attribute
        self._vocabulary = vocabulary
        self._opening = (request.begin or "").rstrip().encode()
        self._keyword_finder = rules.keyword_finder
        self._words = weighted_words(rules, vocabulary, settings.needs_synonyms)
        self._word_finder = PhraseFinder([word.forms for word in self._words])
        self._spellings = [_Spellings(word.forms, vocabulary) for word in self._words]

    def push(self, tokens: Iterable[int]) -> Push:
        """What should follow the request's opening and these tokens."""
        written = self._opening + self._vocabulary.join(tokens)
        text = normalize(written.decode(errors="replace"))
        used = {} if self._attribute == "weighted" else self._keyword_finder.find(text)
        seen = {} if self._attribute == "weighted" else self._word_finder.find(text)
        sentence_ended = ends_sentence(text) and not ends_in_title(text)

        weights: dict[int, float] = defaultdict(float)
        for number, word in enumerate(self._words):
            if word.keyword not in used and number not in seen:
                for token in self._spellings[number].next_tokens(written, sentence_ended):
                    weights[token] += word.weight

        ends = {word.keyword: used[word.keyword].end() for word in self._words if word.keyword in used}
        owed = sum(word.weight for word in self._words if word.keyword not in used)
        if not owed:
            return Push({}, over=all(end + _UNDECIDED_CHARACTERS <= len(text) for end in ends.values()))
        if self._attribute != "adaptive":
            return Push(weights)
        strength = 0.5 + owed / sum(word.weight for word in self._words)
        if sentence_ended:
            strength *= _AFTER_SENTENCE
        elif ends and count_words(text[max(ends.values()) :]) <= 1:
            strength *= _AFTER_KEYWORD
        return Push(weights, strength)


class _Spellings:
    """The token sequences that write one word: each form, capitalized or not, with a space before it or without."""

    def __init__(self, forms: Sequence[str], vocabulary: Vocabulary) -> None:
        self._bare: set[int] = set()  # first tokens
        self._spaced: set[int] = set()
        self._mid_sentence: set[int] = set()
        self._later: list[tuple[bytes, int]] = []  # the start of a spelling, and its next token
        for spelling in dict.fromkeys(spelling for form in forms for spelling in spellings(form)):
            bare, spaced = vocabulary.spell(spelling) or (), vocabulary.spell(f" {spelling}") or ()
            self._bare.update(bare[:1])
            self._spaced.update(spaced[:1])
            # " Katie" may be what "katie" means, but the " L" of " Lighthouse" would only start other names.
            if spelling in forms or len(spaced) == 1:
                self._mid_sentence.update(spaced[:1])
            for tokens in (bare, spaced):
                self._later += zip(accumulate(vocabulary.pieces[token] for token in tokens), tokens[1:], strict=False)

    def next_tokens(self, written: bytes, sentence_ended: bool) -> set[int]:
        started = [
            (len(start), token)
            for start, token in self._later
            if written.endswith(start) and (start.startswith(b" ") or _needs_no_space(written[: -len(start)]))
        ]
        if started:
            longest = max(started)[0]
            return {token for size, token in started if size == longest}
        if written[-1:].isspace():
            return self._bare
        spaced = self._spaced if sentence_ended or not written else self._mid_sentence
        return spaced | self._bare if _needs_no_space(written) else spaced


def _needs_no_space(before: bytes) -> bool:
    return not before or before[-1:].isspace() or before.endswith(_BEFORE_A_WORD)
