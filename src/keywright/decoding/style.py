"""Preferences about how a text reads. None is a rule: each gives way when nothing else is left."""

import math
import re
from collections.abc import Collection
from functools import lru_cache

from keywright.rules.text import ends_in_title, ends_sentence

_FAR_FROM_THE_END = 30  # words
_SENTENCE_SPREAD = 0.35  # of a sentence's log length
_UNFINISHED_PENALTY = 8.0
_STUFFING_PENALTY = 1.0
_RECENT_CHARACTERS = 250
_LONGEST_WORD = 40  # characters
_STALLING = re.compile(rf"(?:[\W_]{{6}}|[\u2190-\u2bff\ufe0f\U0001f000-\U0001ffff]|^\S{{{_LONGEST_WORD}}})$")
_STUTTER = re.compile(r"\b(\w{5,}),? \1$", re.IGNORECASE)  # "had had" and "very, very" are English
_DEBRIS = re.compile(r"(?:\bhttps?|\bwww|%\d+|[.!?]:|[.!?] [A-Z]\w*:)$")
_LAST_WORDS = re.compile(r"[\w']+")


def at_sentence_end(text: str) -> bool:
    text = text.rstrip()
    return ends_sentence(text) and not ends_in_title(text)


def is_stalling(text: str) -> bool:
    """Whether the text ends in emoji, a row of symbols or an endless word: ways to go on without adding a word."""
    return _STALLING.search(text[-_LONGEST_WORD:]) is not None


def is_debris(text: str) -> bool:
    """Whether the text ends in a link or a label such as "Answer:": what a model writes when kept past its ending."""
    return _DEBRIS.search(text[-_LONGEST_WORD:]) is not None


def stutters(text: str) -> bool:
    return _STUTTER.search(text[-_LONGEST_WORD:]) is not None


def repeats_words(text: str, count: int) -> bool:
    """Whether the last `count` words, in any case, have stood together before."""
    if not count or not text[-1:].isalnum():
        return False
    last = _LAST_WORDS.findall(text[-20 * count :].lower())[-count:]
    if len(last) < count or text.lower().count(last[0]) < 2:
        return False
    words = f" {' '.join(_LAST_WORDS.findall(text.lower()))} "
    return f" {' '.join(last)} " in words[: -len(last[-1]) - 1]


def stuffing_penalty(text: str, keyword_words: Collection[str]) -> float:
    """For a last word that is part of a keyword and was used only just before: a prompt makes a model harp on those."""
    *earlier, last = _LAST_WORDS.findall(text[-_RECENT_CHARACTERS:].lower()) or [""]
    return _STUFFING_PENALTY * earlier.count(last) if last in keyword_words and text[-1].isalnum() else 0.0


def ending_penalty(text: str) -> float:
    """For a text that has closing punctuation but stops inside a quotation or a bracket, or at "Dr."."""
    unclosed = text.count('"') % 2 or text.count("“") > text.count("”") or text.count("(") > text.count(")")
    return _UNFINISHED_PENALTY * (bool(unclosed) + ends_in_title(text))


def log_chance_of_ending(sentence_so_far: int, fewest_left: int, most_left: int, sentence_words: int) -> float:
    """How likely it is that some sentence ends after `fewest_left` to `most_left` more words.

    Sentences are taken to have log-normal lengths. Without this, candidates open a new sentence with three words to go.
    """
    beyond = max(fewest_left - _FAR_FROM_THE_END, 0)
    fewest_left = max(fewest_left - beyond, 0)
    most_left = min(most_left - beyond, 2 * _FAR_FROM_THE_END)
    so_far = min(sentence_so_far, 3 * sentence_words)
    return math.log(_chance_of_ending(so_far, fewest_left, most_left, sentence_words) + 1e-4)


@lru_cache(maxsize=65536)
def _chance_of_ending(so_far: int, fewest_left: int, most_left: int, sentence_words: int) -> float:
    if not so_far and fewest_left <= 0:
        return 1.0
    chances = {
        length - so_far: math.exp(-(math.log(length / sentence_words) ** 2) / (2 * _SENTENCE_SPREAD**2)) / length
        for length in range(max(so_far, 1), 4 * sentence_words)
    }
    return sum(
        chance * _chance_of_ending(0, max(fewest_left - more, 0), most_left - more, sentence_words)
        for more, chance in chances.items()
        if more <= most_left
    ) / sum(chances.values())
