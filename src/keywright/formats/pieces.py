"""A text cut into its keywords and what lies between them."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from keywright.rules.matching import find_first
from keywright.rules.result import Placement, Verdict
from keywright.rules.text import normalize, original_spans


class Piece(NamedTuple):
    text: str
    keyword: str | None = None  # as the user typed it


def found_forms(placement: Placement) -> list[str]:
    return [placement.text, placement.matched or placement.text]


def cut(verdict: Verdict, forms_of: Callable[[Placement], list[str]] = found_forms) -> Iterator[Piece]:
    """Every occurrence of a keyword is a piece. Those that overlap are one."""
    text = "\n".join(unicodedata.normalize("NFC", verdict.text).strip().splitlines())
    plain = normalize(text)
    found = [
        (span, placement.text)
        for placement in verdict.keywords
        for form in dict.fromkeys(forms_of(placement))
        for span in _occurrences(plain, form)
    ]
    in_text = original_spans(text, (span for span, _ in found))
    spans = [(*span, keyword) for span, (_, keyword) in zip(in_text, found, strict=True)]
    merged: list[tuple[int, int, str]] = []
    for start, end, keyword in sorted(spans, key=lambda span: (span[0], -span[1], text[span[0] : span[1]] != span[2])):
        if not merged or start > merged[-1][1]:
            merged.append((start, end, keyword))
        elif end > merged[-1][1]:
            first = merged.pop()[0]
            merged.append((first, end, text[first:end]))
    done = 0
    for start, end, keyword in merged:
        yield from (Piece(text[done:start]), Piece(text[start:end], keyword))
        done = end
    yield Piece(text[done:])


def _occurrences(plain: str, form: str) -> Iterator[tuple[int, int]]:
    done = 0
    while match := find_first(plain[done:], [form]):
        yield done + match.start(), done + match.end()
        done += match.end()
