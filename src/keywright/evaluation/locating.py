"""Where keywords first stand in a text, and how long it is, under either way of counting words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from keywright.errors import InputError
from keywright.keywords.counting import Counting, paper_words
from keywright.prompts.control_tokens import LENGTH_STEP
from keywright.rules.checking import Rules
from keywright.rules.request import Request
from keywright.rules.text import count_words, normalize, word_index

# A reference is measured once for each system that it is compared with.
_paper_words = lru_cache(maxsize=8192)(paper_words)

Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Located:
    words: int
    firsts: tuple[int | None, ...]  # for each keyword, the word (from 0) at which it first occurs


def keyword_forms(request: Request) -> list[list[str]]:
    return _keyword_rules(request).forms


def keyword_spans(request: Request, text: str) -> Spans:
    """The characters of a normalized text at which each keyword that it holds first occurs."""
    return tuple(match.span() for match in _keyword_rules(request).keyword_finder.find(text).values())


def locate(request: Request, text: str, counting: Counting) -> Located:
    text, rules = normalize(text), _keyword_rules(request)
    if counting == "paper":
        return Located(len(_paper_words(text)), tuple(_first_token(text, forms) for forms in rules.forms))
    found = rules.keyword_finder.find(text)
    matches = (found.get(number) for number in range(len(request.keywords)))
    return Located(count_words(text), tuple(word_index(text, match.start()) if match else None for match in matches))


def aimed_at_reference(request: Request, counting: Counting) -> Request:
    """The request with the paper's targets: the reference's 5-word length bucket, and the tenth in which each
    keyword first occurs there."""
    if request.reference is None:
        raise InputError(f'the request {request.id!r} has no "reference" to take targets from; use --targets request')
    reference = normalize(request.reference)
    located = locate(request, reference, counting)
    keywords = []
    for keyword, first in zip(request.keywords, located.firsts, strict=True):
        # The paper's sampler can end a phrase inside a word, as with "Bob did" from "Bob didn't".
        if first is None and counting == "contract" and (start := reference.find(normalize(keyword.text))) >= 0:
            first = word_index(reference, start)
        if first is None:
            raise InputError(
                f'the reference of the request {request.id!r} does not hold "{keyword.text}"; use --targets request'
            )
        low = min(10 * first // located.words, 9) * 10
        keywords.append(replace(keyword, position=(low, low + 10)))
    shortest = located.words - located.words % LENGTH_STEP
    return replace(request, keywords=tuple(keywords), words=(max(shortest, 1), shortest + LENGTH_STEP - 1))


def _keyword_rules(request: Request) -> Rules:
    return Rules(replace(request, avoid=(), allow_obscene=True))


def _first_token(text: str, forms: Sequence[str]) -> int | None:
    """The paper's match: whole tokens in a row, in the same case."""
    words = _paper_words(text)
    tokens, ends = [word.text for word in words], {word.end for word in words}
    spellings = [(form, [word.text for word in _paper_words(form)]) for form in forms]
    for index, word in enumerate(words):
        for form, wanted in spellings:
            # A phrase alone may split otherwise than in a sentence ("the U.S."), so its very characters count too.
            as_typed = text.startswith(form, word.start) and word.start + len(form) in ends
            if as_typed or tokens[index : index + len(wanted)] == wanted:
                return index
    return None
