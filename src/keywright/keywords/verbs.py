"""A keyword's grammatical form. A story in the past tense cannot use a bare verb as it stands."""

import re
from functools import lru_cache

from keywright.rules.inflection import analyse, inflect
from keywright.rules.phrasal import is_phrasal
from keywright.rules.stopwords import STOP_WORDS

_PAST_SHARE = 0.3  # of the bare form's frequency; "ship" and "dust" are seldom verbs
_TAKES_BARE_VERB = re.compile(r"\b(?:let|ma[kd]e|help|watch|see|saw|hear|did|does|can|could|will|would|should)", re.I)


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


def is_out_of_agreement(text: str, verb: str) -> bool:
    """Whether a text ends as "he pick up" does, or turns to "you" only so that it can say "you hesitate"."""
    if not (text.endswith(f" {verb}") and is_bare_verb(verb)):
        return False
    clause = re.split(r'[.!?,;"“”]', head := text.removesuffix(verb))[-1].split()
    if not clause or _TAKES_BARE_VERB.search(" ".join(clause)):
        return False
    subject = clause[-1].lower()
    if subject in ("i", "you", "we"):
        is_speech = head.count('"') % 2 or head.count("“") > head.count("”")
        return not is_speech and "." in head and len(re.findall(rf"\b{subject}\b", head.lower())) == 1
    lemma, parts = analyse(subject)
    is_one_thing = subject not in STOP_WORDS and lemma == subject and "ADJ" not in parts and "ADV" not in parts
    return subject in ("he", "she", "it") or (is_one_thing and subject not in ("people", "children"))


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
