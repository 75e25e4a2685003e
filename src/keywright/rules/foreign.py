"""Noticing words that are not in the language asked for: in a list before writing, and in a text after it."""

import gzip
import math
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from keywright.errors import InputError
from keywright.rules.capitals import in_dictionary
from keywright.rules.languages import ENGLISH, frequencies, grammar_of, is_spaced, name_of, stop_words
from keywright.rules.lemmas import dictionary, is_infinitive, lemma_of
from keywright.rules.matching import letter_runs
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import ends_sentence, fold_characters

_COMMONER = 60  # times; "perro" is 800 times commoner in Spanish than in English, and "fiesta" 45 times
_UNLISTED = 1e-8  # the share of a word that a list of frequencies lacks
_FEWEST = 2  # keywords
_LIST = "small_en.msgpack.gz"
_ENGLISH_SHARE = 0.2  # of a text's words; English has twice as many of its stop words
_OPENING_WORDS = re.compile(r"(?:^|[.!?] )([^\W\d_]+) ([^\W\d_]+)(?=[ .,!?])")


def refuse_foreign_list(keywords: Sequence[str]) -> None:
    """If most of the keywords that are not names are plainly of one other language."""
    words = {keyword: letter_runs(fold_characters(keyword)) for keyword in keywords}
    rare = [keyword for keyword in words if len(words) >= _FEWEST and not _common_english().issuperset(words[keyword])]
    if len(rare) < len(words) / 4 or all(in_dictionary(word) for keyword in rare for word in words[keyword]):
        return
    from wordfreq import available_languages

    found = {code: [own for own in words if _is_foreign(words[own], code)] for code in available_languages()}

    def likelihood(code: str) -> tuple[int, float]:
        shares = (frequencies(code, "small").get(word, _UNLISTED) for own in words.values() for word in own)
        return len(found[code]), sum(map(math.log, shares))

    code = max(found, key=likelihood)
    if len(found[code]) < _FEWEST:
        return
    ordinary = [own for own in words if not own[0].isupper() or in_dictionary(words[own][0], code)]
    ordinary += [own for own in words if own not in ordinary and in_dictionary(words[own][0]) and own.istitle()]
    foreign = [own for own in found[code] if own in ordinary]
    if len(foreign) >= _FEWEST and 2 * len(foreign) > len(ordinary):
        name, examples = name_of(code), " and ".join(f'"{own}"' for own in foreign[:2])
        advice = f"set --language to {code} for a text in {name}, or" if is_spaced(code) else "set --language"
        raise InputError(f"keywords such as {examples} look {name}; {advice} to en to use them in an English text")


def language_fault(text: str, language: str) -> str | None:
    """Why a text that was asked for in another language than English cannot be handed out."""
    if language == ENGLISH:
        return None
    words, own = letter_runs(text), frequencies(language, "small")
    english = sum(word in STOP_WORDS and len(word) > 1 and _is_rarer_than_in_english(word, own) for word in words)
    if english > max(_ENGLISH_SHARE * len(words), 1):
        return f"it is in English, and must be in {name_of(language)}"
    if bare := bare_infinitive(text, language):
        return f'in "{bare}" the verb is not conjugated'
    if (
        grammar_of(language).subject
        and len(words) > 3
        and ends_sentence(text)
        and stop_words(language).isdisjoint(words)
    ):
        verbs = [word for word in words if is_infinitive(lemma_of(word, language), language)]
        if verbs and all(is_infinitive(verb, language) for verb in verbs):
            return "it only strings words together, with no conjugated verb"
    return None


def bare_infinitive(text: str, language: str) -> str | None:
    """Such as "Ana comprar", where a verb has been put in just as it was listed."""
    grammar = grammar_of(language)
    for match in _OPENING_WORDS.finditer(text) if grammar.subject else ():
        subject, verb = match.groups()
        is_name = dictionary(language).get(subject.lower(), subject).istitle()
        if (is_name or re.fullmatch(grammar.subject, subject.lower())) and is_infinitive(verb, language):
            return f"{subject} {verb}"
    return None


def _is_rarer_than_in_english(word: str, own: dict[str, float]) -> bool:
    return 10 * own.get(word, 0) < frequencies(ENGLISH, "small").get(word, 0)


def _is_foreign(words: list[str], language: str) -> bool:
    """Whether each is far commoner there than in English, but for a short first one, which may be an article."""
    own, english = frequencies(language, "small"), frequencies(ENGLISH)
    words = words[1:] if len(words) == 2 and len(words[0]) <= 3 else words
    return bool(words) and all(own.get(word, 0) >= _COMMONER * english.get(word, _UNLISTED) for word in words)


@cache
def _common_english() -> frozenset[str]:
    """wordfreq's short list. Importing the package takes ten times as long as reading its file."""
    import msgpack

    spec = find_spec("wordfreq")
    assert spec and spec.origin
    _, *by_frequency = msgpack.unpackb(
        gzip.decompress(Path(spec.origin).with_name("data").joinpath(_LIST).read_bytes())
    )
    return frozenset(word for words in by_frequency for word in words)
