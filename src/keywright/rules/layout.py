"""Whether keywords can be laid out in a text of a given length.

This is one-machine scheduling: each keyword is a job that takes some words and must start inside its window.
Sets of keywords are bit masks, with bit i for the i-th keyword.

A keyword is contested if it has a limit on its uses and lies inside another, which then spends one of them.
A repeat is a use that `min_uses` asks for after the first. Repeats fill the gaps between first uses, the longest first.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import and_, gt, sub
from typing import NamedTuple

from keywright.errors import TooTightError
from keywright.rules.checking import Rules
from keywright.rules.matching import MAX_STEPS, members, spellings
from keywright.rules.text import count_words, ends_headline, word_indexes

EXACT_KEYWORDS = 8  # up to this many that share no words, the search is never cut short
_WORK_PER_SEARCH = 30_000


class Uses(NamedTuple):
    """How the counted keywords stand. The default sets no limits."""

    spare: tuple[int, ...] = ()  # for each contested keyword
    due: tuple[int, ...] = ()  # for each repeated keyword, with its first use; empty if none is


NO_LIMITS = Uses()


@dataclass(frozen=True)
class Spelling:
    """One way to write a keyword. Writing it also places every other keyword that lies inside it."""

    text: str
    words: int
    holds: tuple[tuple[int, int, int], ...]  # keyword, word offset, character offset; by keyword
    mask: int
    words_after: int  # 1 if the text cannot end with it, as a headline cannot with "Inc."


class Layout:
    def __init__(self, rules: Rules, can_write: Callable[[str], bool] = lambda text: True) -> None:
        self.rules = rules
        self.everything = (1 << len(rules.keywords)) - 1
        self.work = 0  # a count of effort, so that limits on it do not depend on the machine
        self.gave_up = False

        self._counts: dict[str, Counter[int]] = {}
        written = self._spell(can_write)
        by_keyword = [
            [written[text] for form in forms for text in spellings(form) if text in written] for forms in rules.forms
        ]
        self.spellings = [spelling for spelling in written.values() if spelling.mask]
        self.unwritable = [k for k, own in enumerate(by_keyword) if not any(s.mask >> k & 1 for s in own)]
        self.always_holds = [reduce(and_, (spelling.mask for spelling in own), -1) for own in by_keyword]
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
        self.repeated = sorted(rules.least_uses, key=lambda keyword: -self._fewest_words[keyword])
        self._spent = {
            text: Uses(tuple(counts[k] for k in self.contested), tuple(counts[k] for k in self.repeated))
            for text, counts in self._counts.items()
        }

        shortest: dict[object, Spelling] = {}
        for spelling in sorted(self.spellings, key=self._size):
            effect = (spelling.holds, self._spent[spelling.text]) if spelling.mask & self._linked else spelling.mask
            shortest.setdefault(effect, spelling)
        self.choices = list(shortest.values())
        self._holders = [[choice for choice in self.choices if choice.mask >> k & 1] for k in self.repeated]
        self._repeating = sum(1 << keyword for keyword in self.repeated)

        self.opening_counts = rules.uses(rules.opening.text)
        self.opening_repeats = self.repeats(rules.opening.owed, self.uses_after(self.opening_counts))

        self._windows: dict[int, list[tuple[int, int]]] = {}
        self._latest_fit: dict[tuple[int, int, Uses], int] = {}
        self._earliest_failure: dict[tuple[int, int, Uses], int] = {}
        self._work_limit = math.inf

    def restricted(self, can_write: Callable[[str], bool]) -> "Layout":
        """With only the spellings that a vocabulary can write: this very layout, if it can write them all."""
        return self if all(can_write(spelling.text) for spelling in self.spellings) else Layout(self.rules, can_write)

    def windows(self, total: int) -> list[tuple[int, int]]:
        """For each keyword, the first and last word at which it may start in a text of this length."""
        if total not in self._windows:
            positions = (keyword.position or (0, 100) for keyword in self.rules.keywords)
            self._windows[total] = [
                (math.ceil(low * total / 100), min(math.ceil(high * total / 100) - 1, total - words))
                for (low, high), words in zip(positions, self._fewest_words, strict=True)
            ]
        return self._windows[total]

    def uses_after(self, counts: Counter[int], keywords: int = -1) -> Uses:
        """For a text with these counts, in which only these keywords need their repeats."""
        limits, least = self.rules.use_limits, self.rules.least_uses
        due = tuple(max(least[k] - counts[k], 0) if keywords >> k & 1 else 0 for k in self.repeated)
        return Uses(tuple(limits[keyword] - counts[keyword] for keyword in self.contested), due if any(due) else ())

    def repeats(self, owed: int, uses: Uses) -> tuple[tuple[int, int], ...]:
        """Each keyword that has repeats to come, and how many."""
        counts = ((keyword, due - (owed >> keyword & 1)) for keyword, due in zip(self.repeated, uses.due, strict=False))
        return tuple((keyword, count) for keyword, count in counts if count > 0)

    def is_exact(self, keywords: int) -> bool:
        """Whether the search for these is small enough never to be cut short."""
        return keywords.bit_count() <= EXACT_KEYWORDS and not keywords & (self._linked | self._repeating)

    def packs_greedily(self, keywords: int) -> bool:
        """Whether some cleverer packing of these keywords' repeats might fit where this one does not."""
        return any(self._fewest_words[k] > 1 or self._linked >> k & 1 for k in members(keywords & self._repeating))

    def fits(self, owed: int, at: int, total: int, uses: Uses = NO_LIMITS) -> bool:
        """Whether the owed keywords and the repeats can all be placed from word `at` on, within the spare uses.

        A layout once found is remembered, so a text that follows it is never turned away later by the work limit.
        """
        if (known := self._recall(owed, at, total, uses)) is not None:
            return known
        if self.too_full(owed, at, total, uses):
            self._earliest_failure[owed, total, uses] = at
            return False
        self._work_limit = math.inf if self.is_exact(owed) and not uses.due else self.work + _WORK_PER_SEARCH
        return self._search(owed, at, total, uses)

    def too_full(self, owed: int, at: int, total: int, uses: Uses) -> bool:
        """Whether counting words is enough to prove that there is no layout."""
        windows = self.windows(total)
        releases = {at, *(max(at, windows[keyword][0]) for keyword in members(owed))}
        return any(self._overloaded(owed, at, total, uses, since) for since in sorted(releases))

    def _recall(self, owed: int, at: int, total: int, uses: Uses) -> bool | None:
        if not (owed or uses.due):
            return at <= total
        if at <= self._latest_fit.get((owed, total, uses), -1):
            return True
        return False if at >= self._earliest_failure.get((owed, total, uses), total) else None

    def _overloaded(self, owed: int, at: int, total: int, uses: Uses, since: int) -> bool:
        """Whether the keywords that cannot start before `since` need more words than their deadlines leave."""
        self.work += 1 + owed.bit_count() + len(uses.due)
        windows = self.windows(total)
        jobs = []
        for keyword in members(owed):
            first, last = windows[keyword]
            if max(at, first) > last:
                return True
            if max(at, first) >= since and not self._nested >> keyword & 1:
                jobs.append((last + self._fewest_words[keyword], self._fewest_words[keyword]))
        for keyword, count in self.repeats(owed, uses) if uses.due else ():
            release = max(at, windows[keyword][0]) if owed >> keyword & 1 else at
            if release >= since and not self._nested >> keyword & 1:
                jobs.append((total, count * self._fewest_words[keyword]))
        for deadline, words in sorted(jobs):
            since += words
            if since > deadline:
                return True
        return False

    def _search(self, owed: int, at: int, total: int, uses: Uses) -> bool:
        if (known := self._recall(owed, at, total, uses)) is not None:
            return known
        if not self._overloaded(owed, at, total, uses, at):
            placements = self._next_placements(owed, at, total, uses) if owed else [(total, None)]
            for start, spelling in placements:
                path, left = self._fill(owed, at, start, total, uses) if uses.due else ([], uses)
                if spelling is None:
                    found = not left.due
                else:
                    path.append((start, left))
                    after = self._spend(left, spelling)
                    found = after is not None and self._search(
                        owed & ~spelling.mask, start + spelling.words, total, after
                    )
                if found:
                    for word, state in path:
                        self._latest_fit[owed, total, state] = max(word, self._latest_fit.get((owed, total, state), 0))
                    return True
                if self.work > self._work_limit:
                    self.gave_up = True
                    break
        self._earliest_failure[owed, total, uses] = at
        return False

    def _fill(self, owed: int, at: int, until: int, total: int, uses: Uses) -> tuple[list[tuple[int, Uses]], Uses]:
        """Write repeats in a gap. Gives the word and the uses before each, and the uses after all."""
        path = []
        for index, holders in enumerate(self._holders):
            for spelling in holders if not owed >> self.repeated[index] & 1 else ():
                self.work += 1
                last_start = min(until, total - spelling.words_after) - spelling.words
                while uses.due and uses.due[index] and not spelling.mask & owed and at <= last_start:
                    if (after := self._spend(uses, spelling)) is None:
                        break
                    self.work += 2 + len(uses.due) // 4
                    path.append((at, uses))
                    at, uses = at + spelling.words, after
        return path, uses

    def _spend(self, uses: Uses, spelling: Spelling) -> Uses | None:
        if uses == NO_LIMITS:
            return uses
        spent = self._spent[spelling.text]
        if any(map(gt, spent.spare, uses.spare)):
            return None
        due = tuple(max(left, 0) for left in map(sub, uses.due, spent.due))
        return Uses(tuple(map(sub, uses.spare, spent.spare)), due if any(due) else ())

    def _next_placements(self, owed: int, at: int, total: int, uses: Uses) -> list[tuple[int, Spelling | None]]:
        """What is worth writing next, each as early as it can be, the most urgent first."""
        self.work += len(self.choices)
        windows = self.windows(total)
        placements: dict[object, tuple[int, int, Spelling]] = {}
        for spelling in self.choices:
            if not spelling.mask & owed or (uses.spare and self._spend(uses, spelling) is None):
                continue
            self.work += len(spelling.holds) - 1
            placed = [held for held in spelling.holds if owed >> held[0] & 1]
            if self.rules.request.ordered and not _keeps_order(placed, owed):
                continue
            start = max(at, *(windows[keyword][0] - offset for keyword, offset, _ in placed))
            last_start = total - spelling.words - spelling.words_after
            latest = min(last_start, *(windows[keyword][1] - offset for keyword, offset, _ in placed))
            if start <= latest:
                # Lone keywords with the same window and size are interchangeable, so one stands for all.
                is_lone = not spelling.mask & (self._linked | self._repeating)
                alike = (start, latest, spelling.words) if is_lone else spelling.text
                placements.setdefault(alike, (latest, start, spelling))
        # Leaving a gap that another keyword could have filled gains nothing, unless that would spend a use.
        free = (p for p in placements.values() if not (uses.spare and any(self._spent[p[2].text].spare)))
        first_finish = min((start + spelling.words for _, start, spelling in free), default=total)
        urgent_first = sorted(placements.values(), key=lambda placement: placement[0])
        return [(start, spelling) for _, start, spelling in urgent_first if start < first_finish]

    def spelling(self, text: str) -> Spelling:
        starts = {keyword: match.start() for keyword, match in self.rules.keyword_finder.find(text).items()}
        words = word_indexes(text, set(starts.values()))
        holds = tuple((keyword, words[start], start) for keyword, start in starts.items())
        words_after = int(self.rules.request.headline and not ends_headline(text))
        return Spelling(text, count_words(text), holds, sum(1 << keyword for keyword in starts), words_after)

    def _spell(self, can_write: Callable[[str], bool]) -> dict[str, Spelling]:
        """Every way to write a keyword that breaks no rule by itself."""
        rules, written = self.rules, {}
        steps_before = rules.keyword_finder.steps + rules.avoided_finder.steps
        for text in rules.spellings:
            too_long = rules.level and any(rules.level.long_sentences(text))
            wrong_tense = rules.tense and any(rules.tense.flaws(text))
            if not (too_long or wrong_tense or rules.avoided_finder.find(text)) and can_write(text):
                written[text] = spelling = self.spelling(text)
                self._counts[text] = rules.uses(text)
                self.work += len(spelling.holds)
            if rules.keyword_finder.steps + rules.avoided_finder.steps - steps_before + 5 * self.work > MAX_STEPS:
                raise TooTightError(
                    "too tight: the keywords' forms lie inside one another in too many ways to lay out; give fewer"
                )
        return written

    def _size(self, spelling: Spelling) -> tuple[int, int, int]:
        return spelling.words, spelling.words_after, len(spelling.text) if self.rules.request.max_chars else 0


def _keeps_order(placed: list[tuple[int, int, int]], owed: int) -> bool:
    offsets = [offset for _, _, offset in placed]
    next_in_line = all(held[0] == keyword for held, keyword in zip(placed, members(owed), strict=False))
    return next_in_line and offsets == sorted(offsets)
