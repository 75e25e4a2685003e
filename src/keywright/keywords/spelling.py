"""Near-spellings of keywords. Denied "accordion" until its place, a model writes "accordian", or "pass port"."""

import re
from difflib import get_close_matches
from functools import cache

from keywright.rules.capitals import in_dictionary
from keywright.rules.checking import Rules
from keywright.rules.languages import frequencies
from keywright.rules.matching import letter_runs

_SHORTEST = 5  # letters; a shorter word is near too many others
_LAST_WORDS = re.compile(r"(?:([^\W\d_]+) )?([^\W\d_]+)$")


class NearSpellings:
    def __init__(self, rules: Rules) -> None:
        request = rules.request
        self._keywords = {word for word in letter_runs(" ".join(rules.spellings)) if len(word) >= _SHORTEST}
        self._given = set(letter_runs(" ".join(filter(None, [request.source, request.prompt, request.begin]))))
        self._language = rules.language
        self._is_misspelt = cache(self._misspells)

    def ends(self, text: str) -> bool:
        """Whether one is the last word of a text, or its last two."""
        if not (self._keywords and (last := _LAST_WORDS.search(text[-60:].upper()))):
            return False
        before, word = (last[1] or "").casefold(), last[2].casefold()
        return bool(before and before + word in self._keywords) or self._is_misspelt(word) or self._is_cut(before)

    def _is_cut(self, word: str) -> bool:
        """As "chol" is, for "cholera"."""
        whole = next((own for own in self._keywords if own.startswith(word)), word) if len(word) > 3 else word
        return (
            word not in {whole, *self._keywords}
            and word not in self._given
            and not _is_word(word, whole, self._language)
        )

    def _misspells(self, word: str) -> bool:
        if len(word) < _SHORTEST or word in self._given or any(own.startswith(word) for own in self._keywords):
            return False
        near = get_close_matches(word, self._keywords, 1, 0.8)
        return bool(near) and not _is_word(word, near[0], self._language)


def _is_word(word: str, near: str, language: str) -> bool:
    """Common misspellings are in a list of frequencies too, but far below the right spelling."""
    shares = frequencies(language)
    is_usual = shares.get(word, 0) > max(shares.get(near, 0) / 5, 1e-7)
    return in_dictionary(word, language) or is_usual or not shares
