"""A text's words and phrases, ranked by how much the text is about each.

A word scores by how often it is used in any inflection, by the length of its runs (RAKE's degree), and by its kind:
a thing says more than "went" or "really".
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from statistics import fmean

from keywright.keywords.lexicon import GENERAL_WORDS, NUMBER_WORDS, STOP_WORD_NAMES
from keywright.keywords.runs import Run, Use, find_runs
from keywright.rules.capitals import DICTIONARY_NAMES
from keywright.rules.inflection import analyse
from keywright.rules.text import lower_case

LONGEST_PHRASE = 3

_KIND_WEIGHTS = {"NOUN": 1.0, "VERB": 0.7, "ADJ": 0.6, "ADV": 0.3}
_NAME_WEIGHT = 0.55  # a hero is named in every sentence, whatever the story is about
_NUMBER_WEIGHT = 0.4
_GENERAL_WEIGHT = 0.2
_DEGREE_WEIGHT = 0.1
_LETTER_WEIGHT = 0.04  # longer words are rarer
_LONG_WORD = 10
_COMPANION_WEIGHT = 0.25  # of a phrase's words other than its best


@dataclass
class _Word:
    """All of a text's uses of one lemma."""

    uses: list[Use] = field(default_factory=list)
    degree: int = 0
    used_as_noun: bool = False

    def spell(self, use: Use) -> str:
        """A use as it is written, less any capital that is not the word's own."""
        return lower_case(use.spelling) if use.forced_capital and self._is_ordinary else use.spelling

    @cached_property
    def spelling(self) -> str:
        return Counter(map(self.spell, self.uses)).most_common(1)[0][0]

    @cached_property
    def score(self) -> float:
        degree = min(self.degree / len(self.uses), LONGEST_PHRASE)
        detail = 1 + _DEGREE_WEIGHT * degree + _LETTER_WEIGHT * min(len(self.spelling), _LONG_WORD)
        return self._kind_weight() * (1 + math.log(len(self.uses))) * detail

    def _kind_weight(self) -> float:
        word, lower = self.spelling, lower_case(self.spelling)
        if _is_number(lower):
            return _NUMBER_WEIGHT
        if _is_general(lower) and word not in STOP_WORD_NAMES:
            return _GENERAL_WEIGHT
        if word.istitle():
            return _NAME_WEIGHT
        weights = [_KIND_WEIGHTS.get(kind, _GENERAL_WEIGHT) for kind in analyse(lower)[1]] or [1.0]
        return max(weights) if self.used_as_noun else fmean(weights)

    @cached_property
    def _is_ordinary(self) -> bool:
        """Whether it is a common word, and no name or acronym."""
        if free := [use.spelling for use in self.uses if not use.forced_capital]:
            return any(map(str.islower, free))
        word = self.uses[0].spelling
        lower = lower_case(word)
        lemma, kinds = analyse(lower)
        if _is_general(lower):
            return True
        # "Tortoise went home. Tortoise slept." A bare noun that opens several sentences is somebody.
        is_repeated = sum(use.spelling == word for use in self.uses) > 1
        is_character = is_repeated and lemma == lower and "NOUN" in kinds and word.istitle()
        return bool(kinds) and not is_character and word not in DICTIONARY_NAMES


def ranked_words(text: str) -> list[str]:
    """Each content word once, as the text most often spells it, the most important first. Ties go to the earlier."""
    words = _gather(list(find_runs(text))).values()
    return [word.spelling for word in sorted(words, key=lambda word: -word.score)]


def topic_word(text: str) -> str | None:
    """The most important word, if the text comes back to it."""
    best = max(_gather(list(find_runs(text))).values(), key=lambda word: word.score, default=None)
    return best.spelling if best and len(best.uses) > 1 else None


def ranked_phrases(text: str) -> list[str]:
    """The same, with neighbouring words kept together. A phrase that adds no word to the better ones is left out."""
    runs = list(find_runs(text))
    words = _gather(runs)
    spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for run in runs:
        for phrase in _phrases(run, words):
            spellings[tuple(map(_lemma, phrase))].append(" ".join(words[_lemma(use)].spell(use) for use in phrase))

    def score(lemmas: tuple[str, ...]) -> float:
        *others, best = sorted(words[lemma].score for lemma in lemmas)
        # A frequent word would otherwise fill the list with its chance neighbours.
        share = len(spellings[lemmas]) / max(len(words[lemma].uses) for lemma in lemmas)
        return (best + _COMPANION_WEIGHT * sum(others)) * (1 + min(share, 1))

    ranked, covered = [], set[str]()
    for lemmas in sorted(spellings, key=lambda lemmas: -score(lemmas)):
        if not covered.issuperset(lemmas):
            ranked.append(Counter(spellings[lemmas]).most_common(1)[0][0])
            covered.update(lemmas)
    return ranked


def _gather(runs: list[Run]) -> dict[str, _Word]:
    words: dict[str, _Word] = defaultdict(_Word)
    for run in runs:
        for use in run.uses:
            word = words[_lemma(use)]
            word.uses.append(use)
            word.degree += len(run.uses)
        word.used_as_noun |= run.ends_in_noun
    return words


def _phrases(run: Run, words: dict[str, _Word]) -> Iterator[list[Use]]:
    """A run cut at verbs, adverbs, numbers and general words, and wherever a name meets a common word."""

    def part(use: Use) -> str:
        word = words[_lemma(use)].spell(use)
        kinds = analyse(lower_case(word))[1]
        if word[0].isupper():
            return "name"
        is_verb = bool(kinds) and ({"NOUN", "ADJ"}.isdisjoint(kinds) or ("VERB" in kinds and word.endswith("ed")))
        return "alone" if is_verb or _is_general(word) or _is_number(word) else "common"

    for kind, group in groupby(run.uses, part):
        uses, size = list(group), 1 if kind == "alone" else LONGEST_PHRASE
        # The head of an English phrase is its last word, so a long one is cut from the end.
        yield from reversed([uses[max(end - size, 0) : end] for end in range(len(uses), 0, -size)])


def _lemma(use: Use) -> str:
    if use.spelling in STOP_WORD_NAMES and not use.forced_capital:
        return use.spelling
    return analyse(lower_case(use.spelling))[0]


def _is_general(lower: str) -> bool:
    return lower in GENERAL_WORDS or analyse(lower)[0] in GENERAL_WORDS or (len(lower) == 1 and lower.isascii())


def _is_number(lower: str) -> bool:
    return lower in NUMBER_WORDS or not any(map(str.isalpha, lower))
