"""Deciding, before any model loads, whether a request can be met, and at what length."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules.bans import banned_forms
from keywright.rules.characters import LONG_WORD, SMALLEST_WORD, CharacterNeeds, check_min_chars, with_room_for
from keywright.rules.checking import Rules, in_position
from keywright.rules.foreign import refuse_foreign_list
from keywright.rules.inflection import content_words, word_family
from keywright.rules.layout import NO_LIMITS, Layout
from keywright.rules.lengths import check_fillable, default_ranges
from keywright.rules.matching import BanFinder, letter_runs, members
from keywright.rules.opening import check_opening, fewest_words
from keywright.rules.parts import plan_in_parts
from keywright.rules.refusals import no_layout, too_few_characters
from keywright.rules.regions import Region
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.resorts import LastResorts
from keywright.rules.result import Verdict
from keywright.rules.text import fold_characters, normalize

_WORK_PER_REQUEST = 300_000


@dataclass(frozen=True)
class Plan:
    """A request that can be met, compiled once for everything that writes, guards or checks its text."""

    request: Request  # as it was asked
    rules: Rules
    layout: Layout
    lengths: tuple[int, int]  # the request's own, or a range that suits it
    seed: int  # the request's own, or one drawn for it
    regions: tuple[Region, ...] = ()  # of a text to fit: the headings, links and the like that only its file shows
    parts: tuple["Plan", ...] = ()  # if it is written in parts: a list's items, or the body of a message
    frame: tuple[str, ...] = ()  # the fixed text before each part, and after the last

    def check(self, text: str) -> Verdict:
        return self.rules.check(text, self.lengths)


def plan(request: Request, most_words: int = MAX_WORDS) -> Plan:
    """Raises an `InputError` that names the clash if no text can meet the request.

    A request that gives no length gets one within `most_words`, if one will do.
    """
    planned = plan_in_parts(request, partial(_plan_whole, most_words=most_words))
    if request.language is None and request.text is None:
        refuse_foreign_list([keyword.text for keyword in request.keywords])
    return planned


def _plan_whole(request: Request, most_words: int) -> Plan:
    check_min_chars(request)
    check_fillable(request)
    if request.min_chars:
        check_fillable(replace(request, words=(request.min_chars // LONG_WORD, MAX_WORDS)))
    rules = Rules(request)
    if rules.known:
        rules.known.refuse_too_few()
    _check_grounded(rules)
    _check_not_avoided(rules)
    check_opening(rules)
    layout = Layout(rules)
    _check_writable(layout)
    LastResorts(layout)  # refuses a request that leaves none
    seed = secrets.randbelow(1_000_000) if request.seed is None else request.seed
    return Plan(request, rules, layout, _lengths(layout, most_words), seed)


def _lengths(layout: Layout, most_words: int) -> tuple[int, int]:
    request = layout.rules.request
    ranges = [request.words] if request.words else default_ranges(layout, most_words)
    ranges = ranges if request.words else [with_room_for(request.min_chars, lengths) for lengths in ranges]
    if request.text is not None and layout.rules.check(request.text, ranges[0]).satisfied:
        return ranges[0]  # the text itself is the proof
    # Most clashes lie between two keywords, and those are proved quickly however many others there are.
    singles = [1 << keyword for keyword in members(layout.everything)]
    for few in [*singles, *map(sum, combinations(singles, 2))]:
        if layout.work > _WORK_PER_REQUEST / 2:
            break
        if not _fits(layout, few, ranges[-1]):
            raise _refusal(layout, few, ranges[-1], exhaustive=not layout.gave_up)

    most_affordable = _most_affordable(layout)
    for number, (shortest, longest) in enumerate(ranges, 1):
        affordable = (shortest, min(longest, most_affordable))
        if total := next(_totals(layout, layout.everything, _downward(affordable)), None):
            if request.words or request.text or number < len(ranges):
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
        if all(rules.avoided_finder.find(normalize(form)) for form in (keyword.text, *keyword.forms)):
            number, match = next(iter(rules.avoided_finder.find(normalize(keyword.text)).items()))
            avoided = request.avoid[number]
            if not BanFinder([banned_forms(avoided)]).find(match.group()):
                raise InputError(
                    f'the keyword "{keyword.text}" holds an inflection of the avoided "{avoided}"; '
                    "remove one of them, or turn off inflect",
                    [index],
                )
            raise ImpossibleRequestError(
                f'impossible: the keyword "{keyword.text}" holds the avoided "{avoided}"; remove one of them', [index]
            )


def _check_writable(layout: Layout) -> None:
    """What is left once avoided words are ruled out: a keyword that is more than a sentence may hold."""
    if (level := layout.rules.level) and layout.unwritable:
        raise ImpossibleRequestError(
            f'impossible: the keyword "{layout.rules.keywords[layout.unwritable[0]].text}" is longer than the '
            f"{level.level.longest_sentence} words of a sentence at level {level.name}; shorten it, or raise the level",
            layout.unwritable[:1],
        )


def _check_grounded(rules: Rules) -> None:
    request = rules.request
    if request.document is None or request.allow_new or not request.keywords:
        return
    present = set(letter_runs(fold_characters(request.document)))

    def first_absent(form: str) -> str | None:
        words = (word for word in content_words(form, rules.language) if word not in present)
        absent = (word for word in words if word_family(word, rules.language).isdisjoint(present))
        return next(absent, None)

    ungrounded = [index for index, forms in enumerate(rules.forms) if all(map(first_absent, forms))]
    if ungrounded:
        several = len(ungrounded) > 1
        names = ", ".join(f'"{request.keywords[index].text}"' for index in ungrounded)
        words = " or ".join(dict.fromkeys(f'"{first_absent(rules.forms[index][0])}"' for index in ungrounded))
        raise InputError(
            f"the keyword{'s' * several} {names} {'are' if several else 'is'} not grounded: the document never uses "
            f"{words} in any form; choose {'others' if several else 'another keyword'}, or set allow_new (--allow-new)",
            ungrounded,
        )


def _most_affordable(layout: Layout) -> int:
    """The greatest length that leaves every word its fewest characters."""
    limit, opening = layout.rules.request.max_chars, layout.rules.opening
    if limit is None:
        return MAX_WORDS
    needs, room = CharacterNeeds(layout), limit - len(opening.text)

    def needed(total: int) -> float:
        return needs.to_finish(opening.text, opening.owed, layout.opening_repeats, total - opening.words, SMALLEST_WORD)

    return next((total for total in range(MAX_WORDS, opening.words - 1, -1) if needed(total) <= room), 0)


def _downward(lengths: tuple[int, int]) -> range:
    return range(lengths[1], lengths[0] - 1, -1)


def _fits(layout: Layout, keywords: int, lengths: tuple[int, int], limit_uses: bool = True) -> bool:
    return any(_totals(layout, keywords, _downward(lengths), limit_uses))


def _totals(layout: Layout, keywords: int, totals: range, limit_uses: bool = True) -> Iterator[int]:
    """Those at which these keywords fit, in the opening or after it."""
    rules, opening = layout.rules, layout.rules.opening
    fewest = fewest_words(rules)
    uses = layout.uses_after(layout.opening_counts, keywords) if limit_uses else NO_LIMITS
    placed = [
        (opening.firsts[keyword][1], position)
        for keyword in members(keywords & ~opening.owed)
        if (position := rules.keywords[keyword].position)
    ]
    for total in totals:
        layout.work += 1 + len(placed)
        if total < fewest or not all(in_position(word, total, position) for word, position in placed):
            continue
        if layout.fits(keywords & opening.owed, opening.words, total, uses):
            yield total
        elif layout.work > _WORK_PER_REQUEST and not layout.is_exact(keywords) and total != totals[-1]:
            layout.gave_up = True
            return


def _refusal(layout: Layout, keywords: int, lengths: tuple[int, int], exhaustive: bool) -> InputError:
    for_uses = bool(layout.contested or layout.repeated) and _fits(layout, keywords, lengths, limit_uses=False)
    if for_uses and layout.packs_greedily(keywords):
        opening, uses = layout.rules.opening, layout.uses_after(layout.opening_counts, keywords)
        owed = keywords & opening.owed
        exhaustive &= all(layout.too_full(owed, opening.words, total, uses) for total in _downward(lengths))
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
