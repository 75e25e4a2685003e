"""Which passages of a source bear on a sentence, and how far its words stray from them. No model is asked."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise

from keywright.keywords.qualities import new_words, stems
from keywright.rules.matching import letter_runs
from keywright.rules.result import Claim, Passage
from keywright.rules.text import count_words, normalize, sentence_spans

_MOST_WORDS_OF_FEW_FACTS = 80
_LONGEST_PASSAGE = 80  # words
_PASSAGE = re.compile(rf"(?:[^\s;]+[^\S\n]*){{1,{_LONGEST_PASSAGE}}}")
_NAME = re.compile(r"[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_PRONOUN = re.compile(r"\b(?:he|she|him|his|her|I)\b|^\W*(?:It|They|The \S+ (?:said|has|was|is))\b", re.IGNORECASE)
_REPORTING = {"say", "tell", "add"}
_AMOUNTS = {"more", "most", "all", "some", "no", "not", "only", "few"}
_TWO_WORDS = re.compile(r"(?<![\w'’-])(?=([a-z]+) ([a-z]+)(?![\w'’-]))")


class Evidence:
    def __init__(self, source: str, also_given: str = "") -> None:
        self.source = source
        self.is_few = count_words(source) <= _MOST_WORDS_OF_FEW_FACTS
        self._given = set(stems(f"{also_given} {source}"))
        self._spans = [
            (match.start(), match.start() + len(match.group().rstrip()))
            for start, end in sentence_spans(source)
            for match in _PASSAGE.finditer(source, start, end)
        ] or [(0, len(source))]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number in range(len(self._spans)):
            for stem in set(stems(self._passage(number))):
                self._holders[stem].append(number)

    def cited(self, claim: Claim, text: str) -> Claim:
        """With the passages that bear on its sentence of this text."""
        found = tuple(Passage(*span, self.source[slice(*span)]) for span in self.spans(text[claim.start : claim.end]))
        best = found[0] if found else Passage(0, 0, "")
        return replace(claim, evidence=(best.start, best.end), passage=best.text, passages=found)

    def spans(self, sentence: str) -> list[tuple[int, int]]:
        """A passage for each of its facts, the best first; none, if no passage bears on it."""
        left, found = set(stems(sentence)), list[int]()
        while ranked := self._ranked(left):
            shared = left.intersection(stems(self._passage(ranked[0])))
            is_fact = self.is_few and 2 * len(shared) >= len(set(stems(self._passage(ranked[0]))))
            if len(shared) < (1 if self.is_few and not found else 2) and not is_fact:
                break
            found.append(ranked[0])
            left -= shared
        return [self._spans[number] for number in found]

    def bearing_on(self, sentence: str, most_words: int) -> str:
        """The nearest passages, each with the one before it, in the source's order."""
        chosen: dict[int, str] = {}
        words = 0
        for number in (near for best in self._ranked(set(stems(sentence))) or [0] for near in (best, max(best - 1, 0))):
            if number not in chosen:
                chosen[number] = self._passage(number)
                if (words := words + count_words(chosen[number])) >= most_words:
                    break
        return normalize(" ".join(chosen[number] for number in sorted(chosen)))

    def strays(self, sentence: str) -> set[str]:
        """Its words that may claim something, and are nowhere in the source."""
        return new_words(sentence, self._given)

    def keeps_to_a_passage(self, sentence: str) -> bool:
        """Whether one passage has all its words. A name may come from elsewhere, to fill out a name or a pronoun."""
        if not self._side_by_side.issuperset(_bound_pairs(sentence)):
            return False  # "more spies", for "more women as spies"
        names = [set(stems(name)) for name in _NAME.findall(sentence) if f" {name}" in self.source]
        words = set(stems(sentence)).difference(_REPORTING, *names)
        holders = set(range(len(self._spans))).intersection(*(self._holders.get(stem, ()) for stem in words))
        return any(
            _PRONOUN.search(passage) or not any(name and name.isdisjoint(stems(passage)) for name in names)
            for passage in map(self._passage, holders)
        )

    def may_keep_to_a_passage(self, text: str) -> bool:
        """Whether it does, or would if its last word went on."""
        begun = re.split(r"\W", text)[-1]
        endings = (word.removeprefix(begun) for word in self._words if begun and word.startswith(begun))
        return any(self.keeps_to_a_passage(text + ending) for ending in chain([""], endings))

    @cached_property
    def _words(self) -> set[str]:
        return {form for word in re.findall(r"\w+", self.source) for form in (word, word.lower(), word.title())}

    @cached_property
    def _side_by_side(self) -> set[tuple[str, str]]:
        return set(pairwise(stem for word in letter_runs(self.source) for stem in stems(word) or [word]))

    def _passage(self, number: int) -> str:
        return self.source[slice(*self._spans[number])]

    def _ranked(self, wanted: set[str]) -> list[int]:
        """The passages that share any of these stems; the rarer, the sooner."""
        shared: dict[int, float] = defaultdict(float)
        for stem in sorted(wanted):
            for number in (holders := self._holders.get(stem, [])):
                shared[number] += math.log1p(len(self._spans) / len(holders))
        return sorted(shared, key=lambda number: (-shared[number], number))


def _bound_pairs(sentence: str) -> list[tuple[str, str]]:
    """The stems of its neighbouring words, where one bears directly on the other."""
    pairs = ((stems(first) or _AMOUNTS & {first}, stems(second)) for first, second in _TWO_WORDS.findall(sentence))
    return [
        (one, other)
        for ones, others in pairs
        for one in ones
        for other in others
        if _REPORTING.isdisjoint((one, other))
    ]
