"""Phrasal verbs split by a short object: "gave it up", "put the meeting off"."""

from collections.abc import Iterator

import regex

from keywright.rules.stopwords import STOP_WORDS
from keywright.rules.text import LETTER

LONGEST_SPLIT = 5  # words, with the verb and its particle

_PREPOSITIONS = frozenset("on in over through around round along across".split())  # noqa: SIM905
_PARTICLES = _PREPOSITIONS | frozenset("up down off out away back aside apart together forward behind".split())  # noqa: SIM905
_DETERMINER = regex.compile(r"an?|the|my|your|his|her|its|our|their|this|that|these|those|some|all|each|every|.+'s")
_PRONOUN = regex.compile(
    r"me|you|him|her|it|us|them|this|that|these|those|one|things|.+sel(?:f|ves)|(?:some|any|every|no)(?:thing|one|body)"
)
_WORDS = regex.compile(rf"(?: {LETTER}++(?:['-]{LETTER}++)*+){{2,{LONGEST_SPLIT}}}")


def is_phrasal(form: str) -> bool:
    verb, _, particle = form.partition(" ")
    return verb.isalpha() and verb.islower() and particle in _PARTICLES


def particles_after(text: str, verb_end: int) -> Iterator[tuple[str, int]]:
    """Each particle that follows the verb and a short object, with where it ends."""
    match = _WORDS.match(text, verb_end)
    written = match.group().split() if match else []
    words = [word.lower() for word in written]
    for at in range(1, min(len(words), LONGEST_SPLIT - 1)):
        if words[at] not in _PARTICLES or not (_is_object(words[:at]) or (at == 1 and written[0].istitle())):
            continue
        # "Put the book on the table" is not "put on".
        if not (words[at] in _PREPOSITIONS and any(map(_may_open_object, words[at + 1 : at + 2]))):
            yield words[at], verb_end + sum(len(word) + 1 for word in written[: at + 1])


def _is_object(words: list[str]) -> bool:
    first, *rest = words
    if _PRONOUN.fullmatch(first) and rest in ([], ["all"]):
        return True
    return bool(rest and _DETERMINER.fullmatch(first)) and words[-1] not in STOP_WORDS


def _may_open_object(word: str) -> bool:
    return bool(_DETERMINER.fullmatch(word) or _PRONOUN.fullmatch(word)) or not (
        word in STOP_WORDS or word.endswith("ly")
    )
