"""The rules of one request, and judging a finished text by them."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from keywright.rules.inflection import inflect
from keywright.rules.matching import PhraseFinder, count_occurrences
from keywright.rules.obscenities import OBSCENITIES
from keywright.rules.request import Keyword, Request
from keywright.rules.result import Fault, Placement, Verdict
from keywright.rules.text import (
    count_words,
    ends_headline,
    ends_sentence,
    has_broken_character,
    lower_case,
    normalize,
    opens_with,
    original_spans,
    word_index,
    word_indexes,
)


@dataclass(frozen=True)
class Opening:
    """The words that a text must begin with, which may be none."""

    text: str  # normalized
    words: int
    firsts: dict[int, tuple[int, int]]  # of the keywords that it holds: character offset, word
    owed: int  # the mask of the others


class Rules:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.keywords = request.keywords
        self.forms = [self._forms(keyword) for keyword in request.keywords]
        self._sought = [list(map(lower_case, forms)) for forms in self.forms] if request.any_case else self.forms
        self.keyword_finder = PhraseFinder(self._sought)
        self.use_limits = {
            number: limit
            for number, keyword in enumerate(self.keywords)
            if (limit := keyword.max_uses or request.max_uses)
        }
        self.opening = self._opening()
        self.avoided = [self._inflected(lower_case(normalize(word))) for word in request.avoid]
        if not request.allow_obscene:
            self.avoided += [[word] for word in self._obscenities()]
        self.avoided_finder = PhraseFinder(self.avoided)

    def check(self, text: str, lengths: tuple[int, int] | None = None) -> Verdict:
        plain = normalize(text)
        total = count_words(plain)
        found = self.keyword_finder.find(plain)
        spans = original_spans(text, (match.span() for match in found.values()))
        words = word_indexes(plain, (match.start() for match in found.values()))
        placements = [Placement(keyword.text) for keyword in self.keywords]
        for (number, match), (start, end) in zip(found.items(), spans, strict=True):
            word, typed = words[match.start()], self.keywords[number].text
            placements[number] = Placement(typed, text[start:end], start, end, word, 1000 * word // total / 10)
        faults = (
            *self._keyword_faults(placements, total),
            *self._use_faults(plain),
            *self._text_faults(plain, total, lengths or self.request.words),
            *self._shape_faults(text.strip(), plain),
        )
        return Verdict(text, total, tuple(placements), faults)

    def uses(self, keyword: int, plain: str) -> int:
        return count_occurrences(plain, self._sought[keyword])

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

    def _use_faults(self, plain: str) -> Iterator[Fault]:
        for keyword, limit in self.use_limits.items():
            if (uses := self.uses(keyword, plain)) > limit:
                yield Fault("uses", f'"{self.keywords[keyword].text}" is used {times(uses)}, wanted at most {limit}')

    def _text_faults(self, plain: str, total: int, lengths: tuple[int, int] | None) -> Iterator[Fault]:
        if lengths:
            shortest, longest = lengths
            if not shortest <= total <= longest:
                yield Fault("length", f"the text has {total} words, wanted {shortest}-{longest}")
        for match in self.avoided_finder.find(plain).values():
            yield Fault("avoid", f'the avoided "{match.group()}" appears')
        if not opens_with(plain, self.opening.text):
            yield Fault("begin", "the text does not begin with the opening")
        if not self.request.headline and not ends_sentence(plain):
            yield Fault("ending", "the text does not end with sentence punctuation")
        if has_broken_character(plain):
            yield Fault("ending", "the text holds a broken character")

    def _shape_faults(self, text: str, plain: str) -> Iterator[Fault]:
        limit = self.request.max_chars
        if limit and (characters := len(unicodedata.normalize("NFC", text))) > limit:
            yield Fault("characters", f"the text has {characters} characters, wanted at most {limit}")
        if self.request.headline:
            if not ends_headline(plain):
                yield Fault("headline", "the headline does not end in a word or a closing quote")
            if len(text.splitlines()) > 1:
                yield Fault("headline", "the headline is more than one line")

    def _opening(self) -> Opening:
        text = normalize(self.request.begin or "")
        found = self.keyword_finder.find(text)
        firsts = {keyword: (match.start(), word_index(text, match.start())) for keyword, match in found.items()}
        owed = sum(1 << keyword for keyword in range(len(self.keywords)) if keyword not in found)
        return Opening(text, count_words(text), firsts, owed)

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
        passages = (self.request.prompt, self.request.document, self.request.begin)
        own_words = normalize(" ".join([*forms, *filter(None, passages)]))
        held = PhraseFinder([[word] for word in OBSCENITIES]).find(own_words)
        return [word for number, word in enumerate(OBSCENITIES) if number not in held]


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def in_position(word: int, total: int, position: tuple[float, float]) -> bool:
    return position[0] * total <= 100 * word < position[1] * total
