"""Lemmas and inflections. The English ones are from LemmInflect's word tables, and the others from `lemmas`."""

import re
from functools import lru_cache

from keywright.rules import lemmas
from keywright.rules.languages import ENGLISH, grammar_of, stop_words
from keywright.rules.matching import letter_runs
from keywright.rules.phrasal import is_phrasal
from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import capitalize, fold_characters


def content_words(text: str, language: str = ENGLISH) -> list[str]:
    return [word for word in letter_runs(fold_characters(text)) if word not in stop_words(language)]


def content_lemmas(text: str) -> list[str]:
    return [analyse(word)[0] for word in content_words(text)]


@lru_cache(maxsize=4096)
def word_family(word: str, language: str = ENGLISH) -> frozenset[str]:
    """A lower-case word with all its inflections: "ran" gives "run", "runs" and "running"."""
    if language != ENGLISH:
        cases = [word, capitalize(word)] if grammar_of(language).capital_nouns else [word]
        return frozenset(form.lower() for case in cases for form in lemmas.forms_of(case, language))
    if not (word.isascii() and word.isalpha()):
        return frozenset([word])
    return frozenset([word, *(_listed_forms(word) or [_other_number(word)])])


@lru_cache(maxsize=50_000)
def analyse(word: str) -> tuple[str, tuple[str, ...]]:
    """A lower-case word's lemma, and the parts of speech that it can be: none, if it is not in the dictionary."""
    from lemminflect import getAllLemmas

    by_part = getAllLemmas(word)
    return min((forms[0] for forms in by_part.values()), key=len, default=word), tuple(by_part)


def lemma_of(word: str, language: str = ENGLISH) -> str:
    """Of a lower-case word, in lower case."""
    return analyse(word)[0] if language == ENGLISH else lemmas.lemma_of(word, language).lower()


def inflect(phrase: str, language: str = ENGLISH) -> list[str]:
    """The phrase, then its inflections: of its last word, and of a verb that opens it ("gave up").

    Words with capitals are taken for names, and left alone.
    """
    if language != ENGLISH:
        return list(dict.fromkeys([phrase, *lemmas.phrase_forms(phrase, language)]))
    words = phrase.split()
    opens_with_verb = len(words) > 1 and words[0].islower() and (words[1] in STOP_WORDS or is_phrasal(phrase))
    verbs = sorted(_listed_forms(words[0], "VERB")) if opens_with_verb else []
    forms = []
    if words[-1].islower() and words[-1] not in STOP_WORDS and not (verbs and is_phrasal(phrase)):
        stem, hyphen, last = words[-1].rpartition("-")
        forms += [" ".join([*words[:-1], stem + hyphen + form]) for form in sorted(word_family(last))]
    forms += [" ".join([form, *words[1:]]) for form in verbs]
    return list(dict.fromkeys([phrase, *forms]))


def _listed_forms(word: str, part_of_speech: str | None = None) -> set[str]:
    # Only the table look-ups are used: the package's guessers for unknown words load a pickle.
    from lemminflect import getAllInflections, getAllLemmas

    return {
        form
        for part, listed in getAllLemmas(word, part_of_speech).items()
        for lemma in listed
        for forms in getAllInflections(lemma, part).values()
        for form in forms
    }


def _other_number(word: str) -> str:
    """The regular plural of an unlisted word, or its singular."""
    if len(word) > 3 and re.search("[^su]s$", word):
        return word[:-1]
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
