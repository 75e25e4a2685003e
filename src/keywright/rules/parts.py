"""Planning a text that is written in parts: a list, a message, or a text with a closing.

Each part is a small request of its own, so the guard needs to know nothing of them.
"""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from keywright.errors import ImpossibleRequestError, InputError, TooTightError
from keywright.rules import shares
from keywright.rules.characters import with_room_for
from keywright.rules.checking import Rules
from keywright.rules.inflection import word_family
from keywright.rules.items import form_of, frame_of, item_request, item_spans
from keywright.rules.languages import stop_words
from keywright.rules.matching import letter_runs
from keywright.rules.messages import greetings_for, implies_message, second_greetings, sign_offs_for, split_greeting
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.text import count_words

if TYPE_CHECKING:
    from keywright.rules.planning import Plan

Planner = Callable[[Request], "Plan"]

_USUAL_WORDS = {"bullets": (6, 20), "lines": (6, 20), "paragraphs": (25, 70), "headline": (4, 12)}
_FEWEST_FROM_A_SOURCE = 2  # words; the facts decide the length
_CHARACTERS_OF_A_LONG_WORD = 10


def plan_in_parts(request: Request, plan_whole: Planner) -> "Plan":
    """`plan_whole` plans a text that is written in one piece, as most are."""
    _check_closing(request)
    if request.is_each:
        return _plan_each(
            request, cache(lambda item: plan_in_parts(item, plan_whole) if item.end else plan_whole(item))
        )
    if request.text is not None and request.item_count:
        _items_to_fit(request)
    if implies_message(request):
        whole = plan_whole(request)
        with contextlib.suppress(InputError):  # the rules come before a greeting that nobody asked for
            return _plan_shares(whole, *_message(request), plan_whole)
        return whole
    is_fitted_whole = request.text is not None and (request.item_count or request.form)
    if is_fitted_whole or not (request.item_count or request.form or request.end):
        return plan_whole(request)
    # This proves the clashes that no sharing out could mend.
    whole = plan_whole(replace(request, headline=False) if request.item_count else request)
    whole = replace(whole, request=request, rules=Rules(request))
    return _plan_shares(whole, *(_message if request.form == "message" else _items_or_body)(request), plan_whole)


def _plan_each(request: Request, plan_item: Planner) -> "Plan":
    count, items, frame = request.item_count, list["Plan"](), frame_of(request)
    if request.words and count * request.words[1] > MAX_WORDS:
        raise InputError(
            f"{count} items of up to {request.words[1]:,} words are over the limit of {MAX_WORDS:,} words for a text; "
            "ask for fewer or shorter ones"
        )
    asked = [item_request(request, number) for number in range(count)]
    if request.per_word:
        asked = [replace(item, avoid=(*item.avoid, *_other_words(request, item))) for item in asked]
    if (text := request.text) is not None:
        edges = [0, *chain(*(spans := _items_to_fit(request))), len(text)]
        frame = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        asked = [replace(item, text=text[slice(*span)]) for item, span in zip(asked, spans, strict=True)]
    for number, item in enumerate(asked):
        try:
            items.append(plan_item(item if item.words or text else replace(item, words=_usual_words(item, request))))
        except InputError as error:
            error.keywords = (number,) if request.per_word else error.keywords
            raise
    lengths = min(item.lengths[0] for item in items), max(item.lengths[1] for item in items)
    return replace(
        items[0], request=request, rules=Rules(request), lengths=lengths, parts=tuple(items), frame=tuple(frame)
    )


def _other_words(request: Request, item: Request) -> list[str]:
    """Of a word list, those that one word's sentence is better without: in a gap-fill, each would be a second blank."""
    (own,), language = item.keywords, request.language_code
    given = " ".join([own.text, *own.forms, item.begin or "", item.end or "", item.text or ""])
    taken = {form for word in letter_runs(given) for form in (word, *word_family(word, language))}
    others = (keyword.text for keyword in request.keywords if keyword.text.lower() not in stop_words(language))
    return [other for other in others if taken.isdisjoint(letter_runs(other))]


def _plan_shares(whole: "Plan", parts: list[Request], frame: list[str], plan_part: Planner) -> "Plan":
    request, fixed = whole.request, count_words(" ".join(frame))
    reason = "no lengths were found for them that keep every keyword in its place"
    try:
        parts = shares.with_characters(request, shares.with_keywords(whole.rules, parts, frame), frame)
        ranges = _ranges(request, parts, frame, plan_part)
    except InputError as error:
        ranges, reason = [], str(error)
    if ranges and any(keyword.position for keyword in request.keywords):
        tries = list(shares.placings(parts, ranges, frame))
    elif ranges and (request.words or request.item_count):
        tries = [[replace(part, words=own) for part, own in zip(parts, ranges, strict=True)]]
    else:
        tries = [parts] if ranges else []
    for placed in tries:
        try:
            plans = tuple(map(plan_part, placed))
        except InputError as error:
            reason = str(error)
            continue
        low, high = (fixed + sum(plan.lengths[end] for plan in plans) for end in (0, 1))
        if shares.frame_keeps_places(whole.rules, placed, frame, (low, high)):
            return replace(whole, lengths=request.words or (low, high), parts=plans, frame=tuple(frame))
    around = f"{len(parts)} items" if request.item_count else "the text and its fixed opening or closing words"
    each = "; if the rules are for every item, set each (--each)" * bool(request.item_count)
    reason = reason.removeprefix("impossible: ").removeprefix("too tight: ")
    reason = re.sub(r"(?<=raise max_chars) to about [\d,]*\d", "", reason)  # that figure is for one part alone
    raise TooTightError(f"too tight: the rules cannot be shared out over {around}: {reason}{each}")


def _ranges(request: Request, parts: list[Request], frame: list[str], plan_part: Planner) -> list[shares.Range]:
    if request.words:
        ranges = shares.word_ranges(request.words, parts, frame)
        if any(low > high for low, high in ranges):
            raise InputError(f"{request.words[1]:,} words are too few; allow more")
        return ranges
    if request.item_count:
        return [_usual_words(part, request) for part in parts]
    unplaced = (replace(part, keywords=tuple(replace(own, position=None) for own in part.keywords)) for part in parts)
    return [plan_part(part).lengths for part in unplaced]


def _usual_words(item: Request, whole: Request) -> shares.Range:
    low, high = _USUAL_WORDS["headline" if item.headline else form_of(whole)]
    low = _FEWEST_FROM_A_SOURCE if item.source else low
    if item.max_chars:
        low = min(low, max(item.max_chars // _CHARACTERS_OF_A_LONG_WORD, 1))
    given = count_words(" ".join([item.begin or "", item.end or "", *(keyword.text for keyword in item.keywords)]))
    high = min(max(high, 3 * given), MAX_WORDS // whole.item_count)
    return with_room_for(item.min_chars, (min(low, high), high))


def _items_or_body(request: Request) -> tuple[list[Request], list[str]]:
    """The parts, with no rule yet that is to be shared out, and the fixed text around them."""
    closing, text = (request.end or "").strip(), request.text
    listed = request if request.item_count else replace(request, items=1, form="lines")
    parts = [replace(item_request(listed, number), end=None) for number in range(listed.item_count)]
    space = "" if closing[:1] in ",;:.!?" else "\n\n" if "\n" in (request.end or "").rstrip() else " "
    if text is not None and text.rstrip().endswith(closing) and (body := text.rstrip().removesuffix(closing)).strip():
        parts, space = [replace(parts[0], text=body.rstrip())], body[len(body.rstrip()) :]
    if request.item_count:
        space, closing = space and " ", " ".join(closing.split())
    return parts, [*frame_of(listed)[:-1], space + closing]


def _message(request: Request) -> tuple[list[Request], list[str]]:
    rules = Rules(replace(request, keywords=(), form=None, begin=None, end=None))

    def allowed(choices: Sequence[str], field: str) -> str:
        for words in choices:
            if not any(fault.rule in ("avoid", *rules.wording) for fault in rules.check(words).faults):
                return words
        reason = (
            f'the rules allow none of "{" ".join(choices)}"' if choices else "no greetings of this language are known"
        )
        raise InputError(f"{reason}; give your own as the message's {field}")

    greeting, rest = (
        split_greeting(request.begin) if request.begin else (allowed(greetings_for(request), "begin"), None)
    )
    body = replace(item_request(replace(request, items=1), 0), begin=rest, end=None)
    body = replace(body, avoid=(*body.avoid, *second_greetings(replace(request, begin=rest))))
    return [body], [f"{greeting}\n\n", f"\n\n{(request.end or allowed(sign_offs_for(request), 'end')).strip()}"]


def _items_to_fit(request: Request) -> list[tuple[int, int]]:
    spans = item_spans(request.text or "", form_of(request))
    if len(spans) != request.item_count:
        raise InputError(
            f"a fit neither adds nor removes items, and the text has {len(spans)} where {request.item_count} are "
            "wanted; change one or the other"
        )
    return spans


def _check_closing(request: Request) -> None:
    if request.end is None:
        return
    alone = Rules(replace(request, items=None, per_word=False, each=False))
    for fault in alone.check(request.end).faults:
        if fault.rule in ("avoid", "headline", *alone.wording):
            raise ImpossibleRequestError(f"impossible: in the closing (end), {fault.message}; change one or the other")
    if request.max_chars and len(request.end.strip()) > request.max_chars:
        raise ImpossibleRequestError(
            f"impossible: the closing has {len(request.end.strip()):,} characters; shorten it, or raise max_chars"
        )
    if request.words and count_words(request.end) > request.words[1]:
        raise ImpossibleRequestError(
            f"impossible: the closing has {count_words(request.end):,} words, and the whole text may have "
            f"{request.words[1]:,}; shorten it, or allow more words"
        )
