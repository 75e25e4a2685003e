"""The names of a source, and those of a text that it lacks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache

import regex

from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary, opens_sentence
from keywright.rules.languages import ENGLISH, grammar_of
from keywright.rules.numerals import NUMBER_WORDS
from keywright.rules.stopwords import STOP_WORDS

_DOTTED = r"\p{Lu}(?:\.\p{Lu}(?![\p{L}\p{M}]))+"
_WORD = regex.compile(rf"{_DOTTED}|[\p{{L}}\p{{M}}]+")
CAPITALIZED = regex.compile(rf"(?<![\p{{L}}\p{{M}}])(?:{_DOTTED}|\p{{Ll}}*+\p{{Lu}}[\p{{L}}\p{{M}}]*)")
_WITHIN_NAME = re.compile(r"""["'“”]?[ -]?(?:(?:de|del|da|van|von|der|bin|al|el|la|of|the|&)[ -]){0,2}["'“”]?""")
_ORDINARY_ENDING = re.compile(r".{4,}(?:ed|ing|ly|able|ful|less|ness|tions?|ments?|proof|made|weight|ous|ive|ists?)")
_NATIONALITY = re.compile(r"(.{4,}?)(?:i?ans?|ns?|ese|ish|is?)")
_LONGEST_NAME = 5  # words
_LONGEST_WORD = 14  # letters, of an opening word that is not yet in the dictionary

_COURTESIES = """
mr mrs ms miss dr sir madam dear valued customer customers team service support regards sincerely ok am pm tv
"""
_TITLES = """
president prime minister chancellor governor gov senator sen rep secretary mayor judge king queen prince princess pope
general gen officer chief ceo professor prof coach jr
"""
_CALENDAR = """
monday mon, tuesday tue tues, wednesday wed, thursday thu thurs, friday fri, saturday sat, sunday sun, january jan,
february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept, october oct,
november nov, december dec
"""
_OTHER_NAMES = """
us usa america american americans +united +states, uk britain british briton britons +united +kingdom,
un +united +nations, eu +european +union, england english, scotland scottish scots, wales welsh, ireland irish,
france french, spain spanish, portugal portuguese, netherlands holland dutch, germany german, greece greek,
switzerland swiss, denmark danish, norway norwegian, finland finnish, sweden swedish, poland polish, belgium belgian,
thailand thai, philippines filipino, afghanistan afghan, lebanon lebanese, peru peruvian, governor gov, senator sen,
representative rep, general gen, professor prof, saint st, street st, mount mt, sergeant sgt, captain capt
"""
_NO_NAMES = frozenset(_COURTESIES.split()) | NUMBER_WORDS
# Any word of a group grounds the others, unless it is marked with a plus.
_GROUPS = [group.split() for group in f"{_CALENDAR},{_OTHER_NAMES}".split(",")]
# They make no name with a neighbour: "On Monday French President Macron".
_STAND_APART = frozenset(_TITLES.split()).union(*_GROUPS)


class Names:
    def __init__(self, source: str, title_case: bool, language: str = ENGLISH) -> None:
        """With `title_case`, any word of a text may have a capital."""
        self._title_case, self._language = title_case or grammar_of(language).capital_nouns, language
        written = set(_WORD.findall(source))
        self._lower = {_key(word) for word in written if word.islower()}
        self._capitalized = {_key(word) for word in written if not word.islower()}
        self._within_sentences: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()  # of words that stand in one name
        self._known = self._lower | self._capitalized
        self._known.update(base for word in self._capitalized for base in _bases(word))
        for group in _GROUPS:
            if self._capitalized.intersection(group):
                self._known.update(word.lstrip("+") for word in group)
        self._read_names(source)

    def missing(self, text: str, since: int = 0) -> Iterator[tuple[int, int]]:
        """The span of each name that the source lacks, or has only in parts."""
        name = None
        for start, end in self._missing_words(text, since):
            if name and text[name[1] : start] not in ("", " ", "-"):
                yield name
                name = None
            name = name[0] if name else start, end
        if name:
            yield name

    def may_become_known(self, text: str, start: int) -> bool:
        """Whether more letters could mend the missing name that ends the text."""
        last = _key(text[start:].split()[-1])
        if " " not in text[start:] and (self._title_case or opens_sentence(text, start)):
            return len(last) <= _LONGEST_WORD
        return re.search(f"\n{re.escape(last)}.", self._listed) is not None

    @cached_property
    def _listed(self) -> str:
        return "\n".join(["", *self._known, *_NO_NAMES])

    def _missing_words(self, text: str, since: int) -> Iterator[tuple[int, int]]:
        before = None
        for match in CAPITALIZED.finditer(text, since):
            word, key = match.group(), _key(match.group())
            if len(key) < 2 or key in _NO_NAMES or (key in STOP_WORDS and word.istitle()):
                continue
            if not self._is_known(key):
                if not ((self._title_case or opens_sentence(text, match.start())) and self._is_ordinary(word)):
                    yield match.span()
            elif before and text[before.end() : match.start()] == " " and self._are_strangers(before.group(), key):
                yield before.start(), match.end()
            before = match

    def _read_names(self, source: str) -> None:
        name: list[str] = []
        end = 0
        for match in CAPITALIZED.finditer(source):
            key, gap = _key(match.group()), source[end : match.start()]
            after_initial = gap == ". " and name and len(name[-1]) <= 3
            name = name[1 - _LONGEST_NAME :] if after_initial or _WITHIN_NAME.fullmatch(gap) else []
            self._pairs.update((earlier, key) for earlier in name)
            name.append(key)
            initials = "".join(word[:1] for word in name)
            self._known.update(initials[first:] for first in range(len(name) - 1))
            if key not in self._within_sentences and not opens_sentence(source, match.start()):
                self._within_sentences.add(key)
            end = match.end()

    def _is_ordinary(self, word: str) -> bool:
        return is_ordinary(_key(word)) if self._language == ENGLISH else in_dictionary(word.lower(), self._language)

    def _is_known(self, key: str) -> bool:
        return key in self._known or not self._known.isdisjoint(_bases(key))

    def _are_strangers(self, first: str, second: str) -> bool:
        """Whether two words make a name that the source does not."""
        key = _key(first)
        if (key, second) in self._pairs or not self._is_proper(second):
            return False
        return self._is_proper(key) or (first in DICTIONARY_NAMES and key not in self._known)

    def _is_proper(self, key: str) -> bool:
        if key not in self._capitalized or key in self._lower or key in _STAND_APART:
            return False
        if self._language != ENGLISH:
            return not self._is_ordinary(key)
        return key in self._within_sentences or key.title() in DICTIONARY_NAMES or not is_ordinary(key)


@lru_cache(maxsize=8192)
def _key(word: str) -> str:
    """Without case, accents or dots."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", word.casefold())))


def _bases(key: str) -> Iterator[str]:
    """What a plural or a nationality may come from: "Russians" gives "Russian" and "Russia"."""
    if len(key) > 3 and key.endswith("s"):
        yield key[:-1]
    if match := _NATIONALITY.fullmatch(key):
        yield from (match[1] + ending for ending in ("", "a", "e", "o", "y", "ey", "ia"))


def is_ordinary(key: str) -> bool:
    return _ORDINARY_ENDING.fullmatch(key) is not None or in_dictionary(key)
