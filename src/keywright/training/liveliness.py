"""Choosing the stories that are told with most variety. A short run reads few stories, and writes like those."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean, pstdev

from keywright.rules.text import split_sentences

_WORD = re.compile(r"[\w']+")
_COMMA_BETWEEN_CLAUSES = re.compile(r"(?:\S+ ){3}\S+,")  # "One day," is too early to count
_LENGTH_STEP = 5  # words
_LONG_STORY = 80


def liveliest(stories: Iterable[tuple[int, str]], count: int) -> list[int]:
    """The numbers of the best stories. Each competes with those of its own length, since short ones repeat less."""
    by_length = defaultdict(list)
    for number, text in stories:
        by_length[min(len(text.split()), _LONG_STORY) // _LENGTH_STEP].append((-_liveliness(text), number))
    standings = [
        ((place + 0.5) / len(peers), number)
        for peers in by_length.values()
        for place, (_, number) in enumerate(sorted(peers))
    ]
    return sorted(number for _, number in sorted(standings)[:count])


def _liveliness(text: str) -> float:
    """Variety in words, in how sentences open, in their lengths and in their build."""
    written = split_sentences(text)
    sentences = [words for sentence in written if (words := _WORD.findall(sentence.lower()))]
    if len(sentences) < 2:
        return 0.0
    sizes = list(map(len, sentences))
    uses = Counter(word for words in sentences for word in words)
    openings = len({words[0] for words in sentences}) / len(sentences)
    compound = fmean(bool(_COMMA_BETWEEN_CLAUSES.search(sentence)) for sentence in written)
    rhythm = min(pstdev(sizes) / fmean(sizes), 0.4)
    return len(uses) / sum(sizes) + 0.5 * (openings + rhythm + min(compound, 0.4))
