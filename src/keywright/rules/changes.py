"""What differs between two versions of a text: sentence by sentence, and then word by word."""

from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise, product, zip_longest
from typing import NamedTuple

import regex

from keywright.rules.result import Change, Edit
from keywright.rules.text import LETTER, fold_characters, sentence_spans

Span = tuple[int, int]

_LIST_LABEL = r"(?<![^\n])(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)](?= )"  # whole, lest its stop be taken for a sentence's
WORD_OR_MARK = regex.compile(rf"{_LIST_LABEL}|{LETTER}+(?:['’.,:-]{LETTER}+)*|\S")
_STRAIGHT_QUOTES = str.maketrans("“”", '""')


class Difference(NamedTuple):
    """The old span of an addition is empty, and so is the new span of a removal."""

    old: Span
    new: Span


def changes(before: str, after: str) -> tuple[Change, ...]:
    return tuple(change_of(before, after, difference) for difference in sentence_differences(before, after))


def change_of(before: str, after: str, sentence: Difference) -> Change:
    edits = (Edit(*new, before[slice(*old)]) for old, new in word_differences(before, after, sentence))
    return Change(*sentence.new, before[slice(*sentence.old)], tuple(edits))


def untyped(text: str) -> str:
    """The same whichever kind of quotation mark, apostrophe or hyphen was typed."""
    return fold_characters(text).translate(_STRAIGHT_QUOTES)


def word_differences(before: str, after: str, within: Difference | None = None) -> Iterator[Difference]:
    """Spacing, and the kind of a quotation mark, make no difference. A change of case alone is one of its own."""
    within = within or Difference((0, len(before)), (0, len(after)))
    old, new = list(WORD_OR_MARK.finditer(before, *within.old)), list(WORD_OR_MARK.finditer(after, *within.new))
    old_spans, new_spans = ([word.span() for word in words] for words in (old, new))
    old_words, new_words = ([untyped(word[0]) for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, list(map(str.lower, old_words)), list(map(str.lower, new_words)), autojunk=False)
    for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if kind == "equal":
            pairs = zip(range(old_from, old_to), range(new_from, new_to), strict=True)
            yield from (Difference(old_spans[a], new_spans[b]) for a, b in pairs if old_words[a] != new_words[b])
        else:
            yield Difference(
                _covering(old_spans, old_from, old_to, within.old[0]),
                _covering(new_spans, new_from, new_to, within.new[0]),
            )


def sentence_differences(before: str, after: str) -> list[Difference]:
    """One for each sentence that was reworded, dropped or added. A sentence may have been reworded as several."""
    old, new = sentence_spans(before), sentence_spans(after)
    old_texts, new_texts = [before[slice(*span)] for span in old], [after[slice(*span)] for span in new]
    found: list[Difference] = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_texts, new_texts, False).get_opcodes():
        if kind == "equal":
            continue
        was, now = old_from, new_from  # the next sentence of each
        for dropped_or_kept, written in _paired(old_texts[old_from:old_to], new_texts[new_from:new_to]):
            has_old, has_new = dropped_or_kept is not None, written is not None
            joins_last = now > 0 and has_new and "\n" not in after[new[now - 1][1] : new[now][0]]
            place = old[was - 1][1] if was and (joins_last or was == len(old)) else old[was][0] if old else 0
            gap = new[now][0] if now < len(new) else len(after)
            own = Difference(old[was] if has_old else (place, place), new[now] if has_new else (gap, gap))
            last = found[-1] if found and joins_last and found[-1].new == (found[-1].new[0], new[now - 1][1]) else None
            if last and not (has_old and last.old[0] < last.old[1]):
                own = Difference(own.old if has_old else last.old, (last.new[0], own.new[1]))
                found.pop()
            found.append(own)
            was, now = was + has_old, now + has_new
    return found


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[int | None, int | None]]:
    """The numbers of the sentences that stand for each other, in order. The most alike are paired first."""
    old_words, new_words = ([set(WORD_OR_MARK.findall(text.lower())) for text in texts] for texts in (old, new))

    def likeness(pair: tuple[int, ...]) -> float:
        return len(old_words[pair[0]] & new_words[pair[1]]) / len(old_words[pair[0]] | new_words[pair[1]])

    pairs = [(-1, -1), (len(old), len(new))]
    for first, second in sorted(product(range(len(old)), range(len(new))), key=likeness, reverse=True):
        at = bisect_left(pairs, (first, second))
        if pairs[at - 1][0] < first < pairs[at][0] and pairs[at - 1][1] < second < pairs[at][1]:
            pairs.insert(at, (first, second))
    for last, pair in pairwise(pairs):
        yield from zip_longest(range(last[0] + 1, pair[0]), range(last[1] + 1, pair[1]))
        if pair != pairs[-1]:
            yield pair


def _covering(spans: list[Span], first: int, stop: int, start: int) -> Span:
    """An empty run of words stands at the end of the word before it, or else at `start`."""
    if first < stop:
        return spans[first][0], spans[stop - 1][1]
    return (spans[first - 1][1],) * 2 if first else (start, start)
