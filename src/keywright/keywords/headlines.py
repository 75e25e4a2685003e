"""Headlines from a list of facts. So few words leave no room for a limit, or for a fact in other words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from keywright.keywords.fact_words import FactWords
from keywright.keywords.facts import NEGATION, is_limit, marks, without_label
from keywright.keywords.qualities import stems
from keywright.keywords.verbs import is_bare_verb
from keywright.rules.inflection import content_words
from keywright.rules.text import capitalize, ends_sentence

_LEAD_IN = re.compile(
    r"^(?:shop|buy|order|book|try|get|meet|discover|explore|choose|find|enjoy|need|looking|made|comes?|weighs|holds)\b"
    r"|\b(?:today|now|just)\b",
    re.IGNORECASE,
)
_JOIN = re.compile(r" (?:with|and|by|from|in) |[:,|] | - ", re.IGNORECASE)
_LINKED = re.compile(r" (?:an?|of|to|or|on|in|at|for|per) ", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"(?! (?:and|of|the) [A-Z]) ")  # in "Fig and Cedar", "and Cedar" goes with "Fig"
_TO_CAPITALIZE = re.compile(r"(?<![\w'’])(?!(?:the|and|for)\b)(?:[a-z]{4,}|(?<!\d )[a-z]{3})|^[a-z]")
_CALLS = ("Discover {}", "Choose {}", "Try {} today", "Explore {}", "Get {} now", "Find {}", "Enjoy {}", "Shop {}")


def is_headline(words: FactWords, line: str) -> bool:
    """Whether it holds only whole facts and the name, after at most a call to action."""
    thing = content_words(_brand_and_thing(words)[1])
    bare = _LEAD_IN.sub("", line)
    rest = f" {' '.join(content_words(bare))} "
    if set(thing) & set(rest.split()) and thing[-1] not in rest:
        return False  # "window", for "window cleaning"
    for fact in _selling_points(words):
        own = f" {' '.join(content_words(fact))} "
        if own in rest and marks(fact) <= marks(line) and not _runs_on(line, fact):
            rest = rest.replace(own, " | " if " " in own.strip() else " ")
    is_parted = rest.count("|") <= 1 + len(_JOIN.findall(line))  # unlike "1.9 kg aluminium poles"
    is_whole = is_parted and set(stems(rest)) <= words.subject and not NEGATION.search(line)
    return is_whole and not words.bends(bare)


def plain_headlines(words: FactWords) -> list[str]:
    """The facts and the name, alone and together, and the name after a call to action."""
    brand, thing = _brand_and_thing(words)
    facts, names = (
        _selling_points(words),
        list(dict.fromkeys(filter(None, [words.name, brand, thing * (" " in thing)]))),
    )
    lines = [own for own in facts if " " in own]
    lines += [f"{name}: {capitalize(own)}" for own in facts for name in names]
    lines += [call.format(name) for call in _CALLS[:3] for name in (words.name, brand) if name]
    lines += [f"{thing} by {brand}"] * (brand.isalpha() and " " in thing)
    return list(map(_as_title, [*names[:1], *lines]))


def last_resorts(words: FactWords, keywords: Sequence[str]) -> list[str]:
    """Dull but true, for a list that has run out."""
    names = filter(None, [words.name, *_brand_and_thing(words), *keywords])
    return [_as_title(call.format(name)) for name in names for call in _CALLS]


def _as_title(line: str) -> str:
    return _TO_CAPITALIZE.sub(lambda word: capitalize(word[0]), line)


def _selling_points(words: FactWords) -> list[str]:
    """The facts that are neither limits, nor instructions, nor sentences."""
    facts = (without_label(fact.text) for fact in words.facts)
    return [own for own in facts if not (is_limit(own) or ends_sentence(own) or is_bare_verb(own.split()[0]))]


def _brand_and_thing(words: FactWords) -> tuple[str, str]:
    """ "Quay" and "tote", of "Quay tote"."""
    name = _BETWEEN_WORDS.split(words.name or "")
    brand = list(takewhile(lambda word: not word.islower(), name))
    return " ".join(brand), " ".join(name[len(brand) :])


def _runs_on(line: str, fact: str) -> bool:
    """Whether a phrase stands before a noun, as in "Sizes S to XL Shirt"."""
    after = line.lower().partition(fact.lower())[2]
    return bool(_LINKED.search(fact) and after and not _JOIN.match(after))
