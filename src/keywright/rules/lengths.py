"""The lengths to try for a request that gives none, and those that a source cannot fill."""

import math
from collections.abc import Iterator

from keywright.errors import InputError
from keywright.rules.characters import CharacterNeeds, Repeats
from keywright.rules.layout import Layout
from keywright.rules.matching import members
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.text import count_words, normalize, split_sentences

_USUAL = {"story": (45, 75), "summary": (40, 70), "text": (40, 90)}
_USUAL_HEADLINE = (6, 12)
_WORDS_AROUND_A_KEYWORD = 5
_SHARE_FILLED = 0.7  # at least, of a room smaller than the usual length
_SHORT_SENTENCE = 15


def check_fillable(request: Request) -> None:
    """A model pads a length that its source cannot fill with things that are not so."""
    if request.source is None or request.allow_new or request.words is None or request.task == "fit":
        return
    words, fillable, shortest = count_words(request.source), _fillable(request), request.words[0]
    if request.document and shortest > words:
        raise InputError(
            f"a summary of {shortest:,} or more words would be longer than its document, which has {words:,}; "
            f"ask for about {math.ceil(words / 2):,}, or leave the length out"
        )
    if request.facts and shortest > fillable:
        raise InputError(
            f"{words:,} word{'s' * (words != 1)} of facts cannot fill {shortest:,} without padding; "
            f"ask for {fillable:,} words or fewer, or leave the length out; or give more facts, or set allow_new "
            "(--allow-new)"
        )


def default_ranges(layout: Layout, most_words: int = MAX_WORDS) -> list[tuple[int, int]]:
    """Ever longer ranges, from the task's usual one; the last holds every length that is allowed.

    The others stay within `most_words`, within what the source can fill, and within what `max_chars` usually holds.
    """
    request, opening = layout.rules.request, layout.rules.opening
    if request.max_chars:
        characters = request.max_chars - len(opening.text)
        room = CharacterNeeds(layout).words_within(characters, opening.owed, layout.opening_repeats)
        most_words = min(most_words, opening.words + room)
    limit = MAX_WORDS
    if request.text is None and request.source and not request.allow_new:
        fillable = opening.words + _fillable(request)
        most_words, limit = min(most_words, fillable), min(limit, fillable) if request.document else limit
    filled = opening.words + math.ceil(_SHARE_FILLED * (most_words - opening.words))
    if request.text is None and request.facts and not request.allow_new:
        filled = min(
            filled, opening.words + (2 if request.headline else count_words(request.facts))
        )  # so that the length follows from the facts

    if request.text is not None:
        ranges = [(min(shortest, max(filled, 1)), longest) for shortest, longest in _around(layout, request.text)]
    elif most_words < MAX_WORDS:
        ranges = [(min(shortest, filled), min(longest, most_words)) for shortest, longest in _growing(layout)]
    else:
        ranges = list(_growing(layout))
    return [*dict.fromkeys(lengths for lengths in ranges if 0 < lengths[0] <= lengths[1]), (1, limit)]


def _fillable(request: Request) -> int:
    words = count_words(request.document or (request.facts or "").replace(";", " "))
    # Each fact needs a few words around it, and so does each keyword; a line may open the text, and one close it.
    return words if request.document else 2 * words + 3 * (len(request.keywords) + request.item_count) + 12


def _growing(layout: Layout) -> Iterator[tuple[int, int]]:
    request = layout.rules.request
    usual, longest = _USUAL_HEADLINE if request.headline else _USUAL[request.task]
    spread = longest / usual
    shortest = usual if request.document is None else min(usual, math.ceil(count_words(request.document) / 3))
    for_keywords = _room_for_keywords(layout, layout.rules.opening.owed, layout.opening_repeats)
    shortest = max(shortest, layout.rules.opening.words + max(for_keywords, shortest // 3), 5)
    while (longest := math.ceil(shortest * spread)) < MAX_WORDS:
        yield shortest, longest
        shortest = longest


def _around(layout: Layout, text: str) -> Iterator[tuple[int, int]]:
    """Ranges that hold a text's own length, with room to drop a sentence, and to add one or the keywords it lacks."""
    rules, words = layout.rules, count_words(text)
    if words > MAX_WORDS:
        raise InputError(
            f"the text to fit has {words:,} words, and the limit of a whole text is {MAX_WORDS:,}; "
            "fit it in parts, or ask for a shorter length"
        )
    sentence = max(_SHORT_SENTENCE, words // 10, *map(count_words, split_sentences(text)))
    plain = normalize(text)
    absent = layout.everything - sum(1 << keyword for keyword in rules.keyword_finder.find(plain))
    for_keywords = _room_for_keywords(layout, absent, layout.repeats(absent, layout.uses_after(rules.uses(plain))))
    room = max(_USUAL_HEADLINE[0] if rules.request.headline else sentence, for_keywords)
    while True:
        yield max(words - sentence, math.ceil(words / 3)), min(words + room, MAX_WORDS)
        if words + room >= MAX_WORDS:
            return
        room *= 2


def _room_for_keywords(layout: Layout, owed: int, repeats: Repeats) -> int:
    around = 1 if layout.rules.request.headline else _WORDS_AROUND_A_KEYWORD
    uses = (*((keyword, 1) for keyword in members(owed)), *repeats)
    return sum(count * (around + count_words(layout.rules.keywords[keyword].text)) for keyword, count in uses)
