"""Deciding, before any model loads, whether a request can be met, and at what length."""

import math
from itertools import combinations

from keywright.errors import ImpossibleRequestError, InputError, TooTightError
from keywright.rules.checking import Rules
from keywright.rules.inflection import content_words, word_family
from keywright.rules.layout import EXACT_KEYWORDS, Layout, members
from keywright.rules.matching import find_first, letter_runs
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.text import count_words, fold_characters, lower_case, normalize

_DEFAULT_WORDS = {"story": (45, 75), "summary": (40, 70), "text": (40, 90)}
_WORDS_PER_KEYWORD_WORD = 5
_WORK_PER_REQUEST = 300_000
_KEYWORDS_NAMED = 10


def plan(request: Request) -> tuple[int, int]:
    """The range of lengths to write in. Raises an `InputError` that names the clash if there is none."""
    rules = Rules(request)
    _check_grounded(rules)
    _check_not_avoided(rules)
    layout = Layout(rules)
    ranges = [request.words] if request.words else _default_ranges(request)
    # Most clashes lie between two keywords, and those are proved quickly however many others there are.
    singles = [1 << keyword for keyword in members(layout.everything)]
    for few in [*singles, *map(sum, combinations(singles, 2))]:
        if not _fits(layout, few, ranges[-1]):
            raise _refusal(layout, few, ranges[-1], exhaustive=True)
    for lengths in ranges:
        if _fits(layout, layout.everything, lengths):
            return lengths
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


def _default_ranges(request: Request) -> list[tuple[int, int]]:
    """Ever longer ranges, from the task's usual one; the last holds every length."""
    shortest, longest = _DEFAULT_WORDS[request.task]
    spread = longest / shortest
    if request.document is not None:
        shortest = min(shortest, math.ceil(count_words(request.document) / 3))
    keyword_words = sum(count_words(keyword.text) for keyword in request.keywords)
    shortest = max(shortest, _WORDS_PER_KEYWORD_WORD * len(request.keywords) + keyword_words, 5)
    ranges = []
    while (longest := math.ceil(shortest * spread)) < MAX_WORDS:
        ranges.append((shortest, longest))
        shortest = longest
    return [*ranges, (1, MAX_WORDS)]


def _fits(layout: Layout, keywords: int, lengths: tuple[int, int]) -> bool:
    for total in range(lengths[1], lengths[0] - 1, -1):
        if layout.fits(keywords, 0, total):
            return True
        if layout.work > _WORK_PER_REQUEST and keywords.bit_count() > EXACT_KEYWORDS and total > lengths[0]:
            layout.gave_up = True
            break
    return False


def _refusal(layout: Layout, keywords: int, lengths: tuple[int, int], exhaustive: bool) -> InputError:
    request = layout.rules.request
    clash = list(members(keywords))
    names = [str(request.keywords[keyword]) for keyword in clash[:_KEYWORDS_NAMED]]
    if len(clash) > _KEYWORDS_NAMED:
        names.append(f"{len(clash) - _KEYWORDS_NAMED} more")
    listing = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    in_order = request.ordered and len(clash) > 1
    room = f"{lengths[0]}" if lengths[0] == lengths[1] else f"{lengths[0]}-{lengths[1]}"
    where = f"in a text of {room} word{'s' * (room != '1')}{', in that order' if in_order else ''}"
    advice = ", ".join(
        step
        for step, applies in [
            ("allow other lengths", request.words is not None),
            ("widen or move a position", any(request.keywords[keyword].position for keyword in clash)),
            ("drop the order", in_order),
        ]
        if applies
    )
    advice = f"{advice}, or drop a keyword" if advice else "drop a keyword"
    pairs = [(layout.rules.forms[a], layout.rules.forms[b]) for a, b in combinations(clash, 2)]
    if not exhaustive or any(_may_overlap(*pair) for pair in pairs):
        return TooTightError(f"too tight: no layout was found for {listing} {where}; {advice}", clash)
    nested = " (one lies inside another, and the first occurrence counts)" * any(_nested(*pair) for pair in pairs)
    return ImpossibleRequestError(f"impossible: there is no room for {listing} {where}{nested}; {advice}", clash)


def _smallest_clash(layout: Layout, lengths: tuple[int, int]) -> int:
    """Drop each keyword without which the rest still clash, for as long as that is quick."""
    clash = layout.everything
    for keyword in reversed(list(members(clash))):
        if layout.work > _WORK_PER_REQUEST:
            break
        if not _fits(layout, clash ^ 1 << keyword, lengths) and not layout.gave_up:
            clash ^= 1 << keyword
    return clash


def _nested(forms: list[str], others: list[str]) -> bool:
    return all(find_first(form, others) for form in forms) or all(find_first(other, forms) for other in others)


def _may_overlap(forms: list[str], others: list[str]) -> bool:
    """Whether two keywords could share words in a way that the layout does not try."""
    return not set(letter_runs(" ".join(forms))).isdisjoint(letter_runs(" ".join(others))) and not _nested(
        forms, others
    )
