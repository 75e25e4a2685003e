"""A keyword's grammatical form. A story in the past tense cannot use a bare verb as it stands."""

from functools import lru_cache

from keywright.rules.inflection import inflect
from keywright.rules.phrasal import is_phrasal
from keywright.rules.stopwords import STOP_WORDS

_PAST_SHARE = 0.3  # of the bare form's frequency; "ship" and "dust" are seldom verbs


@lru_cache(maxsize=1024)
def is_bare_verb(phrase: str) -> bool:
    from wordfreq import word_frequency

    first, *rest = phrase.split()
    lemmas = _lemmas(first)
    if first in STOP_WORDS or first not in lemmas.get("VERB", ()):
        return False
    if rest:
        return rest[0] in STOP_WORDS or is_phrasal(f"{first} {rest[0]}")
    past = _pasts(first)[0]
    is_mostly_verb = "NOUN" not in lemmas or word_frequency(past, "en") > _PAST_SHARE * word_frequency(first, "en")
    return past != first and is_mostly_verb


@lru_cache(maxsize=1024)
def other_forms(phrase: str) -> tuple[str, ...]:
    """Such as "gave up" and "giving up" for "give up", and "lost puppies" for "lost puppy"."""
    return tuple(inflect(phrase)[1:])


def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech; none of a name, or of a word that can be an adjective."""
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word) if word.isascii() and word.islower() else {}
    return {} if "ADJ" in lemmas else lemmas


def _pasts(verb: str) -> tuple[str, ...]:
    from lemminflect import getAllInflections

    return getAllInflections(verb, "VERB").get("VBD", (verb,))
