"""The rules of one request, and judging a finished text by them."""

from collections.abc import Iterator
from itertools import pairwise

from keywright.rules.inflection import inflect
from keywright.rules.matching import PhraseFinder
from keywright.rules.obscenities import OBSCENITIES
from keywright.rules.request import Keyword, Request
from keywright.rules.result import Fault, Placement, Verdict
from keywright.rules.text import (
    count_words,
    ends_sentence,
    has_broken_character,
    lower_case,
    normalize,
    original_span,
    word_index,
)


class Rules:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.keywords = request.keywords
        self.forms = [self._forms(keyword) for keyword in request.keywords]
        self.keyword_finder = PhraseFinder(
            [list(map(lower_case, forms)) for forms in self.forms] if request.any_case else self.forms
        )
        self.avoided = [self._inflected(lower_case(normalize(word))) for word in request.avoid]
        if not request.allow_obscene:
            self.avoided += [[word] for word in self._obscenities()]
        self.avoided_finder = PhraseFinder(self.avoided)

    def check(self, text: str) -> Verdict:
        plain = normalize(text)
        total = count_words(plain)
        found = self.keyword_finder.find(plain)
        placements = []
        for number, keyword in enumerate(self.keywords):
            if match := found.get(number):
                start, end = original_span(text, *match.span())
                word = word_index(plain, match.start())
                placements.append(Placement(keyword.text, text[start:end], start, end, word, 1000 * word // total / 10))
            else:
                placements.append(Placement(keyword.text))
        faults = (*self._keyword_faults(placements, total), *self._text_faults(plain, total))
        return Verdict(text, total, tuple(placements), faults)

    def _keyword_faults(self, placements: list[Placement], total: int) -> Iterator[Fault]:
        for keyword, placement in zip(self.keywords, placements, strict=True):
            if placement.word is None:
                yield Fault("keyword", f'"{keyword.text}" is missing')
            elif keyword.position and not in_position(placement.word, total, keyword.position):
                low, high = keyword.position
                yield Fault(
                    "position",
                    f'"{keyword.text}" first stands at {placement.percent:g}% '
                    f"(word {placement.word + 1} of {total}), wanted {low:g}-{high:g}%",
                )
        if self.request.ordered:
            present = [(placement.start, placement.text) for placement in placements if placement.start is not None]
            for (start, earlier), (next_start, later) in pairwise(present):
                if next_start < start:
                    yield Fault("order", f'"{later}" comes before "{earlier}"')

    def _text_faults(self, plain: str, total: int) -> Iterator[Fault]:
        if self.request.words:
            shortest, longest = self.request.words
            if not shortest <= total <= longest:
                yield Fault("length", f"the text has {total} words, wanted {shortest}-{longest}")
        for match in self.avoided_finder.find(plain).values():
            yield Fault("avoid", f'the avoided "{match.group()}" appears')
        if not ends_sentence(plain):
            yield Fault("ending", "the text does not end with sentence punctuation")
        if has_broken_character(plain):
            yield Fault("ending", "the text holds a broken character")

    def _forms(self, keyword: Keyword) -> list[str]:
        listed = [normalize(form) for form in (keyword.text, *keyword.forms)]
        stems = [lower_case(form) if self.request.any_case else form for form in listed]
        inflections = [form for stem in stems for form in self._inflected(stem)[1:]]
        return list(dict.fromkeys([*listed, *inflections]))

    def _inflected(self, phrase: str) -> list[str]:
        return inflect(phrase) if self.request.inflect else [phrase]

    def _obscenities(self) -> list[str]:
        """Those that the user's own words do not hold."""
        forms = (form for forms in self.forms for form in forms)
        own_words = normalize(" ".join([*forms, self.request.prompt or "", self.request.document or ""]))
        held = PhraseFinder([[word] for word in OBSCENITIES]).find(own_words)
        return [word for number, word in enumerate(OBSCENITIES) if number not in held]


def in_position(word: int, total: int, position: tuple[float, float]) -> bool:
    return position[0] * total <= 100 * word < position[1] * total
