"""Leaning on a model that chooses one token at a time, with no search to undo a poor choice. All are in nats."""

import math

from keywright.rules.guard import Progress
from keywright.rules.layout import Layout, members
from keywright.rules.stopwords import STOP_WORDS
from keywright.writing.style import at_sentence_end, ending_penalty, is_stalling, log_chance_of_ending

_LAST_CHANCE_BONUS = 11.0
_BONUS_DECAY = 2.5  # for each e-fold of the words left
_MOST_PATIENCE = 20  # words
_CLOSING_WORDS = 3
_FREE_KEYWORD_SPAN = 0.7  # of the text; one that is jammed in later leaves no room to recover
_SENTENCE_WORDS = 13
_RHYTHM_WEIGHT = 2.0
_DANGLING_PENALTY = 5.0
_FEWEST_WORDS_FOR_PARAGRAPHS = 100


def keyword_bonus(layout: Layout, progress: Progress, keywords: int) -> float:
    """Grows as the window closes, so that a keyword takes the first place that suits it well enough."""
    windows = layout.windows((progress.shortest + progress.longest + 1) // 2)
    latest = progress.longest - _CLOSING_WORDS
    free = min(int(_FREE_KEYWORD_SPAN * progress.longest), latest)
    deadlines = {
        keyword: min(windows[keyword][1], latest) if layout.rules.keywords[keyword].position else free
        for keyword in members(progress.owed)
    }
    deadline = min(deadlines[keyword] for keyword in members(keywords & progress.owed))
    rivals = sum(other <= deadline for other in deadlines.values())
    words_left = min(max(deadline - progress.words, 0) / rivals, _MOST_PATIENCE)
    return _LAST_CHANCE_BONUS - _BONUS_DECAY * math.log1p(words_left)


def outlook(progress: Progress, sentence_start: int) -> float:
    """How well placed a text is to end a sentence inside the length range; 0 at best."""
    so_far = 0 if at_sentence_end(progress.text) else progress.words - sentence_start
    fewest, most = progress.shortest - progress.words, progress.longest - progress.words
    rhythm = 0.0 if progress.headline else log_chance_of_ending(so_far, fewest, most, _SENTENCE_WORDS)
    return _RHYTHM_WEIGHT * rhythm - _DANGLING_PENALTY * (not most and _dangles(progress.text))


def stopping_bonus(progress: Progress) -> float:
    return -ending_penalty(progress.text) - _DANGLING_PENALTY * (progress.headline and _dangles(progress.text))


def reads_well(before: Progress, after: Progress, piece: bytes, likeliest_piece: bytes) -> bool:
    if b"\n" in piece:
        return at_sentence_end(before.text) and before.words < before.longest >= _FEWEST_WORDS_FOR_PARAGRAPHS
    if after.owed & ~before.owed:
        return False  # "violin" would earn its bonus, grow into "violinist", and earn it again
    if after.headline and at_sentence_end(after.text):
        return False
    if after.words == before.words == before.longest:
        # With no word left, a model would go on by gluing words together or by piling up punctuation.
        finishes_word = piece.isalnum() and likeliest_piece[:1].isalnum() and before.text[-1].isalnum()
        closes = after.complete and (not before.complete or ending_penalty(before.text) > ending_penalty(after.text))
        return finishes_word or closes
    return not is_stalling(after.text)


def _dangles(text: str) -> bool:
    last = text.rpartition(" ")[2].lower()
    return last in STOP_WORDS or last.endswith((",", ";", ":"))
