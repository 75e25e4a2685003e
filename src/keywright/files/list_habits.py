"""What a word processor does to a list as it is typed: it letters the items, and gives each a capital."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import takewhile
from string import ascii_lowercase

from keywright.files.list_lines import WordList
from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary
from keywright.rules.numerals import NUMBER_WORDS

_LETTERS = [letter * times for times in (1, 2, 3) for letter in ascii_lowercase]
_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_NUMERALS = [tens + units for tens in ("", "x", "xx", "xxx", "xl", "l") for units in _UNITS][1:]
_SERIES = [_LETTERS, _NUMERALS, [*map(str.upper, _LETTERS)], [*map(str.upper, _NUMERALS)]]
_LABEL = re.compile(r"\s*+\(?([a-zA-Z]{1,7})[.)]\s+(?=\S)")
_SYMBOL = re.compile(r"\s*+[o§Øü]\t")  # Word's bullets, once they have lost their font
_FIRST_WORD = re.compile(r"[^\W\d_]+")


def with_bullets(lines: list[str]) -> list[str]:
    """A bullet for each letter or Roman numeral that counts the items. "E. coli" follows no "D.", so it stays."""
    labels = [_LABEL.match(line) for line in lines]
    seen = {label[1] for label in labels if label}
    runs = ([*takewhile(seen.__contains__, series)] for series in _SERIES)
    counting = {label for run in runs if len(run) > 1 for label in run}
    symbols = [_SYMBOL.match(line) for line in lines]
    if sum(map(bool, symbols)) < 2:
        symbols = [None] * len(lines)
    markers = [
        label if label and label[1] in counting else symbol for label, symbol in zip(labels, symbols, strict=True)
    ]
    return [f"• {line[marker.end() :]}" if marker else line for line, marker in zip(lines, markers, strict=True)]


def without_capitals(found: WordList, quoted: Container[str] = ()) -> WordList:
    """If every item has a capital, none says that its word is a name: ordinary words are put in lower case."""
    words = found.words
    if len(words) < 2 or any(word[0].islower() for word in words):
        return found
    is_shouted = all(word.partition("@")[0].isupper() for word in words)
    lowered = {word: word.lower() for word in words if word not in quoted and _is_ordinary(word, is_shouted)}
    if len(lowered.keys() - DICTIONARY_NAMES) < len(words) / 2:  # a list of names, such as Grace, Josh and Paris
        return found
    return replace(
        found,
        words=list(dict.fromkeys(lowered.get(word, word) for word in words)),
        definitions={lowered.get(word, word): definition for word, definition in found.definitions.items()},
        lowered=list(lowered.values()),
        names=[word for word in words if word not in lowered and word[0].isupper()],
    )


def _is_ordinary(item: str, is_shouted: bool) -> bool:
    first = _FIRST_WORD.match(item)
    if not first or (item.isupper() and len(item) < 4):  # "I", "US" or "WHO"
        return False
    word = first[0].lower()
    return (is_shouted or item[1:].islower()) and (in_dictionary(word) or word in NUMBER_WORDS)
