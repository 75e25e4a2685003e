"""The keyword-positions paper's sampler: phrases of one to three words, drawn evenly from a text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

from keywright.keywords.counting import Counting, Word, split_words
from keywright.rules.matching import find_first
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import is_word, normalize, word_index

LONGEST_PHRASE = 3
FREQUENT_WORDS = 100

_CLITICS = frozenset({"'s", "n't", "'m", "'d", "'re", "'ve", "'ll"})
_INSIDE_PUNCTUATION = re.compile(r"[^\W_](?:.*[^\W_])?")


@dataclass(frozen=True)
class Phrase:
    text: str  # as it stands in the normalized text
    start: int  # the character offset of its first occurrence there
    position: int  # the lower edge, in percent, of the tenth where it first occurs
    drawn_position: int  # the same for the occurrence that was drawn, which the paper trains on


@dataclass(frozen=True)
class Draw:
    phrases: list[Phrase]  # in random order
    length: int  # of the whole text, in the sampler's way of counting


def frequent_words(texts: Iterable[str], counting: Counting, limit: int = FREQUENT_WORDS) -> list[str]:
    """The commonest words of a training corpus, which the paper treats as stop words."""
    counts = Counter(word.text.lower() for text in texts for word in _words(normalize(text), counting))
    return [word for word, _ in counts.most_common(limit)]


class PhraseSampler:
    """Draws phrases that do not open with a stop word and do not contain one another."""

    def __init__(self, counting: Counting, frequent: Iterable[str] = ()) -> None:
        self._counting = counting
        self._stop_words = STOP_WORDS | _CLITICS | frozenset(frequent)

    def draw(self, text: str, count: int, random: Random, *, refill: bool = True) -> Draw:
        """Up to `count` phrases; fewer if the text cannot supply them.

        A phrase that clashes with an earlier one is replaced, as for the paper's tests, or with `refill` off simply
        dropped, as in its training.
        """
        text = normalize(text)
        words = _words(text, self._counting)
        spans = list(self._candidates(words))
        random.shuffle(spans)
        phrases: list[Phrase] = []
        for first, size in spans if refill else spans[:count]:
            if len(phrases) == count:
                break
            phrase = self._locate(text, words, first, size)
            if phrase and not any(phrase.text in other.text or other.text in phrase.text for other in phrases):
                phrases.append(phrase)
        return Draw(phrases, len(words))

    def _candidates(self, words: list[Word]) -> Iterator[tuple[int, int]]:
        for first, word in enumerate(words):
            if is_word(word.text) and word.text.lower() not in self._stop_words:
                for size in range(1, min(LONGEST_PHRASE, len(words) - first) + 1):
                    yield first, size

    def _locate(self, text: str, words: list[Word], first: int, size: int) -> Phrase | None:
        phrase = text[words[first].start : words[first + size - 1].end]
        if self._counting == "paper":
            tokens = [word.text for word in words]
            index = next(at for at in range(first + 1) if tokens[at : at + size] == tokens[first : first + size])
            start = words[index].start
        elif match := find_first(text, [phrase]):
            index, start = word_index(text, match.start()), match.start()
        else:
            return None
        return Phrase(phrase, start, 10 * index // len(words) * 10, 10 * first // len(words) * 10)


def _words(text: str, counting: Counting) -> list[Word]:
    """The text's words; the contract's lose the punctuation at their edges."""
    words = split_words(text, counting)
    if counting == "paper":
        return words
    cores = (_INSIDE_PUNCTUATION.search(text, word.start, word.end) for word in words)
    return [Word(core.group(), *core.span()) for core in cores if core]
