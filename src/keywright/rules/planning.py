"""Deciding, before any model loads, whether a request can be met, and at what length."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules.characters import SMALLEST_WORD, CharacterNeeds
from keywright.rules.checking import Rules, in_position
from keywright.rules.inflection import content_words, word_family
from keywright.rules.layout import EXACT_KEYWORDS, Layout, members
from keywright.rules.lengths import default_ranges
from keywright.rules.matching import find_first, letter_runs
from keywright.rules.opening import check_opening, fewest_words
from keywright.rules.refusals import no_layout, too_few_characters
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.result import Verdict
from keywright.rules.text import fold_characters, lower_case, normalize

_WORK_PER_REQUEST = 300_000


@dataclass(frozen=True)
class Plan:
    """A request that can be met, compiled once for everything that writes, guards or checks its text."""

    request: Request  # as it was asked
    rules: Rules
    layout: Layout
    lengths: tuple[int, int]  # the request's own, or a range that suits it
    seed: int  # the request's own, or one drawn for it

    def check(self, text: str) -> Verdict:
        return self.rules.check(text, self.lengths)


def plan(request: Request, most_words: int = MAX_WORDS) -> Plan:
    """Raises an `InputError` that names the clash if no text can meet the request.

    A request that gives no length gets one within `most_words`, if one will do.
    """
    rules = Rules(request)
    _check_grounded(rules)
    _check_not_avoided(rules)
    check_opening(rules)
    layout = Layout(rules)
    seed = secrets.randbelow(1_000_000) if request.seed is None else request.seed
    return Plan(request, rules, layout, _lengths(layout, most_words), seed)


def _lengths(layout: Layout, most_words: int) -> tuple[int, int]:
    request = layout.rules.request
    ranges = [request.words] if request.words else default_ranges(layout, most_words)
    # Most clashes lie between two keywords, and those are proved quickly however many others there are.
    singles = [1 << keyword for keyword in members(layout.everything)]
    for few in [*singles, *map(sum, combinations(singles, 2))]:
        if not _fits(layout, few, ranges[-1]):
            raise _refusal(layout, few, ranges[-1], exhaustive=True)

    most_affordable = _most_affordable(layout)
    for shortest, longest in ranges:
        affordable = (shortest, min(longest, most_affordable))
        if total := next(_totals(layout, layout.everything, _downward(affordable)), None):
            if request.words or longest < MAX_WORDS:
                return shortest, longest
            # Any length would do, so say which are left.
            return next(_totals(layout, layout.everything, range(shortest, total)), total), total
    if most_affordable < ranges[-1][1] and _fits(layout, layout.everything, ranges[-1]):
        shortest, longest = ranges[-1]
        raise too_few_characters(layout, next(_totals(layout, layout.everything, range(shortest, longest)), longest))
    if layout.gave_up:
        raise _refusal(layout, layout.everything, ranges[-1], exhaustive=False)
    raise _refusal(layout, _smallest_clash(layout, ranges[-1]), ranges[-1], exhaustive=True)


def _check_not_avoided(rules: Rules) -> None:
    request = rules.request
    for index, keyword in enumerate(request.keywords):
        held = [rules.avoided_finder.find(normalize(form)) for form in (keyword.text, *keyword.forms)]
        if all(held):
            number, match = next(iter(held[0].items()))
            avoided = request.avoid[number]
            if not find_first(match.group(), [lower_case(normalize(avoided))]):
                raise InputError(
                    f'the keyword "{keyword.text}" holds an inflection of the avoided "{avoided}"; '
                    "remove one of them, or turn off inflect",
                    [index],
                )
            raise ImpossibleRequestError(
                f'impossible: the keyword "{keyword.text}" holds the avoided "{avoided}"; remove one of them', [index]
            )


def _check_grounded(rules: Rules) -> None:
    request = rules.request
    if request.document is None or request.allow_new:
        return
    present = set(letter_runs(fold_characters(request.document)))
    for index, (keyword, forms) in enumerate(zip(request.keywords, rules.forms, strict=True)):
        absent = [
            [word for word in content_words(form) if word not in present and word_family(word).isdisjoint(present)]
            for form in forms
        ]
        if all(absent):
            raise InputError(
                f'the keyword "{keyword.text}" is not grounded: the document never uses "{absent[0][0]}" in any form; '
                "choose another keyword, or set allow_new (--allow-new)",
                [index],
            )


def _most_affordable(layout: Layout) -> int:
    """The greatest length that leaves every word its fewest characters."""
    limit, opening = layout.rules.request.max_chars, layout.rules.opening
    if limit is None:
        return MAX_WORDS
    needs, room = CharacterNeeds(layout), limit - len(opening.text)
    totals = range(MAX_WORDS, opening.words - 1, -1)
    return next(
        (t for t in totals if needs.to_finish(opening.text, opening.owed, t - opening.words, SMALLEST_WORD) <= room), 0
    )


def _downward(lengths: tuple[int, int]) -> range:
    return range(lengths[1], lengths[0] - 1, -1)


def _fits(layout: Layout, keywords: int, lengths: tuple[int, int], limit_uses: bool = True) -> bool:
    return any(_totals(layout, keywords, _downward(lengths), limit_uses))


def _totals(layout: Layout, keywords: int, totals: range, limit_uses: bool = True) -> Iterator[int]:
    """Those at which these keywords fit, in the opening or after it."""
    rules, opening = layout.rules, layout.rules.opening
    fewest = fewest_words(rules)
    spare = layout.opening_spare if limit_uses else ()
    placed = [
        (opening.firsts[keyword][1], position)
        for keyword in members(keywords & ~opening.owed)
        if (position := rules.keywords[keyword].position)
    ]
    for total in totals:
        if total < fewest or not all(in_position(word, total, position) for word, position in placed):
            continue
        if layout.fits(keywords & opening.owed, opening.words, total, spare):
            yield total
        elif layout.work > _WORK_PER_REQUEST and keywords.bit_count() > EXACT_KEYWORDS and total != totals[-1]:
            layout.gave_up = True
            return


def _refusal(layout: Layout, keywords: int, lengths: tuple[int, int], exhaustive: bool) -> InputError:
    for_uses = bool(layout.contested) and _fits(layout, keywords, lengths, limit_uses=False)
    return no_layout(layout, keywords, lengths, exhaustive, for_uses)


def _smallest_clash(layout: Layout, lengths: tuple[int, int]) -> int:
    """Drop each keyword without which the rest still clash, for as long as that is quick."""
    clash = layout.everything
    for keyword in reversed(list(members(clash))):
        if layout.work > _WORK_PER_REQUEST:
            break
        if not _fits(layout, clash ^ 1 << keyword, lengths) and not layout.gave_up:
            clash ^= 1 << keyword
    return clash
