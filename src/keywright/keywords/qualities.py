"""Words that claim something. A description invents mostly by adjective, and a model's test lets a mild one through."""

from pathlib import Path

from keywright.rules.inflection import analyse, content_lemmas, content_words

# The lemmas that were added to facts without claiming anything, as `benchmarks/harmless_words.py` measures them.
_HARMLESS = frozenset(Path(__file__).with_name("harmless.txt").read_text(encoding="utf-8").split())
_STEM_LETTERS = 5


def stems(text: str) -> list[str]:
    return [lemma[:_STEM_LETTERS] for lemma in content_lemmas(text)]


def new_words(text: str, given: set[str]) -> set[str]:
    """Those that may claim something, and whose stems are not among the `given`."""
    lemmas = {word: analyse(word)[0] for word in content_words(text)}
    return {word for word, lemma in lemmas.items() if lemma not in _HARMLESS and lemma[:_STEM_LETTERS] not in given}


def is_quality(word: str) -> bool:
    return "ADJ" in analyse(word)[1]
