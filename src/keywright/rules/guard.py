"""Following a text byte by byte, and stopping any step after which the rules could not all be met."""

import codecs
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

from keywright.rules.characters import LONG_WORD, SMALLEST_WORD, CharacterNeeds, Repeats
from keywright.rules.checking import in_position
from keywright.rules.languages import ENGLISH
from keywright.rules.layout import NO_LIMITS, Layout, Uses
from keywright.rules.matching import is_loose
from keywright.rules.text import (
    INVISIBLE,
    count_words,
    ends_headline,
    ends_sentence,
    fold_characters,
    normalize,
    opens_with,
    word_index,
)

Firsts = tuple[tuple[int, int] | None, ...]  # each keyword's first occurrence: character offset, word

_NOT_TEXT = re.compile(rf"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffdﬀ-ﬄ{INVISIBLE}]")
_NOT_ONE_LINE = re.compile(_NOT_TEXT.pattern + r"|[\n\u2028\u2029]")
_SPACES = re.compile(r"\s+")
_WORD_SIZES = (5.5, 5, 4.5)  # characters that may be set aside for each word still to come
_WORD_SIZE_SLACK = 0.5


@dataclass(frozen=True, slots=True)
class Progress:
    """A text so far. Its last chunk is open: later bytes can still make "cat" into "catalog"."""

    text: str  # normalized, except that it may end in a space
    words: int
    firsts: Firsts  # if the open chunk ended here
    settled: Firsts  # whatever the open chunk becomes
    owed: int
    shortest: int  # the least and greatest total lengths still possible
    longest: int  # under `max_chars`, no more than words of a usual size would reach
    headline: bool = False
    characters: int = 0  # under `max_chars`: no fewer than the text has, whether or not its spacing is tidied
    partial_character: bytes = b""
    must_grow: bool = False  # the last word breaks a rule unless it gets longer
    repeats: Repeats = ()  # that `min_uses` still asks for
    uses: Counter[int] = field(default_factory=Counter, compare=False)  # of the keywords whose uses are counted
    uses_may_change: bool = False  # one of them is among the last words

    @property
    def wanted(self) -> int:
        """The keywords that must still be written, for the first time or again."""
        return self.owed | sum(1 << keyword for keyword, _ in self.repeats)

    @property
    def safe(self) -> bool:
        """Whether a completion is certain to exist, whatever tokens the vocabulary lacks."""
        return not (self.partial_character or self.must_grow)

    @property
    def aim(self) -> float:
        """The middle of its possible lengths."""
        return (self.shortest + self.longest) / 2

    @property
    def percent(self) -> float:
        return 100 * self.words / self.aim

    @property
    def complete(self) -> bool:
        return (
            self.safe and not self.owed and self.words == self.shortest and (self.headline or ends_sentence(self.text))
        )


class Guard:
    def __init__(self, layout: Layout, lengths: tuple[int, int]) -> None:
        self._layout = layout
        self._rules = layout.rules
        self._lengths = lengths
        finders = (self._rules.keyword_finder, self._rules.avoided_finder)
        self._reach = max(finder.longest + finder.splits for finder in finders)  # in chunks
        self._wording = list(self._rules.wording.values())
        self._outlook = lru_cache(maxsize=4096)(self._find_outlook)
        self._totals = lru_cache(maxsize=1024)(self._find_totals)
        self._headline = self._rules.request.headline
        self._not_text = _NOT_ONE_LINE if self._headline else _NOT_TEXT
        self._opening = self._rules.opening
        self._typed_loosely = {  # by the user, within the opening or another keyword
            keyword
            for text in (self._opening.text, *(choice.text for choice in layout.choices))
            for keyword, match in self._rules.keyword_finder.find(text).items()
            if self._is_loose(match, keyword)
        }

        nothing = (None,) * len(self._rules.keywords)
        self._start, _ = self._append(Progress("", 0, nothing, nothing, 0, 0, 0), self._opening.text)
        self._max_chars = self._rules.request.max_chars or 0
        if self._max_chars and self._start:
            self._needs = CharacterNeeds(layout)
            self._word_size = self._affordable_word_size(self._start)
            self._start = self._within_characters(self._start, len(self._opening.text))

    def start(self) -> Progress | None:
        """The progress after the opening."""
        return self._start

    def after(self, text: str) -> Progress | None:
        """The progress after a text that has the request's opening, if the rules can still be met."""
        start, plain = self._start, normalize(text)
        if start is None or not plain.startswith(start.text):
            return None
        return self.advance(start, plain[len(start.text) :].encode()) if plain != start.text else start

    def advance(self, before: Progress, piece: bytes) -> Progress | None:
        """The progress after these bytes, or None if they leave no way to meet the rules."""
        data = before.partial_character + piece
        try:
            added, used = codecs.utf_8_decode(data, "strict", False)
        except UnicodeDecodeError:
            return None
        if self._not_text.search(added) or not unicodedata.is_normalized("NFC", before.text[-8:] + added):
            return None
        written, added = added, _SPACES.sub(" ", fold_characters(added))
        if not before.text or before.text.endswith(" "):
            added = added.lstrip()
        if before.words == self._opening.words and not opens_with(before.text + added, self._opening.text):
            return None

        after, has_match = self._append(before, added)
        if after is None and has_match and not added.endswith(" "):
            # "Cum" may yet become "Cumbria", and "5," may become "5,000".
            grown, _ = self._append(before, added + ("0" if added.endswith((",", ".")) else "q"))
            if grown and grown.words == before.words + _words_added(before.text, added):
                after = replace(grown, text=grown.text[:-1], must_grow=True)
        if self._wording and after:
            after = self._with_wording(after, before.text.rfind(" ") + 1)
        if self._max_chars and after:
            written = written if before.text else written.lstrip()
            # Tidying makes two line breaks of one.
            after = self._within_characters(after, before.characters + len(written) + written.count("\n"))
        return replace(after, partial_character=data[used:]) if after and used < len(data) else after

    def _append(self, before: Progress, added: str) -> tuple[Progress | None, bool]:
        """Also tells whether a keyword or avoided word ends in the open chunk."""
        text = before.text + added
        words = before.words + _words_added(before.text, added)
        open_chunk = text.rfind(" ") + 1
        tail_start = len(before.text)
        for _ in range(self._reach):
            tail_start = max(text.rfind(" ", 0, tail_start), 0)
        tail = text[tail_start:]

        if avoided := self._rules.avoided_finder.find(tail):
            return None, all(tail_start + match.end() > open_chunk for match in avoided.values())

        found = self._rules.keyword_finder.find(tail)
        has_match = counted = any(self._rules.counted >> keyword & 1 for keyword in found)
        counts = self._rules.uses(text) if counted or before.uses_may_change else before.uses
        if counted and any(counts[keyword] > limit for keyword, limit in self._rules.use_limits.items()):
            return None, has_match

        # The word after a split verb can still undo it: "put the book on the table".
        closed = text.rfind(" ", 0, max(open_chunk - 1, 0)) + 1 if self._rules.keyword_finder.splits else open_chunk
        firsts, settled = list(before.settled), list(before.settled)
        for keyword, match in found.items():
            start = tail_start + match.start()
            if (known := settled[keyword]) is None or start < known[0]:
                # A written text meets its rules under any tool that counts whole words.
                if keyword not in self._typed_loosely and self._is_loose(match, keyword):
                    return None, True
                firsts[keyword] = (start, words - count_words(tail) + word_index(tail, match.start()))
                if tail_start + match.end() < closed:
                    settled[keyword] = firsts[keyword]
                else:
                    has_match = True
        if self._rules.request.ordered and not _in_order(firsts):
            return None, has_match
        # No full stop can mend a headline that ends in a comma: it needs another word.
        lacking = math.ceil(((self._rules.request.min_chars or 0) - len(text.rstrip())) / LONG_WORD)
        fewest = words + max(self._headline and not ends_headline(text), lacking)
        uses = self._layout.uses_after(counts) if self._rules.counted else NO_LIMITS
        outlook = self._outlook(tuple(first and first[1] for first in firsts), words, fewest, uses)
        if outlook is None:
            return None, has_match
        owed, shortest, longest, repeats = outlook
        progress = Progress(
            text, words, tuple(firsts), tuple(settled), owed, shortest, longest, self._headline,
            repeats=repeats, uses=counts, uses_may_change=counted,
        )  # fmt: skip
        return progress, has_match

    def _is_loose(self, match: re.Match[str], keyword: int) -> bool:
        return is_loose(match, self._rules.forms[keyword], elides=self._rules.language != ENGLISH)

    def _with_wording(self, progress: Progress, since: int) -> Progress | None:
        for rule in self._wording:
            for flaw in rule.flaws(progress.text, since):
                if not rule.may_mend(progress.text, flaw):
                    return None
                progress = replace(progress, must_grow=True)
        return progress

    def _within_characters(self, progress: Progress, characters: int) -> Progress | None:
        room = self._max_chars - characters
        if self._characters_needed(progress, self._word_size) > room:
            return None
        reach = progress.words + self._needs.words_within(room, progress.owed, progress.repeats)
        return replace(progress, characters=characters, longest=max(min(reach, progress.longest), progress.shortest))

    def _characters_needed(self, progress: Progress, word_size: float) -> float:
        words_left = progress.shortest - progress.words
        return self._needs.to_finish(progress.text, progress.owed, progress.repeats, words_left, word_size)

    def _affordable_word_size(self, start: Progress) -> float:
        """Setting aside only what the fillers need would let a text run on until just tiny words fit."""
        room = self._max_chars - len(start.text)
        for size in _WORD_SIZES:
            if max(self._characters_needed(start, size + slack) for slack in (0, _WORD_SIZE_SLACK)) <= room:
                return size
        return SMALLEST_WORD

    def _find_outlook(
        self, placed_at: tuple[int | None, ...], words: int, fewest: int, uses: Uses
    ) -> tuple[int, int, int, Repeats] | None:
        """The keywords owed, the least and greatest total length at which they still fit, and the repeats to come."""
        owed = sum(1 << keyword for keyword, word in enumerate(placed_at) if word is None)
        totals = self._totals(placed_at)
        totals = totals[bisect_left(totals, fewest) :]
        shortest = next((total for total in totals if self._layout.fits(owed, words, total, uses)), None)
        if shortest is None:
            return None
        longest = next(total for total in reversed(totals) if self._layout.fits(owed, words, total, uses))
        return owed, shortest, longest, self._layout.repeats(owed, uses)

    def _find_totals(self, placed_at: tuple[int | None, ...]) -> list[int]:
        """The total lengths at which every placed keyword stands in its position. There can be gaps."""
        placed = [
            (word, keyword.position)
            for word, keyword in zip(placed_at, self._rules.keywords, strict=True)
            if word is not None and keyword.position
        ]
        return [
            total
            for total in range(self._lengths[0], self._lengths[1] + 1)
            if all(in_position(word, total, position) for word, position in placed)
        ]


def _words_added(text: str, added: str) -> int:
    open_chunk = text[text.rfind(" ") + 1 :]
    return count_words(open_chunk + added) - count_words(open_chunk)


def _in_order(firsts: list[tuple[int, int] | None]) -> bool:
    placed = [first for first in firsts if first is not None]
    return firsts[: len(placed)] == sorted(placed)
