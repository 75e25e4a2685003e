"""The document's own ways to reach each keyword.

A keyword is true where the document says it. A summary that starts along one of those sentences at the right moment
arrives at the keyword inside its window, and need not jam it into a sentence about something else.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from keywright.rules.checking import Rules
from keywright.rules.inflection import content_words
from keywright.rules.matching import find_first
from keywright.rules.text import capitalize, count_words, lower_case, normalize, split_sentences
from keywright.writing.style import at_sentence_end

_PATHS_PER_KEYWORD = 4
_LONGEST_PATH = 30  # words
_WORDS_TO_JOIN = 2  # a text is on a path when it ends in this many of the path's words
_CLAUSE_START = re.compile(r"(?:^|(?<=[,:)] )|(?<=-- )|(?<= that )|(?<= said )|(?<= and )|(?<= but ))(?=[^\W_])")


class SourcePaths:
    def __init__(self, rules: Rules) -> None:
        sentences = [normalize(sentence) for sentence in split_sentences(rules.request.document or "")]
        self._leads = [_leads(forms, sentences) for forms in rules.forms]

    def next_words(self, keyword: int, text: str, delays: range) -> list[str]:
        """For each path on which the keyword follows `text` after one of `delays` words, what comes next."""
        rests = (rest for lead in self._leads[keyword] for rest in _rests(lead, text))
        return [
            " " * rest.startswith(" ") + next(iter(rest.split()), "")
            for rest in rests
            if count_words(rest.partition(" ")[2]) in delays
        ]


def _leads(forms: list[str], sentences: list[str]) -> list[str]:
    """What stands before the keyword in the first sentences that hold it, or else that hold its first content word."""
    for wanted in (forms, content_words(forms[0])[:1]):
        lower = list(map(lower_case, wanted))
        starts = ((sentence, match.start()) for sentence in sentences if (match := find_first(sentence, lower)))
        found = zip(range(_PATHS_PER_KEYWORD), starts, strict=False)
        if leads := [" ".join(sentence[:start].split()[-_LONGEST_PATH:]) for _, (sentence, start) in found]:
            return leads
    return []


def _rests(lead: str, text: str) -> Iterator[str]:
    """The ways in which the text can go on along `lead`, each up to the keyword."""
    starts = _clause_starts(lead)
    *earlier, last = text.rsplit(" ", _WORDS_TO_JOIN)[-_WORDS_TO_JOIN:]
    if not text or at_sentence_end(text):
        yield from (" " + capitalize(lead[start:]) for start in starts)
    elif not earlier or at_sentence_end(text[: -len(last) or None]):
        yield from (lead[start + len(last) :] for start in starts if capitalize(lead[start:]).startswith(last))
    elif (at := lower_case(" " + lead).rfind(tail := lower_case(" ".join(["", *earlier, last])))) >= 0:
        yield lead[at + len(tail) - 1 :]


@lru_cache(maxsize=1024)
def _clause_starts(lead: str) -> list[int]:
    return [clause.start() for clause in _CLAUSE_START.finditer(lead)] or [0]
