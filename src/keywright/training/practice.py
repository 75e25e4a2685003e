"""Pairs in which only the position tokens tell what comes next.

A real summary follows its article's order, so a model can predict it without reading a position at all.
"""

import re
from random import Random

from keywright.rules.inflection import content_words
from keywright.rules.text import count_words, normalize, split_sentences

_PASSAGE_SENTENCES = 5
_CLAUSE_WORDS = range(5, 23)
_CLAUSE_BREAK = re.compile(r"[,;:]\s|\s--\s|\s[—–]\s")
_DEPENDENT = re.compile(r"(?:and|but|or|which|who|whose|where|when|while|with|including|according|\w+ing)\b")


def reordered(summary: str, random: Random) -> str:
    sentences = split_sentences(summary)
    return " ".join(random.sample(sentences, len(sentences)))


def extract(document: str, words: int, random: Random, shuffled: bool) -> tuple[str, str] | None:
    """A passage from anywhere in the document, and about `words` words of its clauses."""
    sentences = split_sentences(normalize(document))
    first = random.randrange(max(1, len(sentences) - _PASSAGE_SENTENCES + 1))
    passage = sentences[first : first + _PASSAGE_SENTENCES]
    clauses = [random.choice(found) for sentence in passage if (found := _clauses(sentence))]
    if shuffled:
        random.shuffle(clauses)
    while len(clauses) > 2 and count_words(" ".join(clauses[:-1])) >= words:
        clauses.pop()
    if len(clauses) < 2:
        return None
    text = " ".join(clause[0].upper() + clause[1:] + "." for clause in clauses)
    return " ".join(passage), text


def sources_of(summary: str, document: str) -> str:
    """The document's sentences that are nearest to the summary's, and its first. Others would teach invention."""
    sentences = split_sentences(document)
    words = [set(content_words(sentence)) for sentence in sentences]
    chosen = {0}
    for said in (set(content_words(sentence)) for sentence in split_sentences(summary)):
        chosen.add(max(range(len(words)), key=lambda index: len(said & words[index])))
    return " ".join(sentences[index] for index in sorted(chosen))


def _clauses(sentence: str) -> list[str]:
    pieces = (piece.strip(' "“”.') for piece in _CLAUSE_BREAK.split(sentence))
    return [p for p in pieces if count_words(p) in _CLAUSE_WORDS and p[-1].isalnum() and not _DEPENDENT.match(p)]
