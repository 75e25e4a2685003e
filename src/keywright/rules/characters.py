"""How many characters the rest of a text needs. The size of a word includes the space before it."""

import math
from functools import lru_cache

from keywright.errors import TooTightError
from keywright.rules.checking import Rules
from keywright.rules.layout import Layout
from keywright.rules.matching import letter_runs, members
from keywright.rules.request import MAX_WORDS, Request
from keywright.rules.text import count_words, ends_in_word, ends_sentence

SMALLEST_WORD = 4  # English averages over 5, so a request that leaves less than this is refused
USUAL_WORD = 6
LONG_WORD = 7  # a text is not expected to average more
_SHORT_WORD = 4.5  # nor less

Repeats = tuple[tuple[int, int], ...]  # a keyword, and how many uses it needs after its first


class CharacterNeeds:
    """An upper bound, which falls by at least what is written when a text follows the layout with short words."""

    def __init__(self, layout: Layout) -> None:
        self._rules = rules = layout.rules
        phrases = (form for forms in (*rules.forms, *rules.avoided) for form in forms)
        inner_words = {_first_run(chunk) for phrase in phrases for chunk in phrase.replace("-", " ").split()[1:]}
        stems = tuple(rules.avoided_finder.stems)

        def marks(text: str) -> int:
            """One that could join the word before it to make a phrase or a name may need a comma in between."""
            first = _first_run(text.split()[0])
            may_join = rules.fillers_need_marks or bool(rules.source) or first in inner_words or first.startswith(stems)
            return may_join + rules.in_quotation(text)

        self._sizes = [(choice, 1 + len(choice.text) + marks(choice.text)) for choice in layout.choices]
        self._keyword_excess = lru_cache(maxsize=1024)(self._find_keyword_excess)

    def to_finish(self, text: str, owed: int, repeats: Repeats, words_left: int, word_size: float) -> float:
        closed = self._rules.request.headline or (not words_left and ends_sentence(text))
        marks = (not closed) + (words_left > 0 and self._rules.in_quotation(text))
        return words_left * word_size + self._keyword_excess(owed, repeats, word_size) + marks - (not text)

    def words_within(self, characters: int, owed: int, repeats: Repeats) -> int:
        """How many usual words these characters hold, the keywords to come among them."""
        return max(int(characters - self._keyword_excess(owed, repeats, USUAL_WORD)) // USUAL_WORD, 0)

    def _find_keyword_excess(self, owed: int, repeats: Repeats, word_size: float) -> float:
        excess = [(choice.mask, max(size - choice.words * word_size, 0)) for choice, size in self._sizes]
        return sum(size for mask, size in excess if mask & owed) + sum(
            count * max((size for mask, size in excess if mask >> keyword & 1), default=0) for keyword, count in repeats
        )


def fewest_characters(rules: Rules) -> int:
    """A lower bound for any text: every other word is one letter, and keywords that may share words count once."""
    request, opening = rules.request, rules.opening
    taken = set(letter_runs(opening.text))
    characters = keyword_words = 0
    for keyword in sorted(members(opening.owed), key=lambda keyword: -len(rules.keywords[keyword].text)):
        forms = rules.forms[keyword]
        if taken.isdisjoint(runs := letter_runs(" ".join(forms))):
            taken.update(runs)
            characters += min(len(form) + 1 - 2 * count_words(form) for form in forms)
            keyword_words += min(map(count_words, forms))
    words_left = max(keyword_words, request.words[0] - opening.words if request.words else 0, not opening.text)
    needs_no_space = words_left > 0 and not ends_in_word(opening.text)
    may_close = [opening.text, *(form for forms in rules.forms for form in forms)]
    needs_stop = not request.headline and not any(map(ends_sentence, may_close))
    return len(opening.text) + characters + 2 * words_left - needs_no_space + needs_stop


def check_min_chars(request: Request) -> None:
    fewest, longest = request.min_chars or 0, request.words[1] if request.words else MAX_WORDS
    if fewest and request.max_chars and request.max_chars - fewest < LONG_WORD:
        raise TooTightError(
            f"too tight: a text grows by whole words, so min_chars and max_chars must be {LONG_WORD} or more apart"
        )
    if fewest > USUAL_WORD * longest:
        raise TooTightError(
            f"too tight: {longest:,} words seldom reach {fewest:,} characters; "
            f"lower min_chars to {USUAL_WORD * longest:,}{', or allow more words' * bool(request.words)}"
        )


def with_room_for(min_chars: int | None, lengths: tuple[int, int]) -> tuple[int, int]:
    """A range of lengths, made to reach so many characters even in short words."""
    if not min_chars:
        return lengths
    shortest = max(lengths[0], min_chars // LONG_WORD)
    return shortest, min(max(lengths[1], math.ceil(min_chars / _SHORT_WORD) + 2), MAX_WORDS)


def _first_run(chunk: str) -> str:
    return next(iter(letter_runs(chunk)), "")
