"""Preferences about how a text reads. None is a rule: each gives way when nothing else is left."""

import math
import re
from functools import lru_cache

from keywright.rules.request import Request
from keywright.rules.text import ends_in_title, ends_sentence

_FAR_FROM_THE_END = 30  # words
_SENTENCE_SPREAD = 0.35  # of a sentence's log length
_UNFINISHED_PENALTY = 8.0
_WORST_PACE = -4.0
_LONGEST_WORD = 40  # characters
_STALLING = re.compile(rf"(?:[\W_]{{6}}|[\u2190-\u2bff\ufe0f\U0001f000-\U0001ffff]|^\S{{{_LONGEST_WORD}}})$")
_STUTTER = re.compile(r"\b(\w{5,}),? \1$", re.IGNORECASE)  # "had had" and "very, very" are English
_DEBRIS = re.compile(r"(?:\bhttps?|\bwww|%\d+|(?:-\w+){3}-|[.!?]:|[.!?] [A-Z]\w*:)$")
_STRAY_MARK = re.compile(r"(?: [.,]|[^.]\.\.)$")
_LAST_WORDS = re.compile(r"[\w']+")


def at_sentence_end(text: str) -> bool:
    text = text.rstrip()
    return ends_sentence(text) and not ends_in_title(text)


def opens_badly(first_token: str, request: Request) -> bool:
    would_be_quoted = request.task == "text" or request.headline  # a chat model quotes what it was asked for
    return first_token[:1].islower() or (would_be_quoted and first_token.startswith(('"', "“")))


def ends_badly(text: str, request: Request) -> bool:
    """Whether a growing text has just gone wrong. A summary may quote debris from its document."""
    marks_astray = bool(_STRAY_MARK.search(text[-3:])) or (text.endswith(' "') and text.count('"') % 2 == 0)
    return marks_astray or is_stalling(text) or stutters(text) or (request.task != "summary" and is_debris(text))


def is_stalling(text: str) -> bool:
    """Whether the text ends in emoji, a row of symbols or an endless word: ways to go on without adding a word."""
    return _STALLING.search(text[-_LONGEST_WORD:]) is not None


def is_debris(text: str) -> bool:
    """Whether the text ends in a link, a chain of hyphens or a label such as "Answer:", as when a model is stuck."""
    return _DEBRIS.search(text[-_LONGEST_WORD:]) is not None


def stutters(text: str) -> bool:
    return _STUTTER.search(text[-_LONGEST_WORD:]) is not None


def doubles(text: str, added: str) -> bool:
    """Whether what is added opens with the text's last word, as in "the FDA" and " FDA issued"."""
    return text[-_LONGEST_WORD:].lower().split()[-1:] == added.lower().split()[:1] != []


def repeats_words(text: str, count: int) -> bool:
    """Whether the last `count` words, in any case, have stood together before."""
    if not count or not text[-1:].isalnum():
        return False
    last = _LAST_WORDS.findall(text[-20 * count :].lower())[-count:]
    if len(last) < count or text.lower().count(last[0]) < 2:
        return False
    words = f" {' '.join(_LAST_WORDS.findall(text.lower()))} "
    return f" {' '.join(last)} " in words[: -len(last[-1]) - 1]


def ending_penalty(text: str) -> float:
    """For a text that has closing punctuation but stops inside a quotation or a bracket, at "Dr." or after a space."""
    unclosed = text.count('"') % 2 or text.count("“") > text.count("”") or text.count("(") > text.count(")")
    return _UNFINISHED_PENALTY * (bool(unclosed) + ends_in_title(text) + text.endswith(" ."))


def log_chance_of_ending(sentence_so_far: int, fewest_left: int, most_left: int, sentence_words: int) -> float:
    """How likely it is that some sentence ends after `fewest_left` to `most_left` more words.

    Sentences are taken to have log-normal lengths. Without this, candidates open a new sentence with three words to go.
    """
    beyond = max(fewest_left - _FAR_FROM_THE_END, 0)
    fewest_left = max(fewest_left - beyond, 0)
    most_left = min(most_left - beyond, 2 * _FAR_FROM_THE_END)
    so_far = min(sentence_so_far, 3 * sentence_words)
    return math.log(_chance_of_ending(so_far, fewest_left, most_left, sentence_words) + 1e-4)


def log_chance_of_pace(
    sentences_left: int, sentence_so_far: int, fewest_left: int, most_left: int, size: float
) -> float:
    """How likely it is that this many sentences of about `size` words, with the open one, use up the words left."""
    expected = max(size - sentence_so_far, _SENTENCE_SPREAD * size) + (sentences_left - 1) * size
    miss = max(fewest_left - expected, expected - most_left, 0) if sentences_left > 0 else fewest_left + sentence_so_far
    return max(-((miss / (_SENTENCE_SPREAD * size)) ** 2) / (2 * max(sentences_left, 1)), _WORST_PACE)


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
