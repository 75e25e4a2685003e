"""A sentence of a person's text, and the wordings that may take its place."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from keywright.rules.balance import unmatched_marks
from keywright.rules.capitals import with_only_names_raised
from keywright.rules.changes import Difference, Span, word_differences
from keywright.rules.checking import Rules
from keywright.rules.inflection import analyse, content_words
from keywright.rules.marked_text import MarkedText, Splice, spliced
from keywright.rules.matching import letter_runs
from keywright.rules.meaning import altered_fact, limits_a_fact
from keywright.rules.regions import DROPPABLE, LINES, YIELDING, Region, is_closed, unwrapped_lines
from keywright.rules.source import QUOTATION
from keywright.rules.tags import markdown_markup
from keywright.rules.text import count_words, normalize, original_spans, sentence_spans

_LONGEST_EMPHASIS = 8  # words; a longer one may be reworded within
_LINKING_WORDS = {"a", "an", "the", "at", "by", "for", "from", "in", "of", "on", "to", "with"}
_MARKUP = re.compile(r"[*_`#<>|~\[\]{}]")


class Sentence:
    """Or several, if a quotation or a bracket runs through them. A model is shown `plain`, which has no markup."""

    def __init__(self, text: str, start: int, end: int, regions: Iterable[Region], rules: Rules) -> None:
        self.start, self.end, self.written, self._rules = start, end, text[start:end], rules
        markup = markdown_markup(self.written)
        markup.regions += [Region(own.kind, own.start - start, own.end - start) for own in regions]
        self._marked = MarkedText(self.written, markup)
        self.plain = self._marked.text
        quoted = (Region("quotation", *match.span()) for match in QUOTATION.finditer(re.sub("[‘’]", "'", self.plain)))
        self.regions = [
            region
            for region in (*self._marked.regions(), *quoted)
            if not (region.kind == "quotation" and rules.request.allow_new)
            if not (region.kind == "emphasis" and count_words(self._words(region[1:])) > _LONGEST_EMPHASIS)
        ]
        self.line = next((region.kind for region in self.regions if region.kind in LINES), None)
        self.avoided = original_spans(self.plain, rules.avoided_spans(normalize(self.plain)))

    @property
    def is_prose(self) -> bool:
        """With words of its own that are free to change."""
        is_free = (not any(own.meets(*word.span()) for own in self.regions) for word in re.finditer(r"\w+", self.plain))
        return not self.line and any(is_free)

    @property
    def may_be_dropped(self) -> bool:
        """Not with a link or a span to keep in it, nor if it leads into a list, or opens what it does not close."""
        is_whole = not unmatched_marks(self.plain) and "*" not in self.plain and not self.plain.endswith(":")
        return is_whole and is_closed(self.plain) and all(region.kind in DROPPABLE for region in self.regions)

    def locked_words(self) -> Iterator[tuple[str, Region]]:
        """The avoided words that stand where nothing may change."""
        for span in self.avoided:
            locks = (region for region in self.regions if region.meets(*span) and region.kind not in YIELDING)
            if lock := next(locks, None):
                yield self._words(span), lock

    def ended_alike(self, wording: str) -> str:
        """A model closes every sentence, but a person's may end in a colon, or in nothing."""
        if is_closed(self.plain) and not self._rules.request.headline:
            return wording
        return wording.rstrip(".!,:") + self.plain[-1:] * self.plain.endswith((",", ":"))

    def objection(self, wording: str, keeps_facts: bool = True) -> str | None:
        """Why it may not take this sentence's place, in words that follow "the wordings that were tried"."""
        plain, rules = self.plain, self._rules
        given = [*rules.spellings, rules.opening.text]
        differences = list(word_differences(plain, wording))
        for difference in differences:
            for region in self.regions:
                is_met = region.kind in LINES or region.meets(*difference.old)
                if is_met and not (region.kind in YIELDING and self._is_slight(wording, difference)):
                    return f'change the {region.kind} "{self._words(region[1:])}"'
        if unmatched_marks(wording) != unmatched_marks(plain):
            return "leave a quotation mark or a bracket open"
        marks, new_marks = (Counter(_MARKUP.findall(text)) for text in (plain, wording))
        if marks - new_marks or set(new_marks - marks) - set("".join(given)):
            return "add or lose markup"
        if (
            is_closed(plain)
            and not rules.request.headline
            and (not is_closed(wording) or ("?" in plain) > ("?" in wording))
        ):
            return "end in another way"
        if not keeps_facts:
            return None
        as_read = str.lower if self.line == "heading" else str  # whose capitals make no names
        before, after = (with_only_names_raised(as_read(text), rules.language) for text in (plain, wording))
        if fact := altered_fact(before, after, given):
            return f'alter the {fact.kind} "{fact.words.strip(chr(34))}"'
        put = {(self._words(old).lower(), wording[slice(*new)].lower()) for old, new in differences}
        if swapped := sorted(
            old for old, new in put if old != new and (new, old) in put and content_words(old) and new
        ):
            return f'put another word of the sentence in the place of "{swapped[0]}"'
        old, new = set(letter_runs(plain)), set(letter_runs(wording))
        return "retell the sentence" if 2 * len(old & new) < min(len(old), len(new)) - 1 else None

    def rewritten(self, wording: str) -> str:
        """With this sentence's own markup, line breaks and kinds of quotation mark."""
        return self._marked.reworded(wording, word_differences(self.plain, wording))

    def with_only_replacements(self, wording: str) -> str:
        """The sentence with what a wording puts for its avoided words, and none of the wording's other changes."""
        differences = word_differences(self.plain, wording)
        slight = (own for own in differences if own.new[0] < own.new[1] and self._is_slight(wording, own))
        return spliced(self.plain, (Splice(*old, wording[slice(*new)]) for old, new in slight if self.avoided))

    def with_small_words(self, wording: str) -> str:
        """The wording, with a word or two put back that it merely left out: "about", "for", or a noun like "staff"."""
        had, has = (Counter(letter_runs(text)) for text in (self.plain, wording))
        splices = []
        for old, (start, end) in word_differences(self.plain, wording):
            words = self._words(old).lower()
            is_lost = start == end and count_words(words) < 3 and all(has[own] < had[own] for own in words.split())
            is_noun = set(analyse(words)[1]) - {"VERB"} == {"NOUN"} and not self._rules.keyword_finder.find(
                self._words(old)
            )
            if is_lost and (words in _LINKING_WORDS or is_noun or limits_a_fact(words)):
                if 0 < start < len(wording) - 1:
                    splices.append(Splice(start, end, f" {self._words(old)}"))
                elif not start and self.plain.startswith(wording[0], old[1] + 1):  # before a name
                    splices.append(Splice(0, 0, f"{self._words(old)} "))
        return spliced(wording, splices)

    def _is_slight(self, wording: str, difference: Difference) -> bool:
        """A change of case or article, or an avoided word taken out or replaced."""
        old, new = self._words(difference.old).lower(), wording[slice(*difference.new)].lower()
        if old == new or {old, new} == {"a", "an"}:
            return True
        avoided = [span for span in self.avoided if span[0] < difference.old[1] and difference.old[0] < span[1]]
        size = sum(count_words(self._words(span)) for span in avoided)
        return bool(avoided) and max(count_words(old), count_words(new)) <= size + 1

    def _words(self, span: Sequence[int]) -> str:
        return self.plain[span[0] : span[1]]


def sentences_of(text: str, regions: Iterable[Region], rules: Rules) -> list[Sentence]:
    spans = list(_whole_spans(unwrapped_lines(text)))
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    met: list[list[Region]] = [[] for _ in spans]
    for region in regions:
        for number in range(bisect_right(ends, region.start), bisect_left(starts, region.end)):
            met[number].append(region)
    return [Sentence(text, *span, own, rules) for span, own in zip(spans, met, strict=True)]


def _whole_spans(text: str) -> Iterator[Span]:
    """Sentences, joined until what one of them opens is closed, if its paragraph closes it."""
    waiting: list[Span] = []
    for start, end in sentence_spans(text):
        if waiting and text.count("\n", waiting[-1][1], start) > 1:
            yield from waiting
            waiting = []
        waiting.append((start, end))
        if not unmatched_marks(text[waiting[0][0] : end]).strip(")]}”»’"):
            yield waiting[0][0], end
            waiting = []
    yield from waiting
