"""The rules of one request, and judging a finished text by them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from keywright.errors import InputError
from keywright.rules.bans import banned_forms
from keywright.rules.inflection import inflect
from keywright.rules.items import as_list, item_request
from keywright.rules.known import KnownRule
from keywright.rules.languages import ENGLISH, grammar_of
from keywright.rules.levels import LevelRule
from keywright.rules.matching import MOST_COUNTED, BanFinder, PhraseFinder, spellings
from keywright.rules.messages import is_message
from keywright.rules.obscenities import OBSCENITIES, is_innocent
from keywright.rules.regions import unwrapped_lines
from keywright.rules.request import MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_WORDS, Keyword, Request
from keywright.rules.result import Fault, Placement, Verdict
from keywright.rules.source import SourceRule, in_quotation
from keywright.rules.tense import TenseRule
from keywright.rules.text import (
    closes_with,
    compose,
    count_words,
    ends_headline,
    ends_sentence,
    has_broken_character,
    lower_case,
    normalize,
    opens_with,
    original_spans,
    unwrapped,
    word_index,
    word_indexes,
)
from keywright.rules.wording import WordingRule

MAX_PHRASE_CHARACTERS = 150_000  # of all forms and inflections of the keywords, and again of the avoided words
_MOST_FLAWS = 50  # reported for one rule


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
        self.language = request.language_code
        self.forms = _within_limit(map(self._forms, request.keywords), "keywords")
        self.spellings = list(dict.fromkeys(text for forms in self.forms for form in forms for text in spellings(form)))
        sought = [list(map(lower_case, forms)) for forms in self.forms] if request.any_case else self.forms
        self.keyword_finder = PhraseFinder(sought, split_verbs=request.inflect)
        self.use_limits = {
            number: limit
            for number, keyword in enumerate(self.keywords)
            if (limit := keyword.max_uses or request.max_uses)
        }
        self.least_uses = {
            number: least
            for number, keyword in enumerate(self.keywords)
            if (least := keyword.min_uses or request.min_uses or 1) > 1
        }
        self.counted = sum(1 << number for number in {*self.use_limits, *self.least_uses})
        self.opening = self._opening()
        avoided = ([form for typed in banned_forms(word) for form in self._inflected(typed)] for word in request.avoid)
        self.avoided = _within_limit(avoided, "avoided words")
        if not request.allow_obscene:
            self.avoided += [[word] for word in self._obscenities()]
        self.avoided_finder = copy(_ban_finder(tuple(map(tuple, self.avoided)), request.inflect))
        self.level = request.level and LevelRule(request.level, self.spellings, request.headline, self.language)
        self.known = KnownRule(request, self.spellings) if request.known else None
        typed = (normalize(form) for keyword in self.keywords for form in (keyword.text, *keyword.forms))
        self.tense = request.tense and TenseRule(request.tense, self.language, typed)
        # A short word may have to open a sentence, or be parted from a split verb or from a subject.
        splits = self.keyword_finder.splits or self.avoided_finder.splits
        self.fillers_need_marks = bool(self.level or self.tense) or splits

    @cached_property
    def source(self) -> SourceRule | None:
        request = self.request
        if request.source is None or request.allow_new:
            return None
        passages = [request.source, request.prompt or "", self.opening.text, request.end or "", *self.spellings]
        return SourceRule(list(map(_normalize_lines, passages)), request.headline, self.language)

    @cached_property
    def wording(self) -> dict[str, WordingRule]:
        rules: list[WordingRule | None] = [self.source, self.level, self.known, self.tense]
        return {name: rule for name, rule in zip(("source", "level", "known", "tense"), rules, strict=True) if rule}

    def check(self, text: str, lengths: tuple[int, int] | None = None, is_own: bool = False) -> Verdict:
        """A person's own text, as that of a fit is, may end in any way, and its lines may be wrapped."""
        is_own = is_own or self.request.task == "fit"
        plain = normalize(text[: MAX_DOCUMENT_CHARACTERS + 1])
        total = count_words(plain)
        if len(text) > MAX_DOCUMENT_CHARACTERS or total > MAX_DOCUMENT_WORDS:
            raise InputError(
                f"the text to check is over the limit of {MAX_DOCUMENT_WORDS:,} words "
                f"or {MAX_DOCUMENT_CHARACTERS:,} characters; check it in parts"
            )
        found = self.keyword_finder.find(plain)
        spans = original_spans(text, (match.span() for match in found.values()))
        words = word_indexes(plain, (match.start() for match in found.values()))
        placements = [Placement(keyword.text) for keyword in self.keywords]
        for (number, match), (start, end) in zip(found.items(), spans, strict=True):
            word, typed = words[match.start()], self.keywords[number].text
            placements[number] = Placement(typed, text[start:end], start, end, word, 1000 * word // total / 10)
        faults = (
            *self._keyword_faults(placements, total),
            *_traced(text, self._use_faults(plain)),
            *self._text_faults(plain, total, lengths or self.request.words),
            *self._ending_faults(text, plain, is_own),
            *_traced(text, self._avoid_faults(plain)),
            *self._shape_faults(text.strip(), plain),
            *_traced(text, self._wording_faults(text, is_own)),
        )
        verdict = Verdict(text, total, tuple(placements), faults, language=self.language)
        if not self.request.item_count:
            return verdict
        return as_list(self.request, verdict, lambda number, item: self._of_items[number].check(item, lengths, True))

    @cached_property
    def _of_items(self) -> list["Rules"]:
        requests = [item_request(self.request, number) for number in range(self.request.item_count)]
        distinct = {request: Rules(request) for request in set(requests)}
        return [distinct[request] for request in requests]

    def uses(self, plain: str) -> Counter[int]:
        """Of the keywords that have a least or greatest number of uses."""
        return self.keyword_finder.count(plain, self.counted)

    def avoided_spans(self, plain: str) -> list[tuple[int, int]]:
        return sorted({(start, end) for start, end, mask in self._avoided(plain) if mask})

    def in_quotation(self, plain: str) -> bool:
        """Whether only the source's own words may come next."""
        return self.source is not None and in_quotation(plain)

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
                    placement.start,
                    placement.end,
                )
        if self.request.ordered:
            present = [(placement.start, placement) for placement in placements if placement.start is not None]
            for (start, earlier), (next_start, later) in pairwise(present):
                if next_start < start:
                    yield Fault("order", f'"{later.text}" comes before "{earlier.text}"', later.start, later.end)

    def _use_faults(self, plain: str) -> Iterator[Fault]:
        for keyword, uses in sorted(self.uses(plain).items()):
            used = f'"{self.keywords[keyword].text}" is used {times(uses)}'
            if uses > (most := self.use_limits.get(keyword, uses)):
                yield Fault("uses", f"{used}, wanted at most {most}", *self._use(plain, keyword, most + 1))
            if uses < self.least_uses.get(keyword, uses):
                yield Fault("uses", f"{used}, wanted at least {self.least_uses[keyword]}")

    def _use(self, plain: str, keyword: int, nth: int) -> tuple[int, int]:
        """Forms that overlap are one use."""
        span = 0, 0
        for start, end, mask in self.keyword_finder.occurrences(plain):
            if mask >> keyword & 1 and start >= span[1]:
                span, nth = (start, end), nth - 1
                if not nth:
                    break
        return span

    def _avoided(self, plain: str) -> Iterator[tuple[int, int, int]]:
        asked = (1 << len(self.request.avoid)) - 1
        for start, end, mask in self.avoided_finder.occurrences(plain):
            yield start, end, mask & asked if mask > asked and is_innocent(plain, start) else mask

    def _avoid_faults(self, plain: str) -> Iterator[Fault]:
        firsts = self.avoided_finder.firsts(plain, self._avoided(plain))
        for word, match in {match.group(): match for match in firsts.values()}.items():
            yield Fault("avoid", f'the avoided "{word}" appears', *match.span())

    def _wording_faults(self, text: str, is_own: bool) -> Iterator[Fault]:
        lines = _normalize_lines((unwrapped_lines if is_own else unwrapped)(text)) if self.wording else ""
        for name, rule in self.wording.items():
            if isinstance(rule, KnownRule):  # a teacher wants them all, in one list
                if unknown := rule.unknown(lines):
                    listed, first = ", ".join(f'"{word}"' for word in unknown), next(rule.flaws(lines))
                    yield Fault(name, f"these words are not known: {listed}", first.start, first.end)
                continue
            messages = set()
            for flaw in rule.flaws(lines):
                if (message := rule.describe(lines, flaw)) not in messages:
                    messages.add(message)
                    yield Fault(name, message, flaw.start, flaw.end)
                if len(messages) == _MOST_FLAWS:
                    break

    def _text_faults(self, plain: str, total: int, lengths: tuple[int, int] | None) -> Iterator[Fault]:
        if lengths:
            shortest, longest = lengths
            if not shortest <= total <= longest:
                yield Fault("length", f"the text has {total} words, wanted {shortest}-{longest}")
        if not opens_with(plain, self.opening.text):
            yield Fault("begin", "the text does not begin with the opening")
        if not closes_with(plain, closing := normalize(self.request.end or "")):
            yield Fault("end", f'the text does not end with "{closing}"')

    def _ending_faults(self, text: str, plain: str, is_own: bool) -> Iterator[Fault]:
        request = self.request
        is_signed = (request.form or request.task == "text") and is_message(text, bool(request.end))
        if request.form == "message" and not is_signed:
            yield Fault("message", "the message does not have a greeting and a sign-off, each on a line of its own")
        if not (is_own or request.headline or request.end or is_signed or ends_sentence(plain)):
            yield Fault("ending", "the text does not end with sentence punctuation")
        if has_broken_character(plain):
            yield Fault("ending", "the text holds a broken character")

    def _shape_faults(self, text: str, plain: str) -> Iterator[Fault]:
        fewest, most = self.request.min_chars, self.request.max_chars
        characters = len(compose(text)) if fewest or most else 0
        if most and characters > most:
            yield Fault("characters", f"the text has {characters} characters, wanted at most {most}")
        if fewest and characters < fewest:
            yield Fault("characters", f"the text has {characters} characters, wanted at least {fewest}")
        if self.request.headline:
            if not ends_headline(plain):
                yield Fault("headline", "the headline does not end in a word, a ? or a !")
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
        return inflect(phrase, self.language) if self.request.inflect else [phrase]

    def _obscenities(self) -> list[str]:
        """Those that the user's own words do not hold."""
        request = self.request
        forms = (form for forms in self.forms for form in forms)
        passages = (request.prompt, request.source, request.begin, request.end, request.text)
        listed, finder = _obscenities_of(self.language)
        held = finder.find(normalize(" ".join([*forms, *filter(None, passages)])))
        return [word for number, word in enumerate(listed) if number not in held]


@cache
def _obscenities_of(language: str) -> tuple[Sequence[str], PhraseFinder]:
    """The English ones hold only for English: a French train is "en retard"."""
    listed = OBSCENITIES if language == ENGLISH else grammar_of(language).obscenities
    return listed, PhraseFinder([[word] for word in listed])


@lru_cache(maxsize=4)
def _ban_finder(avoided: tuple[tuple[str, ...], ...], split_verbs: bool) -> BanFinder:
    """A batch's rows mostly avoid the same words. Each takes a copy, which counts its own steps."""
    return BanFinder(avoided, split_verbs)


def _within_limit(phrases: Iterable[list[str]], name: str) -> list[list[str]]:
    listed, characters = [], 0
    for forms in phrases:
        listed.append(forms)
        if (characters := characters + sum(map(len, forms))) > MAX_PHRASE_CHARACTERS:
            raise InputError(
                f"the {name}, with their forms and inflections, are over the limit of "
                f"{MAX_PHRASE_CHARACTERS:,} characters in all; give fewer or shorter ones"
            )
    return listed


def _traced(text: str, found: Iterable[Fault]) -> Iterator[Fault]:
    """With offsets in the text as it was typed, from those in its normalized form."""
    faults = list(found)
    spans = original_spans(text, [(fault.start or 0, fault.end or 0) for fault in faults])
    for fault, (start, end) in zip(faults, spans, strict=True):
        yield fault if fault.end is None else replace(fault, start=start, end=end)


def _normalize_lines(text: str) -> str:
    return "\n".join(filter(None, map(normalize, text.splitlines())))


def times(count: int) -> str:
    return {1: "once", 2: "twice", MOST_COUNTED: f"over {count - 1:,} times"}.get(count, f"{count} times")


def in_position(word: int, total: int, position: tuple[float, float]) -> bool:
    return position[0] * total <= 100 * word < position[1] * total
