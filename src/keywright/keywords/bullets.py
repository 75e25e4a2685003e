"""Bullets from a list of facts. A small model that joins two facts in one makes the second a part of the first."""

from collections.abc import Sequence

from keywright.keywords.fact_words import FactWords
from keywright.keywords.facts import is_limit, without_label
from keywright.rules.text import capitalize, count_words, ends_sentence


def plain_bullets(words: FactWords, count: int, keywords: Sequence[str]) -> list[str]:
    """The name and every fact, in their own words, with the limits last. The shortest neighbours share a bullet."""
    facts = sorted((fact.text for fact in words.facts), key=is_limit)
    name = words.name and _named_by(words.name, keywords)
    if name and len(facts) >= count and without_label(facts[0]) == facts[0] and not is_limit(facts[0]):
        bullets = [f"{name}: {facts[0]}", *facts[1:]]
    else:
        bullets = [*filter(None, [name]), *facts]

    def crowding(at: int) -> tuple[bool, int]:
        first, second = bullets[at : at + 2]
        return is_limit(first) != is_limit(second), count_words(f"{first} {second}")

    while len(bullets) > count:
        at = min(range(len(bullets) - 1), key=crowding)
        first, second = bullets[at : at + 2]
        bullets[at : at + 2] = [f"{first} {capitalize(second)}" if ends_sentence(first) else f"{first}; {second}"]
    return [capitalize(own).removesuffix(".") for own in bullets]


def _named_by(name: str, keywords: Sequence[str]) -> str:
    """ "Quay tote" becomes "Quay shopping tote", if a keyword calls the same thing so."""
    *brand, thing = name.split()
    for keyword in keywords:
        words = keyword.lower().split()
        if thing.islower() and thing in words and keyword.lower() not in name.lower():
            return " ".join([*(word for word in brand if word not in words), keyword])
    return name
