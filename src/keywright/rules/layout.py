"""Whether keywords can be laid out in a text of a given length.

This is one-machine scheduling: each keyword is a job that takes some words and must start inside its window.
Sets of keywords are bit masks, with bit i for the i-th keyword.

A keyword is contested if it has a limit on its uses and lies inside another, which then spends one of them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import gt, sub

from keywright.rules.checking import Rules
from keywright.rules.matching import spellings
from keywright.rules.text import count_words, ends_headline, word_index

EXACT_KEYWORDS = 8  # up to this many, the search is never cut short
_WORK_PER_SEARCH = 30_000

Uses = tuple[int, ...]  # a number for each contested keyword; empty for no limits


@dataclass(frozen=True)
class Spelling:
    """One way to write a keyword. Writing it also places every other keyword that lies inside it."""

    text: str
    words: int
    holds: tuple[tuple[int, int, int], ...]  # keyword, word offset, character offset; by keyword
    mask: int
    words_after: int  # 1 if the text cannot end with it, as a headline cannot with "Inc."


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Layout:
    def __init__(self, rules: Rules, can_write: Callable[[str], bool] = lambda text: True) -> None:
        self.rules = rules
        self.everything = (1 << len(rules.keywords)) - 1
        self.work = 0  # a count of effort, so that limits on it do not depend on the machine
        self.gave_up = False

        by_keyword = [
            [
                self.spelling(text)
                for form in forms
                for text in spellings(form)
                if not rules.avoided_finder.find(text) and can_write(text)
            ]
            for forms in rules.forms
        ]
        self.spellings = list(dict.fromkeys(spelling for own in by_keyword for spelling in own if spelling.mask))
        self.unwritable = [k for k, own in enumerate(by_keyword) if not any(s.mask >> k & 1 for s in own)]
        self._nested = 0  # keywords that can lie inside another, and so may need no words of their own
        for keyword, own in enumerate(by_keyword):
            for spelling in own:
                self._nested |= spelling.mask & ~(1 << keyword)
        self._linked = self._nested  # and also those that hold another
        for spelling in self.spellings:
            if spelling.mask & self._nested:
                self._linked |= spelling.mask
        self._fewest_words = [min((spelling.words for spelling in own), default=1) for own in by_keyword]

        self.contested = [keyword for keyword in rules.use_limits if self._nested >> keyword & 1]
        self.opening_spare = self.spare_uses(rules.opening.text)
        self._spent = {
            spelling.text: tuple(rules.uses(keyword, spelling.text) for keyword in self.contested)
            for spelling in self.spellings
        }

        shortest: dict[object, Spelling] = {}
        for spelling in sorted(self.spellings, key=self._size):
            effect = (spelling.holds, self._spent[spelling.text]) if spelling.mask & self._linked else spelling.mask
            shortest.setdefault(effect, spelling)
        self.choices = list(shortest.values())

        self._windows: dict[int, list[tuple[int, int]]] = {}
        self._latest_fit: dict[tuple[int, int, Uses], int] = {}
        self._earliest_failure: dict[tuple[int, int, Uses], int] = {}
        self._work_limit = math.inf

    def windows(self, total: int) -> list[tuple[int, int]]:
        """For each keyword, the first and last word at which it may start in a text of this length."""
        if total not in self._windows:
            positions = (keyword.position or (0, 100) for keyword in self.rules.keywords)
            self._windows[total] = [
                (math.ceil(low * total / 100), min(math.ceil(high * total / 100) - 1, total - words))
                for (low, high), words in zip(positions, self._fewest_words, strict=True)
            ]
        return self._windows[total]

    def spare_uses(self, text: str) -> Uses:
        return tuple(self.rules.use_limits[keyword] - self.rules.uses(keyword, text) for keyword in self.contested)

    def fits(self, owed: int, at: int, total: int, spare: Uses = ()) -> bool:
        """Whether the owed keywords can all be placed from word `at` on, within the spare uses.

        A layout once found is remembered, so a text that follows it is never turned away later by the work limit.
        """
        if (known := self._recall(owed, at, total, spare)) is not None:
            return known
        windows = self.windows(total)
        releases = {max(at, windows[keyword][0]) for keyword in members(owed)}
        if any(self._overloaded(owed, at, total, since) for since in sorted(releases)):
            self._earliest_failure[owed, total, spare] = at
            return False
        self._work_limit = self.work + _WORK_PER_SEARCH if owed.bit_count() > EXACT_KEYWORDS else math.inf
        return self._search(owed, at, total, spare)

    def _recall(self, owed: int, at: int, total: int, spare: Uses) -> bool | None:
        if not owed:
            return at <= total
        if at <= self._latest_fit.get((owed, total, spare), -1):
            return True
        return False if at >= self._earliest_failure.get((owed, total, spare), total) else None

    def _overloaded(self, owed: int, at: int, total: int, since: int) -> bool:
        """Whether the keywords that cannot start before `since` need more words than their deadlines leave."""
        self.work += owed.bit_count()
        windows = self.windows(total)
        jobs = []
        for keyword in members(owed):
            first, last = windows[keyword]
            if max(at, first) > last:
                return True
            if max(at, first) >= since and not self._nested >> keyword & 1:
                jobs.append((last + self._fewest_words[keyword], self._fewest_words[keyword]))
        for deadline, words in sorted(jobs):
            since += words
            if since > deadline:
                return True
        return False

    def _search(self, owed: int, at: int, total: int, spare: Uses) -> bool:
        if (known := self._recall(owed, at, total, spare)) is not None:
            return known
        if not self._overloaded(owed, at, total, at):
            for start, spelling in self._next_placements(owed, at, total, spare):
                left = spare and tuple(map(sub, spare, self._spent[spelling.text]))
                if self._search(owed & ~spelling.mask, start + spelling.words, total, left):
                    self._latest_fit[owed, total, spare] = start
                    return True
                if self.work > self._work_limit:
                    self.gave_up = True
                    break
        self._earliest_failure[owed, total, spare] = at
        return False

    def _next_placements(self, owed: int, at: int, total: int, spare: Uses) -> list[tuple[int, Spelling]]:
        """What is worth writing next, each as early as it can be, the most urgent first."""
        self.work += len(self.choices)
        windows = self.windows(total)
        placements: dict[object, tuple[int, int, Spelling]] = {}
        for spelling in self.choices:
            if not spelling.mask & owed or (spare and any(map(gt, self._spent[spelling.text], spare))):
                continue
            placed = [held for held in spelling.holds if owed >> held[0] & 1]
            if self.rules.request.ordered and not _keeps_order(placed, owed):
                continue
            start = max(at, *(windows[keyword][0] - offset for keyword, offset, _ in placed))
            last_start = total - spelling.words - spelling.words_after
            latest = min(last_start, *(windows[keyword][1] - offset for keyword, offset, _ in placed))
            if start <= latest:
                # Lone keywords with the same window and size are interchangeable, so one stands for all.
                alike = spelling if spelling.mask & self._linked else (start, latest, spelling.words)
                placements.setdefault(alike, (latest, start, spelling))
        # Leaving a gap that another keyword could have filled gains nothing, unless that would spend a use.
        free = (p for p in placements.values() if not (spare and any(self._spent[p[2].text])))
        first_finish = min((start + spelling.words for _, start, spelling in free), default=total)
        urgent_first = sorted(placements.values(), key=lambda placement: placement[0])
        return [(start, spelling) for _, start, spelling in urgent_first if start < first_finish]

    def spelling(self, text: str) -> Spelling:
        found = self.rules.keyword_finder.find(text)
        holds = tuple((keyword, word_index(text, match.start()), match.start()) for keyword, match in found.items())
        words_after = int(self.rules.request.headline and not ends_headline(text))
        return Spelling(text, count_words(text), holds, sum(1 << keyword for keyword in found), words_after)

    def _size(self, spelling: Spelling) -> tuple[int, int, int]:
        return spelling.words, spelling.words_after, len(spelling.text) if self.rules.request.max_chars else 0


def _keeps_order(placed: list[tuple[int, int, int]], owed: int) -> bool:
    offsets = [offset for _, _, offset in placed]
    next_in_line = all(held[0] == keyword for held, keyword in zip(placed, members(owed), strict=False))
    return next_in_line and offsets == sorted(offsets)
