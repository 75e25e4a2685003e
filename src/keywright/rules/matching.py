"""Finding whole keywords in normalized text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from keywright.rules.text import capitalize, is_letter, normalize

_LETTER_RUN = re.compile(r"[^\W_]+")


def letter_runs(text: str) -> list[str]:
    """The runs of letters and digits, folded at least as widely as a case-blind match folds them."""
    return [run.upper().casefold().replace("\u0307", "") for run in _LETTER_RUN.findall(text)]


def spellings(form: str) -> list[str]:
    """A form as typed and, if its first word is in lower case, as it would open a sentence."""
    raised = capitalize(form)
    return [form, raised] if form.split()[0].islower() and raised != form else [form]


def find_first(text: str, forms: Iterable[str]) -> re.Match[str] | None:
    """The earliest whole occurrence of any form; the longest, where several start together."""
    matches = filter(None, (_find_form(text, form) for form in forms))
    return min(matches, key=lambda match: (match.start(), -match.end()), default=None)


def count_occurrences(text: str, forms: Iterable[str]) -> int:
    """Whole occurrences of any form. Those that overlap count once: "Dr. Lee" is not also a "Lee"."""
    matches = []
    for form in forms:
        start = 0
        while match := _find_form(text, form, start):
            matches.append(match)
            start = match.start() + 1
    count = counted_to = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= counted_to:
            count, counted_to = count + 1, match.end()
    return count


class PhraseFinder:
    """Looks for many phrases at once, trying only those whose last word is in the text."""

    def __init__(self, phrases: Sequence[Sequence[str]]) -> None:
        """Each phrase is given as its forms."""
        self._by_last_run: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for number, forms in enumerate(phrases):
            for form in map(normalize, forms):
                self._by_last_run[letter_runs(form)[-1]].append((number, form))

    def find(self, text: str) -> dict[int, re.Match[str]]:
        """The first occurrence of each phrase that occurs, by the phrase's number."""
        candidates: dict[int, list[str]] = defaultdict(list)
        for run in set(letter_runs(text)):
            for number, form in self._by_last_run.get(run, ()):
                candidates[number].append(form)
        return {number: match for number in sorted(candidates) if (match := find_first(text, candidates[number]))}


@lru_cache(maxsize=8192)
def _pattern(form: str) -> re.Pattern[str]:
    form = normalize(form)
    if form == form.lower():
        return re.compile(re.escape(form), re.IGNORECASE)
    return re.compile("|".join(map(re.escape, spellings(form))))


def _find_form(text: str, form: str, start: int = 0) -> re.Match[str] | None:
    pattern = _pattern(form)
    while match := pattern.search(text, start):
        if _can_start(text, match.start()) and _can_end(text, match.end()):
            return match
        start = match.start() + 1
    return None


def _character(text: str, at: int) -> str:
    return text[at] if 0 <= at < len(text) else " "


def _is_letter(text: str, at: int) -> bool:
    return 0 <= at < len(text) and is_letter(text[at])


def _is_number_separator(text: str, at: int) -> bool:
    return (
        _character(text, at) in ".," and _character(text, at - 1).isdecimal() and _character(text, at + 1).isdecimal()
    )


def _can_start(text: str, at: int) -> bool:
    in_contraction = _character(text, at - 1) == "'" and _is_letter(text, at - 2)
    return not (_is_letter(text, at - 1) or in_contraction or _is_number_separator(text, at - 1))


def _can_end(text: str, at: int) -> bool:
    if _character(text, at) == "'" and _is_letter(text, at + 1):
        return text[at + 1] in "sS" and not _is_letter(text, at + 2)  # a possessive, not "can't"
    return not (_is_letter(text, at) or _is_number_separator(text, at))
