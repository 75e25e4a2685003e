"""RAKE (Rose et al., 2010) as the ranked-keywords paper ran it: rake-nltk, without repeated phrases."""

import re
import string
from collections import Counter
from itertools import groupby

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import compose, is_word, split_sentences

MOST_KEYWORDS = 10

_TOKEN = re.compile(r"\w+|[^\w\s]+")
_BREAKS = STOP_WORDS | frozenset(string.punctuation)


def paper_keywords(text: str) -> list[str]:
    """The words that stand alone between stop words, in lower case.

    RAKE scores each of them 1, so its tie-break leaves them in reverse alphabetical order. A cluster of punctuation
    such as `--` joins its neighbours into a phrase, as in rake-nltk, but is never itself a keyword.
    """
    return sorted((first for first, *others in _phrases(text) if not others and is_word(first)), reverse=True)


def paper_phrases(text: str) -> list[str]:
    """Phrases of any length, each scored by the sum of its words' degree over frequency."""
    phrases = _phrases(text)
    frequency = Counter(word for phrase in phrases for word in phrase)
    degree = Counter[str]()
    for phrase in phrases:
        for word in phrase:
            degree[word] += len(phrase)
    scored = [(sum(degree[word] / frequency[word] for word in phrase), " ".join(phrase)) for phrase in phrases]
    return [phrase for _, phrase in sorted(scored, reverse=True) if is_word(phrase)]


def _phrases(text: str) -> set[tuple[str, ...]]:
    # To rake-nltk, a line break ends nothing.
    return {
        tuple(run)
        for sentence in split_sentences(" ".join(compose(text).split()))
        for is_break, run in groupby(map(str.lower, _TOKEN.findall(sentence)), _BREAKS.__contains__)
        if not is_break
    }
