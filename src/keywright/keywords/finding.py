"""The public calls: a text's keywords, and a request to tell the text again."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from keywright.errors import InputError
from keywright.keywords.importance import ranked_phrases, ranked_words
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords, paper_phrases
from keywright.rules.checking import Rules
from keywright.rules.matching import find_first
from keywright.rules.parsing import parse_request
from keywright.rules.request import MAX_KEYWORDS, MAX_WORDS, parse_keyword
from keywright.rules.text import count_words, ends_sentence, normalize, split_sentences, word_index

RANKINGS = {"importance": (ranked_words, ranked_phrases), "paper": (paper_keywords, paper_phrases)}

_CANDIDATES_TRIED = 2 * MAX_KEYWORDS


def find_keywords(
    text: str, count: int = MOST_KEYWORDS, *, ranking: str = "importance", phrases: bool = False
) -> list[str]:
    """Up to `count` of a text's keywords, the best first: `find_keywords(story, 5)`. Needs no model.

    `ranking="paper"` gives the ranked-keywords paper's list. With `phrases`, a keyword may have several words.
    """
    _check_count(count)
    return _ranked(text, ranking, phrases)[:count]


def find_request(
    text: str, count: int = MOST_KEYWORDS, *, ranking: str = "importance", phrases: bool = False
) -> dict[str, Any]:
    """A request that the text itself meets: its keywords, each in its own tenth, and its length give or take a tenth.

    A text that is longer than any that can be written sets no length.
    """
    _check_count(count)
    if count > MAX_KEYWORDS:
        raise InputError(f"a request holds at most {MAX_KEYWORDS} keywords, not {count}; ask for fewer")
    candidates = _ranked(text, ranking, phrases)[:_CANDIDATES_TRIED]
    plain = normalize(text)
    total = count_words(plain)
    request: dict[str, Any] = {"keywords": list(islice(_placed(candidates, plain, total), count))}
    if total <= MAX_WORDS:
        request["words"] = [total - total // 10, min(total + total // 10, MAX_WORDS)]
    if not ends_sentence(plain) and len(split_sentences(text)) == 1:
        request["headline"] = True
    if any(fault.rule == "avoid" for fault in Rules(parse_request(request)).check(text).faults):
        request["allow_obscene"] = True
    return request


def _check_count(count: int) -> None:
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise InputError(f"the count of keywords must be a whole number from 1, not {count!r}")


def _ranked(text: str, ranking: str, phrases: bool) -> list[str]:
    if ranking not in RANKINGS:
        raise InputError(f"ranking must be one of {', '.join(RANKINGS)}, not {ranking!r}")
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    parse_request({"task": "summary", "document": text, "keywords": []})  # for a document's limits
    of_words, of_phrases = RANKINGS[ranking]
    return of_phrases(text) if phrases else of_words(text)


def _placed(candidates: list[str], plain: str, total: int) -> Iterator[str]:
    """Those that are in the text whole, in words that no better one has taken, each as `violin@30`."""
    taken = set[int]()
    for keyword in filter(_is_keyword, candidates):
        if match := find_first(plain, [keyword]):
            first = word_index(plain, match.start())
            words = range(first, first + count_words(keyword))
            if taken.isdisjoint(words):
                taken.update(words)
                yield f"{keyword}@{10 * first // total * 10}"


def _is_keyword(candidate: str) -> bool:
    """The paper's phrases have no limit on their length, and may hold any symbol."""
    try:
        parse_keyword({"text": candidate})
    except InputError:
        return False
    return True
