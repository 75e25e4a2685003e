"""Choosing what a model reads of a document that is longer than its window."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from keywright.rules.inflection import content_words, word_family
from keywright.rules.matching import find_first
from keywright.rules.text import normalize, split_sentences

_LEAD_SENTENCES = 3
_MENTIONS_PER_KEYWORD = 3


def select_passages(document: str, keywords: Sequence[str], budget: int, cost: Callable[[str], int]) -> str:
    """The sentences that hold the keywords, then the lead and the most central ones, in document order.

    The costs of the chosen sentences sum to at most `budget`. A document that fits comes back whole.
    """
    # No piece is so large that the keywords' own passages could not all be taken.
    largest = max(1, budget // (len(keywords) + 1))
    sentences = split_sentences(document)
    if sum(map(cost, sentences)) <= budget:
        return document
    pieces = [piece for sentence in sentences for piece in _split_to_fit(sentence, largest, cost)]
    words = [content_words(text) for text, _ in pieces]
    centrality = _centrality(words)
    mentions = [_mentions(keyword, pieces, words, centrality) for keyword in keywords]

    best_mentions = [found[0] for found in mentions if found]
    lead = list(range(min(_LEAD_SENTENCES, len(pieces))))
    context = [max(index - 1, 0) for index in best_mentions]
    further_mentions = [index for found in mentions for index in found[1:_MENTIONS_PER_KEYWORD]]
    central = sorted(range(len(pieces)), key=lambda index: -centrality[index])

    chosen: dict[str, int] = {}
    for index in best_mentions + lead + context + further_mentions + central:
        text, size = pieces[index]
        if text not in chosen and size <= budget:
            chosen[text] = index
            budget -= size
    return " ".join(sorted(chosen, key=chosen.__getitem__))


def _split_to_fit(text: str, largest: int, cost: Callable[[str], int]) -> Iterator[tuple[str, int]]:
    size = cost(text)
    if size <= largest or len(text) < 2:
        yield text, size
        return
    words = text.split()
    parts, joint = (words, " ") if len(words) > 1 else (list(text), "")  # some scripts have no spaces
    for half in (parts[: len(parts) // 2], parts[len(parts) // 2 :]):
        yield from _split_to_fit(joint.join(half), largest, cost)


def _centrality(words: list[list[str]]) -> list[float]:
    """How much each sentence uses the document's recurring words, with a lean toward the opening."""
    frequency = Counter(word for sentence in words for word in set(sentence))
    return [
        sum(math.log(frequency[word]) for word in sorted(set(sentence)))
        / math.sqrt(len(sentence) + 5)
        * (1 + 3 / (index + 3))
        for index, sentence in enumerate(words)
    ]


def _mentions(
    keyword: str, pieces: list[tuple[str, int]], words: list[list[str]], centrality: list[float]
) -> list[int]:
    """The sentences that hold the keyword or part of it, the fullest match first."""
    families = [word_family(word) for word in content_words(keyword)]
    ranked = []
    for index, (text, _) in enumerate(pieces):
        shared = sum(not family.isdisjoint(words[index]) for family in families)
        whole = shared == len(families) and find_first(normalize(text), [keyword.lower()]) is not None
        if shared or whole:
            ranked.append((whole, shared, centrality[index], -index))
    return [-entry[-1] for entry in sorted(ranked, reverse=True)]
