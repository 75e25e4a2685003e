"""The Source rule: every number, name and quotation of a text is in what it was written from."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from keywright.errors import InputError
from keywright.rules.languages import ENGLISH
from keywright.rules.matching import letter_runs
from keywright.rules.names import Names
from keywright.rules.numerals import known_numbers, stated_numbers
from keywright.rules.wording import Flaw

MAX_QUOTATIONS = 500
QUOTE_CLOSERS = '"”»'  # each closes any quotation

# One that is never closed runs to the end of the text.
QUOTATION = re.compile(
    r"""(?:(?P<low>„)|[“«]|"(?<![^\s(\[—:]"))(?P<double>(?(low)[^"“”»]|[^"”»])*+)(?P<closer>["“”»])?"""
    r"""|'(?<![^\s(\[—]')(?!(?:em|til|tis|twas|n|cause)\b)(?=[^\W\d_])"""
    r"""(?P<single>(?:[^'"”»]|'(?=[^\W_]))*+)(?P<single_closer>.)?""",
    re.DOTALL,
)
_FIGURE_CHARACTERS = "0123456789,.:"
_OMISSION = re.compile(r"\.\.\.|…|\[[^][]{0,40}\]")


def in_quotation(text: str) -> bool:
    return any(not (match["closer"] or match["single_closer"]) for match in QUOTATION.finditer(text))


class SourceRule:
    def __init__(self, passages: list[str], title_case: bool, language: str = ENGLISH) -> None:
        """The passages are the source and the user's other words, their characters folded."""
        self._source = "\n.\n".join(passages)
        self._numbers = known_numbers(self._source)
        self._names = Names(self._source, title_case, language)
        self._is_quoted = lru_cache(maxsize=4096)(self._find_quoted)

    def flaws(self, text: str, since: int = 0) -> Iterator[Flaw]:
        since = max(text.rfind(". ", 0, since), 0)  # no number or name reaches past one
        for start, end, readings in stated_numbers(text, since):
            if readings.isdisjoint(self._numbers):
                yield Flaw("number", start, end)
        yield from (Flaw("name", *span) for span in self._names.missing(text, since))
        parts = 0
        for match in QUOTATION.finditer(text):
            group = "single" if match["double"] is None else "double"
            if match.end() > since:
                pieces = _OMISSION.split(match[group])
                if (parts := parts + len(pieces)) > MAX_QUOTATIONS:
                    raise InputError(
                        f"the text has over {MAX_QUOTATIONS} quotations, the limit for one with a source; "
                        "check it in parts"
                    )
                if not all(map(self._is_quoted, pieces)):
                    yield Flaw("quotation", *match.span(group))

    def may_mend(self, text: str, flaw: Flaw) -> bool:
        begun = text[flaw.start :]
        if flaw.kind == "quotation":
            *whole, last = _OMISSION.split(begun)
            is_open = flaw.end == len(text) and last[-1:].isalnum()
            return is_open and all(map(self._is_quoted, whole)) and _spaced(last)[:-1] in self._words
        if flaw.kind == "number" and not begun.strip(_FIGURE_CHARACTERS):  # "1,5" may become "1,500"
            figures = text[len(text.rstrip(_FIGURE_CHARACTERS)) :]
            return " " + "".join(filter(str.isdigit, figures)) in self._figures
        if text[flaw.end :] not in ("", ".", "-"):
            return False
        # "Ten" may become "tennis".
        return flaw.kind == "number" or self._names.may_become_known(text, flaw.start)

    def describe(self, text: str, flaw: Flaw) -> str:
        return f'the {flaw.kind} "{flaw.excerpt(text)}" is not in the source'

    @cached_property
    def _words(self) -> str:
        return _spaced(self._source)

    @cached_property
    def _figures(self) -> str:
        return "".join(f" {number:f}00".replace(".", "") for number in self._numbers)

    def _find_quoted(self, words: str) -> bool:
        return _spaced(words) == " " or _spaced(words) in self._words


def _spaced(text: str) -> str:
    """Its words without case or punctuation, each between spaces."""
    return " ".join(["", *letter_runs(text), ""])
