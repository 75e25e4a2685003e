"""Which passages of a source bear on a sentence, and how far its words stray from them. No model is asked."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from keywright.keywords.qualities import telling_words
from keywright.rules.inflection import analyse
from keywright.rules.request import Request
from keywright.rules.text import count_words, normalize, sentence_spans, split_sentences

_MOST_WORDS_OF_FEW_FACTS = 80
_LONGEST_PASSAGE = 80  # words
_PASSAGES_JOINED = 2  # a sentence that needs more of them has probably crossed their facts
_STEM_LETTERS = 5
_NAMED_FACTS = re.compile(r"\b(?:(?:these|following|given) facts\b|facts(?=:))(?:[.:](.*))?", re.IGNORECASE | re.DOTALL)
_LISTING_COMMA = re.compile(r", (?!\d{4})")
_LIMIT = re.compile(r"\b(?:no|not|never|none|without|except|only|cannot)\b|n['’]t", re.IGNORECASE)
_PASSAGE = re.compile(rf"(?:[^\s;]+[^\S\n]*){{1,{_LONGEST_PASSAGE}}}")


class Evidence:
    def __init__(self, source: str, also_given: str = "") -> None:
        self.source = source
        self.is_few = count_words(source) <= _MOST_WORDS_OF_FEW_FACTS
        self._given = set(stems(f"{also_given} {source if self.is_few else ''}"))
        self._spans = [
            (match.start(), match.start() + len(match.group().rstrip()))
            for start, end in sentence_spans(source)
            for match in _PASSAGE.finditer(source, start, end)
        ] or [(0, len(source))]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number in range(len(self._spans)):
            for stem in set(stems(self._passage(number))):
                self._holders[stem].append(number)

    def best_span(self, sentence: str) -> tuple[int, int]:
        return self._spans[self._ranked(set(stems(sentence)))[0]]

    def bearing_on(self, sentence: str, most_words: int) -> str:
        """The nearest passages, each with the one before it, in the source's order."""
        chosen: dict[int, str] = {}
        words = 0
        for number in (near for best in self._ranked(set(stems(sentence))) for near in (best, max(best - 1, 0))):
            if number not in chosen:
                chosen[number] = self._passage(number)
                if (words := words + count_words(chosen[number])) >= most_words:
                    break
        return normalize(" ".join(chosen[number] for number in sorted(chosen)))

    def strays(self, sentence: str) -> set[str]:
        """Its stems that are not in a few facts, or in the nearest passages of a longer source."""
        left = set(stems(sentence)) - self._given
        for _ in range(_PASSAGES_JOINED):
            left -= set(stems(self._passage(self._ranked(left)[0])))
        return left

    def _passage(self, number: int) -> str:
        return self.source[slice(*self._spans[number])]

    def _ranked(self, wanted: set[str]) -> list[int]:
        """The passages that share the rarer of these stems; failing those, the first."""
        shared: dict[int, float] = defaultdict(float)
        for stem in sorted(wanted):
            for number in (holders := self._holders.get(stem, [])):
                shared[number] += math.log1p(len(self._spans) / len(holders))
        return sorted(shared, key=lambda number: (-shared[number], number)) or [0]


def stated_facts(request: Request) -> str | None:
    """Its `facts`, or what its prompt says after naming them, as in "using only these facts"."""
    named = _NAMED_FACTS.search(request.prompt or "")
    return request.facts or (named and (named[1] or ""))


def unsaid(request: Request, text: str) -> tuple[str, ...]:
    """Those of a few facts that a text has yet to tell."""
    facts, said = stated_facts(request) or "", set(stems(text))
    each = _one_by_one(facts) if count_words(facts) <= _MOST_WORDS_OF_FEW_FACTS else ()
    return tuple(fact for fact in each if 2 * len((own := set(stems(fact))) & said) < len(own))


def _one_by_one(facts: str) -> Iterator[str]:
    """A limit stays whole: "not for children, pets or the garden" must never yield "pets"."""
    for sentence in (sentence for part in re.split("[;\n]", facts) for sentence in split_sentences(part)):
        yield from (
            fact.rstrip(".") for fact in ([sentence] if _LIMIT.search(sentence) else _LISTING_COMMA.split(sentence))
        )


def stems(text: str) -> list[str]:
    return [analyse(word)[0][:_STEM_LETTERS] for word in telling_words(text)]
