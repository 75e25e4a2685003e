"""RAKE (Rose et al., 2010) as the ranked-keywords paper ran it: rake-nltk, keeping phrases of one word."""

import re
import string
from itertools import groupby

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import split_sentences

MOST_KEYWORDS = 10

_TOKEN = re.compile(r"\w+|[^\w\s]+")
_BREAKS = STOP_WORDS | frozenset(string.punctuation)


def paper_keywords(text: str) -> list[str]:
    """The words that stand alone between stop words, in lower case.

    RAKE scores each of them 1, so its tie-break leaves them in reverse alphabetical order. A cluster of punctuation
    such as `--` joins its neighbours into a phrase, as in rake-nltk, but is never itself a keyword.
    """
    lone = set()
    for sentence in split_sentences(text):
        for is_break, run in groupby(_TOKEN.findall(sentence.lower()), _BREAKS.__contains__):
            first, *others = run
            if not (is_break or others) and any(map(str.isalnum, first)):
                lone.add(first)
    return sorted(lone, reverse=True)
