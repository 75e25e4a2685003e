"""A text that is a list: how its items are set out, found again and judged."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from keywright.rules.matching import letter_runs
from keywright.rules.request import Request
from keywright.rules.result import Fault, Verdict
from keywright.rules.text import LIST_MARK, is_word, normalize

_BULLET = "• "  # a spreadsheet would take a hyphen for the start of a formula
_MARK = re.compile(rf"[^\S\n]*(?:{LIST_MARK}|[•◦▪‣]|(?:[-*]|\d{{1,2}}[.)])\t)\s*")
_LINE = re.compile(r"\S.*")
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_RULES_OF_ONE_ITEM = ("begin", "end", "ending", "headline")  # even where the others hold for the whole


def form_of(request: Request) -> str:
    return request.form or ("lines" if request.headline or request.per_word else "bullets")


def frame_of(request: Request) -> list[str]:
    """What stands before each item, and then what follows the last."""
    mark, space = {"bullets": (_BULLET, "\n"), "lines": ("", "\n"), "paragraphs": ("", "\n\n")}[form_of(request)]
    return [mark, *[space + mark] * (request.item_count - 1), ""]


def set_out(frame: Sequence[str], parts: Sequence[str]) -> str:
    return "".join(chain(*zip(frame, [*parts, ""], strict=True)))


def item_spans(text: str, form: str) -> list[tuple[int, int]]:
    """Without their bullets or numbers. Among bullets, a line that has none is a heading, or goes on from the last."""
    blocks = [block for block in (_PARAGRAPH if form == "paragraphs" else _LINE).finditer(text) if is_word(block[0])]
    marks = [_MARK.match(text, *block.span()) for block in blocks]
    ends = [block.start() + len(block[0].rstrip()) for block in blocks]
    if not (any(marks) if form == "bullets" else all(marks)):
        return [(block.start(), end) for block, end in zip(blocks, ends, strict=True)]
    spans: list[tuple[int, int]] = []
    for block, mark, end in zip(blocks, marks, ends, strict=True):
        if mark:
            spans.append((mark.end(), end))
        elif spans and text.count("\n", spans[-1][1], block.start()) == 1:
            spans[-1] = spans[-1][0], end
    return spans


def item_request(request: Request, number: int) -> Request:
    """What is asked of one item, counted from 0. Of rules for a whole list it has only the opening or the closing."""
    one = replace(request, items=None, form=None, each=False, per_word=False, n=None)
    if request.per_word:
        return replace(one, keywords=(request.keywords[number],))
    if request.each:
        return one
    begin, end = None if number else request.begin, request.end if number == request.item_count - 1 else None
    return replace(one, keywords=(), words=None, min_chars=None, max_chars=None, begin=begin, end=end)


def wording_of(item: str) -> tuple[str, ...]:
    """Two items are the same if they differ only in case or punctuation."""
    return tuple(letter_runs(normalize(item)))


def as_list(request: Request, whole: Verdict, check_item: Callable[[int, str], Verdict]) -> Verdict:
    """The verdict on a list, from that on its text as a whole."""
    spans = item_spans(whole.text, form_of(request))
    items = tuple(whole.text[start:end] for start, end in spans)
    faults = [
        *_list_faults(items, spans, request.item_count),
        *(fault for fault in whole.faults if not (request.is_each or fault.rule in _RULES_OF_ONE_ITEM)),
        *(
            _of_item(fault, number + 1, *spans[number])
            for number, item in enumerate(items[: request.item_count])
            for fault in check_item(number, item).faults
            if request.is_each or fault.rule in _RULES_OF_ONE_ITEM
        ),
    ]
    return replace(whole, faults=tuple(faults), items=items)


def _of_item(fault: Fault, number: int, start: int, end: int) -> Fault:
    """Where no words of its own are to blame, the whole item is."""
    if fault.start is not None and fault.end is not None:
        start, end = start + fault.start, start + fault.end
    return Fault(fault.rule, f"item {number}: {fault.message}", start, end)


def _list_faults(items: Sequence[str], spans: Sequence[tuple[int, int]], wanted: int) -> Iterator[Fault]:
    if len(items) != wanted:
        yield Fault("items", f"the list has {len(items)} item{'s' * (len(items) != 1)}, wanted {wanted}")
    firsts: dict[tuple[str, ...], int] = {}
    for number, item in enumerate(items[:wanted], 1):
        if (first := firsts.setdefault(wording_of(item), number)) != number:
            yield Fault("items", f"item {number} repeats item {first}", *spans[number - 1])
