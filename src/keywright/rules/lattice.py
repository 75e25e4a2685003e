"""Choosing one wording for each sentence of a text, so that the whole meets the rules at the least cost."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keywright.rules.guard import Guard, Progress
from keywright.rules.planning import Plan
from keywright.rules.text import normalize, sentence_spans

_WAYS_KEPT = 200  # after each sentence


class Slot(NamedTuple):
    """A sentence's place in a text."""

    space: str  # before it
    costs: dict[str, int]  # by wording; an empty one drops the sentence


@dataclass(frozen=True, slots=True)
class _Way:
    cost: int
    text: str
    progress: Progress
    space: str = ""  # before a sentence that has just been dropped, whose paragraph break is not to be lost


def slots_of(text: str) -> list[Slot]:
    """Each sentence as it stands, at no cost."""
    spans = sentence_spans(text)
    ends = [0, *(end for _, end in spans)]
    return [Slot(text[before:start], {text[start:end]: 0}) for before, (start, end) in zip(ends, spans, strict=False)]


def cheapest(
    plan: Plan, slots: Sequence[Slot], most: int, pulse: Callable[[], None] = lambda: None
) -> list[tuple[str, int]]:
    """Up to `most` texts that meet every rule, each with its cost, the cheapest first."""
    guard = Guard(plan.layout, plan.lengths)
    start = guard.start()
    ways = [_Way(0, "", start)] if start else []
    for slot in slots:
        pulse()
        alike: dict[object, list[_Way]] = {}
        for way in sorted((new for way in ways for new in _followed(plan, guard, way, slot)), key=lambda way: way.cost):
            own = way.progress
            alike.setdefault((own.words, own is start, own.owed, own.shortest, own.longest, own.repeats), []).append(
                way
            )
        # The best of each outlook come before any second best, so that no length is crowded out.
        ways = [group[rank] for rank in range(most) for group in alike.values() if rank < len(group)][:_WAYS_KEPT]
    ended = (way for way in ways if not way.progress.owed and way.progress.words == way.progress.shortest)
    valid = (way for way in sorted(ended, key=lambda way: way.cost) if plan.check(way.text).satisfied)
    return [(way.text, way.cost) for way, _ in zip(valid, range(most), strict=False)]


def _followed(plan: Plan, guard: Guard, way: _Way, slot: Slot) -> Iterator[_Way]:
    opening, space = plan.rules.opening.text, max(slot.space, way.space, key=lambda space: space.count("\n"))
    for wording, cost in slot.costs.items():
        text = way.text + (space or " ") * bool(way.text and wording) + wording
        if len(way.text) > 2 * len(opening):
            after = guard.advance(way.progress, f" {normalize(wording)}".rstrip().encode())
        else:
            after = way.progress if opening.startswith(normalize(text)) else guard.after(text)
        if after and after.safe:
            yield _Way(way.cost + cost, text, after, "" if wording else space)
