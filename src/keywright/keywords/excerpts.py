"""An article's sentences as a summary may use them: whole or with a clause left out, and what each needs before it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from keywright.keywords.qualities import stems
from keywright.rules import trimming
from keywright.rules.balance import is_balanced
from keywright.rules.capitals import DICTIONARY_NAMES, in_dictionary
from keywright.rules.checking import Rules
from keywright.rules.importance import leanings
from keywright.rules.meaning import loses_a_limit, undated
from keywright.rules.regions import regions_in
from keywright.rules.sentence import sentences_of
from keywright.rules.source import QUOTATION
from keywright.rules.text import capitalize, count_words, normalize

_FEWEST_WORDS = 6
_LINK = re.compile(
    r"^(?:But now,|But,?|And|(?:However|Meanwhile|Plus|Yet|Still|Also|Finally|Indeed|Instead|In addition),) "
    r"|(?<= )also (?!known|called)|, (?:however|though|meanwhile|too),"
)
_OPENED = re.compile(r"""["“'‘($£€]*\w""")
_CLOSED = re.compile(r"""\S[.!]["”'’)]?$""")  # a caption or a list's item may end in a space and a stop
_SPOKEN = re.compile(r"\?|\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our|[Hh]ere)\b")
_PRONOUN = re.compile(r"\b(?:s?he|him|his|her|(?P<plural>they|them|their))\b|(?<!as )\bsuch (?!as)", re.IGNORECASE)
_SAYING = re.compile(r"\b(?:sa(?:id|ys?)|told|tells?|add(?:ed|s)|according to|wr(?:ote|ites)|report\w+|claim\w*)\b")
_BETWEEN_DASHES = re.compile(r" (--?|–|—) (?:(?! \1 ).)+ \1(?= )")
_TAIL = re.compile(r"(?:, (?:including|with|where|[a-z]+ing) | (?:--?|–|—) (?:an?|the|and|that) )[^,\"“”]*(?=\.$)")
_TITLE = r"(?:Mrs?|Ms|Miss|Dr|Prof|Sir)\.? "
_PERSON = re.compile(rf"\b{_TITLE}|\bwho\b|\b(?:wo)?man\b|[A-Z]\w+,? (?:\d\d,|sa(?:id|ys)|told)")
# What shows a word to be a person's, where "Hindu" in "Hardline Hindu groups" is not.
_SURNAME = re.compile(
    r"\b(?P<before>[A-Z][\w-]+)(?:,? (?:\d\d,|sa(?:id|ys)|told|wrote)|, who\b)"
    rf"|\b(?:{_TITLE}|said [A-Z]\w+ )(?P<after>[A-Z][\w-]+)\b(?! [A-Z])"
)
_FULL_NAME = re.compile(rf"\b(?<!\b[Tt]he )(?<!\b[Ii]n )(?!{_TITLE})([A-Z][a-z]+) (?=([A-Z][\w-]+)\b(?! [A-Z]))")


class Excerpt(NamedTuple):
    number: int  # of its sentence
    text: str
    cuts: int
    leaning: float  # on the sentence before; infinite if it cannot do without
    is_spoken: bool  # a quotation, a question, or the writer's own "I"


class Article:
    def __init__(self, rules: Rules, text: str) -> None:
        text = undated(text)
        sentences = sentences_of(text, regions_in(text), rules)
        self.sentences = [normalize(own.plain) for own in sentences if not own.line]
        # The later sentences of a paragraph that opens a quotation, and leaves the next paragraph to close it.
        lines = (text[text.rfind("\n", 0, own.start) + 1 : own.start] for own in sentences if not own.line)
        self._is_quoted = [len(line) < 1000 and not is_balanced(line) for line in lines]
        self._leanings = list(leanings(self.sentences))
        firsts, prose = defaultdict[str, set[str]](set), " ".join(self.sentences)
        for first, last in _FULL_NAME.findall(prose):
            if first in DICTIONARY_NAMES or not in_dictionary(first.lower()):
                firsts[last].add(first)
        self._first_names = dict(firsts)
        surnames = (found["before"] or found["after"] for found in _SURNAME.finditer(prose))
        self._surnames = {own for own in surnames if not in_dictionary(own.lower())}  # "Police said" shows no person

    def excerpts(self, number: int) -> Iterator[Excerpt]:
        whole = self.sentences[number]
        if self._is_quoted[number]:
            return
        unlinked = capitalize(_LINK.sub("", whole))
        once = list(_shortened(unlinked))
        wordings = {own: 2 for wording in once for own in _shortened(wording)} | dict.fromkeys(once, 1)
        for text, cuts in (wordings | {unlinked: 1, whole: 0}).items():
            if _is_a_sentence(text):
                outside = QUOTATION.sub("", text)
                is_spoken = bool(_SPOKEN.search(outside)) or 2 * len(outside) < len(text)
                yield Excerpt(number, text, cuts, self._leaning(number, text, outside), is_spoken)

    def with_full_names(self, sentence: str, earlier: str) -> str:
        """ "Mr Voss" becomes "Carl Voss", if the earlier text has not named him, and the article has no other Voss."""

        def full(named: re.Match[str]) -> str:
            firsts, before = self._first_names.get(named[1], set()), sentence[: named.start()]
            is_bare = (
                len(firsts) == 1 and not re.search(r"(?:[A-Z][\w'’]*|\bthe) $|\w-$", before) and is_balanced(before)
            )
            is_bare &= named[0] != named[1] or named[1] in self._surnames
            return f"{min(firsts)} {named[1]}" if is_bare and named[1] not in earlier + before else named[0]

        return re.sub(rf"\b(?:{_TITLE})?([A-Z][\w-]+)\b(?! [A-Z])", full, sentence)

    def _leaning(self, number: int, text: str, outside: str) -> float:
        if count_words(outside) < 2 or _LINK.search(outside):
            return math.inf
        if self._has_loose_pronoun(outside):
            return math.inf if number else max(self._leanings[0], 1)  # nothing comes before the lead to explain it
        is_same = text.startswith(self.sentences[number][:9])
        return self._leanings[number] if is_same else list(leanings([self.sentences[number - 1], text]))[1]

    def _has_loose_pronoun(self, text: str) -> bool:
        """A "he" needs a person or a long stretch before it in its sentence, and a "they" a few words."""
        for pronoun in _PRONOUN.finditer(text):
            before = text[: pronoun.start()]
            has_person = _PERSON.search(before) or not self._first_names.keys().isdisjoint(re.findall(r"\w+", before))
            if not has_person and len(stems(before)) < (3 if pronoun["plural"] else 8):
                return True
        return False


def _is_a_sentence(text: str) -> bool:
    """And not the rest of one, or a list of names."""
    words = text.split()
    is_whole = bool(_OPENED.match(text) and _CLOSED.search(text)) and is_balanced(text)
    return is_whole and count_words(text) >= _FEWEST_WORDS and 5 * sum(map(str.islower, words)) >= len(words)


def _shortened(sentence: str) -> Iterator[str]:
    """No cut takes a limit, a speaker or a part of a quotation with it."""
    halves = trimming.last_clause_apart(sentence)
    parts = (part for pattern in (_BETWEEN_DASHES, _TAIL) for part in pattern.finditer(sentence))
    cut = [sentence[: part.start()] + sentence[part.end() :] for part in parts]
    for wording in [*trimming.without_asides(sentence), *(halves or ())[:1], *cut]:
        keeps_speaker = bool(_SAYING.search(wording)) == bool(_SAYING.search(sentence))
        keeps_quotations = all(own[0] in sentence for own in QUOTATION.finditer(wording))
        if keeps_speaker and keeps_quotations and not loses_a_limit(sentence, wording):
            yield wording
