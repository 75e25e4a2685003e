"""The Level rule: no sentence too long and no word too rare for the reader.

Frequencies are those of wordfreq (Robyn Speer; its data is CC BY-SA 4.0).
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, pairwise, takewhile

import regex

from keywright.rules.boundaries import LIST_NUMBER
from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary, opens_sentence
from keywright.rules.inflection import analyse, lemma_of, word_family
from keywright.rules.languages import ENGLISH, frequencies, grammar_of
from keywright.rules.text import count_words, lower_case, sentence_spans
from keywright.rules.wording import Flaw

SHORT_WORD = 6  # letters of the lemma
SURE_STOPS = "!?。"  # after these even a word in lower case opens a sentence


@dataclass(frozen=True)
class Level:
    longest_sentence: int  # words
    # Uses in a million words. Adults seldom write "frog" or "mud", yet short words are learnt early.
    rarest_word: float
    rarest_short_word: float
    reader: str


LEVELS = {
    "A1": Level(12, 10, 4, "a child of six or seven, or a beginner in English"),
    "A2": Level(16, 5, 2, "a child of eight or nine, or a learner with basic English"),
    "B1": Level(22, 3, 1, "a child of ten or eleven, or a learner with everyday English"),
    "B2": Level(28, 1, 0.5, "a reader of twelve to fourteen, or a confident learner of English"),
    "C1": Level(36, 0.2, 0.2, "a reader of fifteen or more, or an advanced learner of English"),
}

WORD = regex.compile(r"(?<![\p{L}\p{M}\p{N}])[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*")
_CLITIC = re.compile(r"'(?:s|d|ll|re|ve|m)$")
_SURE_STOP = re.compile(f"(?<=[{SURE_STOPS}]) |\n")  # the checker has joined the lines that only wrap
_LONGEST_NAME = 14  # letters
_CONTEXT = 4  # words before a stop that tell whether it ends a sentence
_COMPLETIONS_TRIED = 50


class LevelRule:
    def __init__(self, name: str, keywords: Iterable[str], title_case: bool, language: str = ENGLISH) -> None:
        self.name = name
        self.level = LEVELS[name]
        self._title_case, self._language = title_case or grammar_of(language).capital_nouns, language
        self._keywords = {self._bare(word) for keyword in keywords for word in WORD.findall(keyword)}

    def flaws(self, text: str, since: int = 0) -> Iterator[Flaw]:
        yield from self.long_sentences(text, since)
        text = text.replace("\n", " ")
        names = None
        for match in WORD.finditer(text, since):
            word = self._bare(match.group())
            if word in self._keywords:
                continue
            if _suits(word, self.level, self._language):
                continue
            if match.group().islower():
                yield Flaw("word", *match.span())
            elif not self._is_name(text, match.start()) and in_dictionary(word, self._language):
                names = names or self._names(text)
                if word not in names:
                    yield Flaw("word", *match.span())

    def long_sentences(self, text: str, since: int = 0) -> Iterator[Flaw]:
        for start, end in _sentences(text, self._reach_back(text, since)):
            if end >= since and count_words(text[start:end]) > self.level.longest_sentence:
                yield Flaw("sentence", start, end)

    def may_mend(self, text: str, flaw: Flaw) -> bool:
        if flaw.kind == "sentence" or text[flaw.end :] not in ("", "'"):
            return False
        begun = text[flaw.start :]
        if not begun.islower():
            return len(begun) < _LONGEST_NAME
        begun = begun if self._language == ENGLISH else begun.rstrip("'").rpartition("'")[2]
        is_keyword = any(word.startswith(begun) for word in self._keywords)
        return is_keyword or _begins_a_word(begun.casefold(), self.level, self._language)

    def describe(self, text: str, flaw: Flaw) -> str:
        if flaw.kind == "word":
            return f'"{flaw.excerpt(text)}" is too rare a word for level {self.name}'
        return (
            f'the sentence "{flaw.excerpt(text)}" has {count_words(text[flaw.start : flaw.end])} words, '
            f"and level {self.name} allows {self.level.longest_sentence}"
        )

    def _reach_back(self, text: str, since: int) -> int:
        """A place from which the sentence that holds `since` is seen whole, or to be too long."""
        start = since
        while start and count_words(text[start:since]) <= self.level.longest_sentence + _CONTEXT:
            start = max(text.rfind(" ", 0, max(start - 6 * self.level.longest_sentence, 0)), 0)
        return start

    def _bare(self, word: str) -> str:
        """Of "l'orage" only "orage" is judged, but "aujourd'hui" is one word."""
        if self._language == ENGLISH:
            return bare(word)
        lower = lower_case(word)
        return lower if lower in frequencies(self._language) else lower.rpartition("'")[2]

    def _is_name(self, text: str, at: int) -> bool:
        return not (self._title_case or opens_sentence(text, at))

    def _names(self, text: str) -> set[str]:
        capitalized = (match for match in WORD.finditer(text) if not match.group().islower())
        named = (match.group() for match in capitalized if self._is_name(text, match.start()))
        return set(map(bare, (*named, *DICTIONARY_NAMES)))


def _sentences(text: str, since: int) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text[since:]):
        if number := LIST_NUMBER.match(text, since + start, since + end):  # it is no word to read
            start = min(number.end() + 1 - since, end)
        stops = (stop.end() for stop in _SURE_STOP.finditer(text, since + start, since + end))
        yield from pairwise((since + start, *stops, since + end))


def bare(word: str) -> str:
    return _CLITIC.sub("", lower_case(word))


@lru_cache(maxsize=100_000)
def _suits(word: str, level: Level, language: str = ENGLISH) -> bool:
    own = _uses([word], language)
    if own >= level.rarest_word:
        return True
    if language != ENGLISH:
        lemma = lemma_of(word, language)
        least = level.rarest_short_word if len(lemma) <= SHORT_WORD else level.rarest_word
        return own > 0 and _uses(word_family(lemma, language) | word_family(word, language), language) >= least
    (lemma, kinds), family = analyse(word), _uses(word_family(word), language)
    if not kinds:
        return own > 0 and family >= level.rarest_word
    if family >= (level.rarest_short_word if len(lemma) <= SHORT_WORD else level.rarest_word):
        return True
    adjectives = (word[:-2], word[:-3] + "y", word[:-1] + "e") if word.endswith("ly") and "ADV" in kinds else ()
    return any("ADJ" in analyse(adjective)[1] and _suits(adjective, level) for adjective in adjectives)


def _uses(words: Iterable[str], language: str) -> float:
    return sum(frequencies(language).get(word.casefold(), 0) for word in words) * 1e6


@lru_cache(maxsize=8192)
def _begins_a_word(letters: str, level: Level, language: str) -> bool:
    words = _alphabetical(language)
    completions = takewhile(lambda word: word.startswith(letters), islice(words, bisect_left(words, letters), None))
    likeliest = sorted(completions, key=frequencies(language).__getitem__, reverse=True)[:_COMPLETIONS_TRIED]
    return any(_suits(bare(word), level, language) for word in likeliest)


@cache
def _alphabetical(language: str) -> list[str]:
    return sorted(word for word, frequency in frequencies(language).items() if frequency >= 1e-7)
