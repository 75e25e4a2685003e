"""Giving each item of a list its own share of a source, so that no two say the same."""

from collections.abc import Sequence
from itertools import pairwise

from keywright.errors import InputError
from keywright.keywords.facts import is_limit, named_facts
from keywright.rules.items import form_of
from keywright.rules.planning import Plan
from keywright.rules.request import Request
from keywright.rules.text import normalize, sentence_spans


def refuse_too_few_facts(request: Request) -> None:
    """Bullets and paragraphs are read together, so each needs a fact of its own. Lines and headlines stand alone."""
    may_repeat = request.headline or form_of(request) == "lines" or request.per_word or request.allow_new
    if not request.items or not request.facts or request.text is not None or may_repeat:
        return
    if (count := len(named_facts(request.facts)[1])) < request.items:
        raise InputError(
            f"{count} fact{'s' * (count != 1)} cannot fill {request.items} {form_of(request)} without repeating; "
            f"ask for {count}, or give more facts, with a semicolon between each two. Headlines may repeat a fact"
        )


def fact_shares(parts: Sequence[Plan], name: str | None, facts: list[str]) -> list[str]:
    """A fact is never cut, so a limit keeps its "not", and has one of the last items to itself.

    A headline has one fact that is no limit.
    """
    is_headline = parts[0].request.headline
    facts = [fact for fact in facts if not (is_headline and is_limit(fact))] or facts
    shares = [_with_keywords(part, facts) for part in parts]
    if all(share == shares[0] for share in shares):  # a keyword that every item has is no one's subject
        shares = [[] for _ in parts]
    left = [fact for fact in facts if not any(fact in share for share in shares)]
    last = [share for share in shares if not share][::-1]
    for limit, share in zip(list(filter(is_limit, left)), last[: len(shares) - 1], strict=False):
        share.append(left.pop(left.index(limit)))
    for fact in left:
        emptiest = min(shares, key=lambda share: (any(map(is_limit, share)), len(share)))
        if not (emptiest and is_headline):
            emptiest.append(fact)
    for number, share in enumerate(share for share in shares if not share):
        share.append(facts[number % len(facts)])
    return ["\n".join([f"Name: {name}", *share] if name else share) for share in shares]


def document_shares(parts: Sequence[Plan], document: str) -> list[str]:
    """Stretches of whole sentences, in order."""
    spans, count = sentence_spans(document), len(parts)
    edges = pairwise(len(spans) * number // count for number in range(count + 1))
    return [document[spans[first][0] : spans[max(after - 1, first)][1]] for first, after in edges]


def _with_keywords(part: Plan, facts: list[str]) -> list[str]:
    """The first fact that holds each of its keywords."""
    holders = {number: fact for fact in reversed(facts) for number in part.rules.keyword_finder.find(normalize(fact))}
    return [fact for fact in facts if fact in holders.values()]
