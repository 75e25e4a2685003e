"""Lemmas and inflections in languages other than English, from simplemma's dictionaries.

A dictionary gives each form one lemma. So the Spanish "compra" is filed as a noun, and is missing from "comprar". Such
forms are put back by the endings in the language's `Grammar`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import product

from keywright.rules.languages import frequencies, grammar_of, stop_words
from keywright.rules.text import capitalize

_FEWEST_VERB_FORMS = 9  # no noun has so many


@cache
def dictionary(language: str) -> Mapping[str, str]:
    """Each form's lemma, or nothing if simplemma lacks the language."""
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        return {}


@lru_cache(maxsize=50_000)
def forms_of(word: str, language: str) -> frozenset[str]:
    """With the word itself. One that is a lemma is taken for that lemma, since lists hold words so."""
    known, grammar = dictionary(language), grammar_of(language)
    lemma = word if word in _by_lemma(language) else known.get(word, word)
    forms = {word, lemma, *_by_lemma(language).get(lemma, ()), *grammar.other_forms.get(lemma, ())}
    for ending, *others in grammar.verb_endings if is_infinitive(lemma, language) else ():
        guesses = {form.removesuffix(ending) + other for form in forms if form.endswith(ending) for other in others}
        forms.update(filter(known.__contains__, guesses - stop_words(language)))  # "como" is seldom "I eat"
    for ending, feminine, *signs in grammar.feminine_endings:
        stem, common = lemma.removesuffix(ending), frequencies(language, "small")
        if lemma.endswith(ending) and any(stem + sign in known or stem + sign in common for sign in signs):
            forms.update(filter(known.__contains__, [stem + feminine, f"{stem}{feminine}s"]))
    if grammar.capital_nouns and word.islower() and capitalize(word) in known and len(forms) == 1:
        forms.update(map(str.lower, forms_of(capitalize(word), language)))
    return frozenset(forms)


def lemma_of(word: str, language: str) -> str:
    """Also of a word with a pronoun joined to it, such as "comprarla"."""
    from simplemma import lemmatize

    return lemmatize(word, language) if dictionary(language) else word


def is_infinitive(word: str, language: str) -> bool:
    has_ending = re.search(f"(?:{grammar_of(language).infinitive})$", word)
    return bool(has_ending) and len(_by_lemma(language).get(word, ())) >= _FEWEST_VERB_FORMS and word.islower()


def is_ordinary(word: str, language: str) -> bool:
    """Whether it is more than a name, whatever its case."""
    known, lower = dictionary(language), word.lower()
    if known.get(lower, "").islower():
        return True
    noun = capitalize(lower)  # a name has no other form than "Annas"
    return grammar_of(language).capital_nouns and not {noun, noun + "s"}.issuperset(forms_of(noun, language))


def without_lead(phrase: str, language: str) -> str:
    """The word that a list means by "la manzana", "se lever" or "alzarsi"."""
    grammar = grammar_of(language)
    rest = re.sub(f"^(?:{grammar.lead})", "", phrase, flags=re.IGNORECASE)
    if not rest or rest.lower() in stop_words(language) or (phrase[0].isupper() and not grammar.capital_nouns):
        return phrase
    first, space, others = rest.partition(" ")
    if reflexive := re.search(f"(?:{grammar.reflexive})$", first):
        stem = first[: reflexive.end(1)]
        first = next((verb for verb in (stem, stem + "e") if is_infinitive(verb, language)), first)
    return first + space + others


def phrase_forms(phrase: str, language: str) -> Iterator[str]:
    """The inflections of its first word, and of the second where that agrees with it or is the verb."""
    first, *rest = without_lead(phrase, language).split()
    if first[0].isupper() and not grammar_of(language).capital_nouns:
        return
    firsts = sorted(forms_of(first, language)) if first not in stop_words(language) or not rest else [first]
    if is_infinitive(first, language):  # "tener hambre"
        forms = sorted(forms_of(first, language))
        yield from (" ".join([form, *rest]) for form in (*forms, *_parted(first, language)))
    elif rest and grammar_of(language).capital_nouns and is_infinitive(rest[-1], language):  # "Angst haben"
        for verb in sorted(forms_of(rest[-1], language)):
            yield from (" ".join([first, *rest[:-1], verb]), " ".join([verb, first, *rest[:-1]]))
    elif len(rest) == 1 and len(seconds := forms_of(rest[0], language)) < _FEWEST_VERB_FORMS:  # "coche rojo"
        yield from map(" ".join, product(firsts, sorted(seconds)))
    else:
        yield from (" ".join([form, *rest]) for form in firsts)


def _parted(verb: str, language: str) -> list[str]:
    """Such as "steht auf" for "aufstehen"."""
    particle = re.match(grammar_of(language).particle, verb)
    if not (particle and is_infinitive(verb[particle.end() :], language)):
        return []
    known = dictionary(language)
    forms = (form.removeprefix(particle[0]) for form in sorted(forms_of(verb, language)))
    return [f"{form} {particle[0]}" for form in forms if form in known]


@cache
def _by_lemma(language: str) -> dict[str, list[str]]:
    forms = defaultdict(list)
    for form, lemma in dictionary(language).items():
        forms[lemma].append(form)
    return dict(forms)
