"""A text cut into its keywords and what lies between them."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from keywright.rules.matching import PhraseFinder, members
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
    finder = PhraseFinder([forms_of(placement) for placement in verdict.keywords])
    found = list(finder.occurrences(normalize(text)))
    runs: list[tuple[int, int, str | None]] = []  # with no keyword, where several overlap
    for (start, end), (_, _, mask) in zip(original_spans(text, (each[:2] for each in found)), found, strict=True):
        if not runs or start > runs[-1][1]:
            typed = [verdict.keywords[number].text for number in members(mask)]
            runs.append((start, end, text[start:end] if text[start:end] in typed else typed[0]))
        elif end > runs[-1][1]:
            runs[-1] = runs[-1][0], end, None
    done = 0
    for start, end, keyword in runs:
        yield from (Piece(text[done:start]), Piece(text[start:end], keyword or text[start:end]))
        done = end
    yield Piece(text[done:])
