"""How well placed an unfinished text is, in nats. It is 0 for a finished one, so it steers without changing a score."""

import math
from functools import lru_cache

from keywright.rules.guard import Progress
from keywright.rules.languages import stop_words
from keywright.rules.layout import Layout
from keywright.rules.matching import members
from keywright.rules.text import count_words, sentence_spans
from keywright.writing.style import at_sentence_end, is_open

_LAST_CHANCE = 14.0  # what a keyword is worth at its deadline
_PATIENCE = 3.0  # less, for each e-fold of the words left
_FREE_KEYWORD_SPAN = 0.7  # of the text; one that comes later is tacked on
_SENTENCE_WORDS = 13
_SENTENCE_SPREAD = 0.35  # of a sentence's log length
_RHYTHM_WEIGHT = 2.0
_FAR = 30  # words
_DANGLING = 5.0


def outlook(layout: Layout, progress: Progress) -> float:
    return -_keywords_due(layout, progress) - _risk_of_clipping(progress, layout.rules.language)


def _keywords_due(layout: Layout, progress: Progress) -> float:
    """Grows as a window closes, so that a keyword takes the first place that suits it well enough.

    Free keywords fall due one at a time, evenly through the text. If all pressed at once, they would crowd its opening.
    """
    windows, keywords = layout.windows(round(progress.aim)), layout.rules.keywords
    placed = [k for k in members(progress.wanted) if keywords[k].position and progress.owed >> k & 1]
    deadlines = [windows[k][1] for k in placed]
    rooms = [(deadline - progress.words) / sum(d <= deadline for d in deadlines) for deadline in deadlines]
    owed = progress.wanted.bit_count() - len(placed) + sum(count - 1 for _, count in progress.repeats)
    turns, span = max(sum(not keyword.position for keyword in keywords), owed), _FREE_KEYWORD_SPAN * progress.longest
    rooms += [(turns - later) * span - turns * progress.words for later in range(owed)]
    return sum(_LAST_CHANCE - _PATIENCE * math.log1p(min(max(room, 0), _FAR)) for room in rooms)


def _risk_of_clipping(progress: Progress, language: str) -> float:
    """Without this, a text opens a new sentence with three words to go."""
    text, fewest, most = progress.text, progress.shortest - progress.words, progress.longest - progress.words
    last = text.rpartition(" ")[2].lower()
    dangles = not most and (last in stop_words(language) or last.endswith((",", ";", ":")))
    if progress.headline:
        return _DANGLING * dangles
    tail = text[-20 * _SENTENCE_WORDS :]
    closed = not tail.strip() or (at_sentence_end(text) and not is_open(text))
    so_far = 0 if closed else min(count_words(tail[sentence_spans(tail)[-1][0] :]), 3 * _SENTENCE_WORDS)
    beyond = max(fewest - _FAR, 0)
    chance = _chance_of_ending(so_far, fewest - beyond, min(most - beyond, 2 * _FAR))
    return _DANGLING * dangles - _RHYTHM_WEIGHT * math.log(max(chance, 1e-4))


@lru_cache(maxsize=65536)
def _chance_of_ending(so_far: int, fewest: int, most: int) -> float:
    """That some sentence ends after `fewest` to `most` more words, if their lengths are log-normal."""
    if not so_far and fewest <= 0:
        return 1.0
    chances = {
        length - so_far: math.exp(-(math.log(length / _SENTENCE_WORDS) ** 2) / (2 * _SENTENCE_SPREAD**2)) / length
        for length in range(max(so_far, 1), 4 * _SENTENCE_WORDS)
    }
    reached = (
        chance * _chance_of_ending(0, max(fewest - more, 0), most - more)
        for more, chance in chances.items()
        if more <= most
    )
    return sum(reached) / sum(chances.values())
