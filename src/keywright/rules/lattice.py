"""Choosing one wording for each sentence of a text, so that the whole meets the rules at the least cost."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keywright.rules.guard import Guard, Progress
from keywright.rules.matching import members
from keywright.rules.planning import Plan
from keywright.rules.text import count_words, ends_sentence, normalize

_FEW_WAYS, _MANY_WAYS = 8, 200  # kept after each sentence


class Slot(NamedTuple):
    """A sentence's place in a text."""

    space: str  # before it
    costs: dict[str, int]  # by wording; an empty one drops the sentence
    orphaned: float = 0  # the cost of keeping it when the sentence before is dropped


@dataclass(frozen=True, slots=True)
class _Way:
    cost: float
    text: str
    words: int
    progress: Progress
    dropped: str | None = None  # the space before a sentence that has just gone, whose paragraph break is to stay


class _Rest(NamedTuple):
    """The least that the slots after some point must cost."""

    after_kept: list[float]  # to reach a right length, by the number of words so far
    after_dropped: list[float]
    keywords: list[float]  # to bring in each

    def cost_of(self, way: _Way) -> float:
        for_length = self.after_kept if way.dropped is None else self.after_dropped
        for_keywords = sum(self.keywords[keyword] for keyword in members(way.progress.owed))
        return way.cost + for_keywords + (for_length[way.words] if way.words < len(for_length) else math.inf)


def cheapest(
    plan: Plan, slots: Sequence[Slot], most: int, pulse: Callable[[], None] = lambda: None
) -> list[tuple[str, float]]:
    """Up to `most` texts that meet every rule, each with its cost, the cheapest first.

    Each way is ranked with the least that it has yet to pay, so that cuts are not put off until the text's end.
    """
    guard, rests = Guard(plan.layout, plan.lengths), _rests(plan, slots)
    start = guard.start()
    is_placed = any(keyword.position for keyword in plan.request.keywords)  # which that ranking cannot foresee
    for width in (_MANY_WAYS,) if is_placed else (_FEW_WAYS * most, _MANY_WAYS):
        ways = [_Way(0, "", 0, start)] if start else []
        for slot, rest in zip(slots, rests, strict=True):
            pulse()
            alike: dict[object, list[_Way]] = {}
            followers = (new for way in ways for new in _followed(plan, guard, way, slot))
            for way in sorted(followers, key=rest.cost_of):
                if rest.cost_of(way) < math.inf:
                    own = way.progress
                    key = (way.words, way.dropped is None, own.owed, own.shortest, own.longest, own.repeats)
                    alike.setdefault(key, []).append(way)
            # The best of each outlook come before any second best, so that no length is crowded out.
            ways = [group[rank] for rank in range(most) for group in alike.values() if rank < len(group)][:width]
        valid = (way for way in sorted(ways, key=lambda way: way.cost) if plan.check(way.text).satisfied)
        if found := [(way.text, way.cost) for way, _ in zip(valid, range(most), strict=False)]:
            return found
    return []


def _rests(plan: Plan, slots: Sequence[Slot]) -> list[_Rest]:
    """After each slot."""
    shortest, longest = plan.lengths
    ended = [math.inf] * shortest + [0.0] * (longest + 1 - shortest)
    # A keyword with a stop in it may lie across two slots.
    rests = [_Rest(ended, ended, [0 if re.search("[.!?]", own.text) else math.inf for own in plan.request.keywords])]
    for slot in reversed(slots[1:]):
        rest, keywords = rests[-1], rests[-1].keywords.copy()
        kept = dropped = [math.inf] * (longest + 1)
        for wording, cost in slot.costs.items():
            later = rest.after_kept[count_words(wording) :] if wording else rest.after_dropped
            costs = [cost + own for own in later] + [math.inf] * (longest + 1 - len(later))
            kept, dropped = list(map(min, kept, costs)), dropped if wording else costs
            for keyword in plan.rules.keyword_finder.find(normalize(wording)):
                keywords[keyword] = min(keywords[keyword], cost)
        dropped = [min(gone, stays + slot.orphaned) for gone, stays in zip(dropped, kept, strict=True)]
        rests.append(_Rest(kept, dropped, keywords))
    return rests[::-1]


def _followed(plan: Plan, guard: Guard, way: _Way, slot: Slot) -> Iterator[_Way]:
    opening, request = plan.rules.opening.text, plan.request
    space = max(slot.space, way.dropped or "", key=lambda space: space.count("\n"))
    for wording, cost in slot.costs.items():
        if not wording:
            yield _Way(way.cost + cost, way.text, way.words, way.progress, space)
        elif (total := way.cost + cost + (0 if way.dropped is None else slot.orphaned)) < math.inf:
            text, plain = way.text + (space or " ") * bool(way.text) + wording, normalize(wording)
            if len(way.text) > 2 * len(opening) or not opening:
                # The guard sees no line breaks, and would add a heading's words to the next sentence's.
                stop = "." * bool(request.level and not request.headline and not ends_sentence(plain))
                after = guard.advance(way.progress, f" {plain}{stop}".encode())
            else:
                after = way.progress if opening.startswith(normalize(text)) else guard.after(text)
            if after and after.safe:
                yield _Way(total, text, way.words + count_words(plain), after)
