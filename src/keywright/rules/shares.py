"""Sharing out the rules of a whole text among its parts, so that parts which meet their own make a whole that does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from keywright.errors import InputError
from keywright.rules.checking import Rules, in_position
from keywright.rules.request import Keyword, Request
from keywright.rules.text import compose, count_words, normalize

Range = tuple[int, int]

_ROUNDING = 1e-9
_WIDTHS = (1, 0.5, 0.25, 0)  # of a part's range of lengths; a place in the whole is surer the narrower they are


def with_keywords(rules: Rules, parts: Sequence[Request], frame: Sequence[str]) -> list[Request]:
    """Each keyword goes to one part, or to several if it must be repeated, and is avoided where it may not stand.

    The `frame` is the fixed text around the parts. Positions are still those in the whole.
    """
    request, fixed = rules.request, normalize(" ".join(frame))
    in_frame = rules.keyword_finder.count(fixed, (1 << len(request.keywords)) - 1)
    held: list[list[Keyword]] = [[] for _ in parts]
    avoided: list[list[str]] = [[] for _ in parts]
    for number, (keyword, first) in enumerate(zip(request.keywords, _first_parts(rules, len(parts)), strict=True)):
        most, is_placed = rules.use_limits.get(number), bool(keyword.position or request.ordered)
        least = rules.least_uses.get(number, 1) - in_frame[number]
        is_in_place = is_placed and _is_placed_by_frame(rules, number, frame)
        least = max(least, int(is_placed and not is_in_place))
        if most and in_frame[number] + least > most:
            raise InputError(f'the fixed words use up "{keyword.text}"; raise max_uses')
        first = first if least or number in _found(rules, frame[0]) else len(parts)
        holders = range(first, min(first + least, len(parts)))
        leasts = divided(least, [1] * len(holders))
        mosts = divided(most - in_frame[number], leasts) if most else [None] * len(holders)
        for part, own_least, own_most in zip(holders, leasts, mosts, strict=True):
            position = keyword.position if part == first and not is_in_place else None
            held[part].append(replace(keyword, position=position, min_uses=own_least, max_uses=own_most))
        for part in range(len(parts)):
            if part not in holders and (most or (is_placed and part < first)):
                avoided[part] += (keyword.text, *keyword.forms)
    return [
        replace(part, keywords=tuple(own), avoid=(*part.avoid, *others), min_uses=None, max_uses=None)
        for part, own, others in zip(parts, held, avoided, strict=True)
    ]


def with_characters(request: Request, parts: Sequence[Request], frame: Sequence[str]) -> list[Request]:
    fixed, floors = len(compose("".join(frame))), [len(_given_words(part)) for part in parts]
    # One is spare, for a full stop that a closing may take the place of.
    fewest = divided((request.min_chars or 0) - fixed + 1, floors) if request.min_chars else [0] * len(parts)
    most = [max(own, 1) for own in divided((request.max_chars or 0) - fixed, floors)]
    return [
        replace(part, min_chars=low if low > 0 else None, max_chars=request.max_chars and high)
        for part, low, high in zip(parts, fewest, most, strict=True)
    ]


def word_ranges(words: Range, parts: Sequence[Request], frame: Sequence[str]) -> list[Range]:
    """A range is reversed if there is no room for its part."""
    fixed, floors = count_words(" ".join(frame)), [count_words(_given_words(part)) for part in parts]
    lows, highs = (divided(total - fixed, floors) for total in words)
    return [(max(low, 1), high) for low, high in zip(lows, highs, strict=True)]


def placings(parts: Sequence[Request], ranges: Sequence[Range], frame: Sequence[str]) -> Iterator[list[Request]]:
    """The parts with ever narrower lengths, and with the positions in each that are sure to be right in the whole."""
    for width, share in product(_WIDTHS, (0.5, 1, 0)):
        spares = [round((high - low) * (1 - width)) for low, high in ranges]
        own = [
            (low + int(spare * share), high - spare + int(spare * share))
            for (low, high), spare in zip(ranges, spares, strict=True)
        ]
        placed = [_placed(part, number, own, frame) for number, part in enumerate(parts)]
        if all(
            low < high for part in placed for keyword in part.keywords for low, high in [keyword.position or (0, 1)]
        ):
            yield placed


def frame_keeps_places(rules: Rules, parts: Sequence[Request], frame: Sequence[str], totals: Range) -> bool:
    """Whether the keywords that first occur in the fixed text are in their places, at any of these lengths."""
    in_parts = {keyword.text for part in parts for keyword in part.keywords}
    opening, closing = (rules.check(frame[end]) for end in (0, -1))
    for keyword, opens, closes in zip(rules.keywords, opening.keywords, closing.keywords, strict=True):
        if keyword.position and (opens.word is not None or keyword.text not in in_parts):
            for total in totals:
                word = total - closing.words + (closes.word or 0) if opens.word is None else opens.word
                if not in_position(word, total, keyword.position):
                    return False
    return True


def divided(total: int, floors: Sequence[int]) -> list[int]:
    """Each has its floor, and an even share of what is over or short."""
    share, rest = divmod(total - sum(floors), len(floors) or 1)
    return [floor + share + (number < rest) for number, floor in enumerate(floors)]


def _first_parts(rules: Rules, count: int) -> list[int]:
    """For each keyword, the part that first holds it. Keywords of one fact stay together."""
    request, facts = rules.request, re.split("[;\n]", rules.request.facts or "")
    fact_of = {number: at for at, fact in enumerate(facts) if len(facts) > 1 for number in _found(rules, fact)}
    groups: dict[object, int] = {}
    firsts: list[int] = []
    for number, keyword in enumerate(request.keywords):
        if number in rules.opening.firsts:
            first = 0
        elif keyword.position:
            first = int(sum(keyword.position) / 200 * count)
        elif request.ordered:
            later = (int(sum(other.position) / 200 * count) for other in request.keywords[number:] if other.position)
            first = min(number * count // len(request.keywords), next(later, count))
        else:
            first = groups.setdefault(fact_of.get(number, keyword), len(groups) % count)
        firsts.append(max([first, *firsts]) if request.ordered else first)
    return firsts


def _is_placed_by_frame(rules: Rules, number: int, frame: Sequence[str]) -> bool:
    """Whether the greeting holds it, or the closing does and its place is at the end."""
    request, (_, high) = rules.request, rules.request.keywords[number].position or (0, 100)
    if number in _found(rules, frame[0]):
        return True
    is_last = not request.ordered or number == len(request.keywords) - 1
    return number in _found(rules, frame[-1]) and high == 100 and is_last


def _found(rules: Rules, text: str) -> set[int]:
    return set(rules.keyword_finder.find(normalize(text)))


def _given_words(part: Request) -> str:
    uses = (keyword.text for keyword in part.keywords for _ in range(keyword.min_uses or 1))
    return " ".join([part.begin or "", *uses]).strip()


def _placed(part: Request, number: int, ranges: Sequence[Range], frame: Sequence[str]) -> Request:
    def around(others: Sequence[Range], fixed: Sequence[str]) -> list[int]:
        return [count_words(" ".join(fixed)) + sum(own[end] for own in others) for end in (0, 1)]

    before, after = around(ranges[:number], frame[: number + 1]), around(ranges[number + 1 :], frame[number + 1 :])

    def within(percent: float) -> list[float]:
        """Where that place of the whole lies in this part, when each length is at its least or greatest."""
        extremes = product(before, ranges[number], after)
        return [(percent * (first + own + last) - 100 * first) / own - _ROUNDING for first, own, last in extremes]

    keywords = (
        replace(keyword, position=(max(0, *within(keyword.position[0])), min(100, *within(keyword.position[1]))))
        if keyword.position
        else keyword
        for keyword in part.keywords
    )
    return replace(part, words=ranges[number], keywords=tuple(keywords))
