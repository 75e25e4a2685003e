"""Which passages of a source bear on a sentence, and how far its words stray from them. No model is asked."""

import math
import re
from collections import defaultdict
from dataclasses import replace

from keywright.keywords.qualities import new_words, stems
from keywright.rules.result import Claim, Passage
from keywright.rules.text import count_words, normalize, sentence_spans

_MOST_WORDS_OF_FEW_FACTS = 80
_LONGEST_PASSAGE = 80  # words
_PASSAGE = re.compile(rf"(?:[^\s;]+[^\S\n]*){{1,{_LONGEST_PASSAGE}}}")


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

    def _passage(self, number: int) -> str:
        return self.source[slice(*self._spans[number])]

    def _ranked(self, wanted: set[str]) -> list[int]:
        """The passages that share any of these stems; the rarer, the sooner."""
        shared: dict[int, float] = defaultdict(float)
        for stem in sorted(wanted):
            for number in (holders := self._holders.get(stem, [])):
                shared[number] += math.log1p(len(self._spans) / len(holders))
        return sorted(shared, key=lambda number: (-shared[number], number))
