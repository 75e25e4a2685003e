"""The part of a small model's wording that can be trusted with a person's facts.

Such a model finds the right place for a word, and the words that can go. What else it changes is often wrong.
"""

import re
from collections import Counter
from collections.abc import Sequence

from keywright.keywords.qualities import new_words, stems
from keywright.rules.changes import Difference, word_differences
from keywright.rules.inflection import analyse, content_lemmas, content_words
from keywright.rules.marked_text import Splice, spliced
from keywright.rules.matching import find_first, letter_runs
from keywright.rules.meaning import CAUSE

_AGREED = 3  # replies
_NUMBER_LAST = re.compile(r"\d\W*$")
_JOINING = re.compile(r"\W*(?:and|but|or|so|as|although|though|because|while|when|which|who)\b")


def is_clean_cut(sentence: str, wording: str) -> bool:
    """Whether it only leaves words out, and none that hold the rest of the sentence together."""
    for difference in word_differences(sentence, wording):
        old, new = _words(sentence, wording, difference)
        if old != new and (letter_runs(new) or not _may_go(old, sentence[difference.old[1] :])):
            return False
    return True


def agreed_places(sentences: Sequence[str], replies: Sequence[str], keyword: str) -> dict[tuple[int, str], int]:
    """Each sentence's number and new wording on which several replies agree, with how many do.

    A small model's verdict on an edit is little better than chance, but it seldom makes the same bad edit twice.
    """
    chosen = [max(range(len(sentences)), key=lambda at: _likeness(sentences[at], own)) for own in replies]
    edits = [(at, with_only_keyword(sentences[at], own, keyword)) for at, own in zip(chosen, replies, strict=True)]
    favourite = max(map(chosen.count, chosen), default=0)
    votes = Counter((at, own) for at, own in edits if own and 2 * chosen.count(at) > favourite)
    return {edit: count for edit, count in votes.items() if count >= _AGREED}


def with_only_keyword(sentence: str, wording: str, keyword: str) -> str | None:
    """The sentence with the one change that brings the keyword in, unless that says more, or less.

    A keyword takes no word's place: the model will put "invoice" for "catering" as readily as "agenda" for "list".
    """
    splices, has_keyword = [], False
    for difference in word_differences(sentence, wording):
        (start, end), (old, new) = difference.old, _words(sentence, wording, difference)
        put = wording[slice(*difference.new)]
        if old == new and has_keyword and start == 0:  # the first word, which is first no longer
            splices.append(Splice(start, end, put))
        elif not has_keyword and (has_keyword := bool(find_first(put, [keyword]))):
            if set(content_lemmas(old)) - set(content_lemmas(new)) or _says_more(new, f"{old} {keyword}"):
                return None
            if new.startswith(keyword.lower()) and _NUMBER_LAST.search(sentence[:start]):
                return None  # "210 affordable flats", where only some of the 210 are
            spaced = put if old else f"{put} " if start == 0 else " " * put[0].isalnum() + put
            splices.append(Splice(start, end, spaced))
    return spliced(sentence, splices) if has_keyword else None


def _says_more(words: str, given: str) -> bool:
    """Even a harmless verb adds an event, and a "due to" a cause."""
    others = set(content_words(words)) - set(content_words(given))
    return bool(new_words(words, set(stems(given))) or CAUSE.search(words)) or any(
        "VERB" in analyse(word)[1] for word in others
    )


def _likeness(sentence: str, wording: str) -> float:
    old, new = set(letter_runs(sentence)), set(letter_runs(wording))
    return len(old & new) / len(old | new | {""})


def _words(sentence: str, wording: str, difference: Difference) -> tuple[str, str]:
    return sentence[slice(*difference.old)].lower(), wording[slice(*difference.new)].lower()


def _may_go(words: str, rest: str) -> bool:
    """A word such as "is" or "though" may go only with all that it leads into."""
    if _JOINING.match(words):
        return not rest[:1].isspace()
    return words == "that" or bool(content_lemmas(words))
