"""The lengths to try for a request that gives none."""

import math

from keywright.rules.characters import CharacterNeeds
from keywright.rules.layout import Layout, members
from keywright.rules.request import MAX_WORDS
from keywright.rules.text import count_words

_USUAL = {"story": (45, 75), "summary": (40, 70), "text": (40, 90)}
_USUAL_HEADLINE = (6, 12)
_WORDS_AROUND_A_KEYWORD = 5
_SHARE_FILLED = 0.7  # at least, of a room smaller than the usual length


def default_ranges(layout: Layout, most_words: int = MAX_WORDS) -> list[tuple[int, int]]:
    """Ever longer ranges, from the task's usual one; the last holds every length.

    The others stay within `most_words`, and within the words that `max_chars` usually holds.
    """
    request, opening = layout.rules.request, layout.rules.opening
    usual, longest = _USUAL_HEADLINE if request.headline else _USUAL[request.task]
    spread = longest / usual
    shortest = usual if request.document is None else min(usual, math.ceil(count_words(request.document) / 3))
    around = 1 if request.headline else _WORDS_AROUND_A_KEYWORD
    for_keywords = sum(around + count_words(request.keywords[keyword].text) for keyword in members(opening.owed))
    shortest = max(shortest, opening.words + max(for_keywords, shortest // 3), 5)
    ranges = []
    while (longest := math.ceil(shortest * spread)) < MAX_WORDS:
        ranges.append((shortest, longest))
        shortest = longest

    if request.max_chars:
        room = CharacterNeeds(layout).words_within(request.max_chars - len(opening.text), opening.owed)
        most_words = min(most_words, opening.words + room)
    if most_words < MAX_WORDS:
        filled = opening.words + math.ceil(_SHARE_FILLED * (most_words - opening.words))
        ranges = [(min(shortest, filled), min(longest, most_words)) for shortest, longest in ranges]
    return [*dict.fromkeys(lengths for lengths in ranges if 0 < lengths[0] <= lengths[1]), (1, MAX_WORDS)]
