"""Languages by their codes, and what is known of each apart from its dictionary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from keywright.errors import InputError
from keywright.rules.kinds import Kind, shown
from keywright.rules.stopwords import STOP_WORDS

ENGLISH = "en"
# Those that the built-in model was trained on. Each but English has a file in `grammars`.
BUILT_IN = {ENGLISH: "English", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian", "pt": "Portuguese"}

_UNSPACED_SCRIPTS = {"Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
_STOP_WORD_SHARE = 1.5e-3  # of all the words in a language's texts
_NEVER = "(?!)"


@dataclass(frozen=True)
class Grammar:
    """Each string but `quotes` is a regular expression."""

    quotes: str = ""  # the opening mark and the closing one
    capital_nouns: bool = False
    lead: str = _NEVER  # what a list puts before a word: an article, or a reflexive pronoun
    reflexive: str = _NEVER  # what a list puts after an infinitive, where its last letters are the first group
    infinitive: str = _NEVER  # its ending
    particle: str = _NEVER  # a prefix that parts from its verb
    subject: str = ""  # pronouns
    # A verb that has a form with the first ending also has one with each of the others.
    verb_endings: Sequence[Sequence[str]] = ()
    # An adjective's ending, its feminine ending, and then endings that no noun takes, such as an adverb's.
    feminine_endings: Sequence[Sequence[str]] = ()
    other_forms: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that the dictionary files elsewhere
    fillers: Sequence[str] = ()
    greetings: Sequence[str] = ()
    sign_offs: Sequence[str] = ()
    obscenities: Sequence[str] = ()
    tenses: Mapping[str, str] = field(default_factory=dict)  # see `verb_tenses`; without them, no tense is tested


@cache
def grammar_of(language: str) -> Grammar:
    if language == ENGLISH or language not in BUILT_IN:
        return Grammar()
    import tomllib

    return Grammar(**tomllib.loads((Path(__file__).parent / "grammars" / f"{language}.toml").read_text("utf-8")))


def name_of(language: str) -> str:
    if language in BUILT_IN:
        return BUILT_IN[language]
    from langcodes import Language

    return Language.get(language).display_name()


def is_spaced(language: str) -> bool:
    """Whether it parts its words by spaces."""
    from langcodes import Language

    return Language.get(language).maximize().script not in _UNSPACED_SCRIPTS


@cache
def frequencies(language: str, size: str = "best") -> dict[str, float]:
    """Each case-folded word's share of all words, or nothing if wordfreq lacks the language."""
    from wordfreq import available_languages, get_frequency_dict

    return get_frequency_dict(language, size) if language in available_languages() else {}


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        return STOP_WORDS
    return frozenset(word for word, share in frequencies(language, "small").items() if share >= _STOP_WORD_SHARE)


def _parse(value: Any, name: str) -> str:
    typed = value.strip().lower() if isinstance(value, str) else ""
    if typed in BUILT_IN:
        return typed
    if re.fullmatch("en[-_][a-z]{2}", typed):  # as in the Language column of a shop's export
        return ENGLISH
    if regional := re.fullmatch("([a-z]{2,3})[-_][a-z0-9]{2,4}", typed):
        raise InputError(
            f"{name} takes no region or script; give {_parse(regional[1], name)}, and say the rest in the prompt"
        )
    code = _code_of(typed)
    if code is None:
        raise InputError(f'{name} must be a code such as "es" or a name such as "Spanish", not {shown(value)}')
    if not is_spaced(code):
        raise InputError(
            f"{name_of(code)} does not part its words by spaces, so they can be neither counted nor found whole; "
            f"choose another {name}"
        )
    return code


def _code_of(typed: str) -> str | None:
    import langcodes

    if re.fullmatch("[a-z]{2,3}", typed):
        # The standard has thousands of codes, so that "esp" and "spn" would pass for some language or other.
        found = langcodes.Language.get(typed)
        return found.language if found.is_valid() and found.speaking_population() + (len(typed) == 2) else None
    try:
        return langcodes.find(typed[:40]).language
    except LookupError:
        return None


LANGUAGE = Kind(_parse, {"type": "string"})
