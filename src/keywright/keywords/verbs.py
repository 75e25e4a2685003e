"""Telling a keyword that is a verb's bare form, which a story in the past tense cannot use as it stands."""

from functools import lru_cache

from keywright.rules.inflection import word_family
from keywright.rules.phrasal import is_phrasal
from keywright.rules.stopwords import STOP_WORDS

_PAST_SHARE = 0.3  # of the bare form's frequency; "ship" and "dust" are seldom verbs


@lru_cache(maxsize=1024)
def is_bare_verb(phrase: str) -> bool:
    from lemminflect import getAllInflections, getAllLemmas
    from wordfreq import word_frequency

    first, *rest = phrase.split()
    lemmas = getAllLemmas(first) if first.isascii() and first.islower() and first not in STOP_WORDS else {}
    if first not in lemmas.get("VERB", ()) or "ADJ" in lemmas:
        return False
    if rest:
        return rest[0] in STOP_WORDS or is_phrasal(f"{first} {rest[0]}")
    past = getAllInflections(first, "VERB").get("VBD", (first,))[0]
    is_mostly_verb = "NOUN" not in lemmas or word_frequency(past, "en") > _PAST_SHARE * word_frequency(first, "en")
    return past != first and is_mostly_verb


@lru_cache(maxsize=1024)
def other_forms(phrase: str) -> tuple[str, ...]:
    """Of a bare verb: "gave up" and "giving up" for "give up"."""
    first, space, rest = phrase.partition(" ")
    return tuple(form + space + rest for form in sorted(word_family(first) - {first})) if is_bare_verb(phrase) else ()
