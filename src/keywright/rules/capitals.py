"""Telling a name's capital from one that only opens a sentence."""

import regex

from keywright.rules.inflection import analyse
from keywright.rules.languages import ENGLISH, grammar_of
from keywright.rules.lemmas import is_ordinary
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import LETTER, ends_in_title

_NAMES = """
Amber Bill Billy Bob Bobby Carol Chip Chuck Daisy Dale Dawn Dean Drew Faith Frank Gene Glen Grace Grant Guy Harry Hazel
Heather Hector Holly Hope Hunter Iris Ivy Jack Jasmine Jasper Jay Jenny Jimmy Josh Joy Ken Lance Lee Lily Mark Martin
Matt Max Melody Mickey Mike Miles Morgan Nick Pat Patty Pearl Penny Peter Randy Ray Rex Rich Rick Rob Robin Rod Rose
Ruby Sally Sandy Sue Terry Tom Victor Violet Warren
"""

DICTIONARY_NAMES = frozenset(_NAMES.split())  # a dictionary has these too, in lower case

# The dictionary lists only words that inflect.
_UNINFLECTED = """
ah alas albeit although amid amidst among amongst anybody anyone bye cannot despite etc every everybody everyone
goodbye hello hey hi hmm nobody none oh onto ouch per somebody someone throughout toward towards unless unlike upon
versus via whatever whenever whereas wherever whether whichever whilst whoever whose without wow yeah yes
"""
_OTHER_WORDS = STOP_WORDS | frozenset(_UNINFLECTED.split())
_WITHIN_SENTENCE = regex.compile(
    rf"""(?<=(?:{LETTER}|[,;&%])["'”)]? \(?|{LETTER}[-/—']?)(?<!\b(?:Dear|Hello|Hi)\b[^,.]{{0,40}}, )"""
)


def opens_sentence(text: str, at: int) -> bool:
    """Whether any word would have a capital here: after a full stop, a colon, a quotation mark or a greeting."""
    return not (_WITHIN_SENTENCE.match(text, at) or ends_in_title(text[max(at - 12, 0) : at].removesuffix(" ")))


def with_only_names_raised(text: str, language: str) -> str:
    """So that what looks for English names takes no other language's ordinary words for them."""

    def lowered(word: "regex.Match[str]") -> str:
        is_usual = grammar_of(language).capital_nouns or opens_sentence(text, word.start())
        return word[0].lower() if is_usual and is_ordinary(word[0], language) else word[0]

    return text if language == ENGLISH else regex.sub(r"\b\p{Lu}\p{Ll}*\b", lowered, text)


def in_dictionary(lower: str, language: str = ENGLISH) -> bool:
    if language != ENGLISH:
        return is_ordinary(lower, language)
    return lower in _OTHER_WORDS or bool(analyse(lower)[1])
