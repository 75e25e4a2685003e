"""Giving each item of a list its own share of a source, so that no two say the same."""

import re
from collections.abc import Sequence
from itertools import pairwise

from keywright.keywords.evidence import _LIMIT, _one_by_one
from keywright.rules.planning import Plan
from keywright.rules.text import normalize, sentence_spans

_NAME = re.compile(r"(?:product(?: name)?|name|title|item|model): *(.+)", re.IGNORECASE)


def named_facts(source: str) -> tuple[str | None, list[str]]:
    """The name of what the facts are about, as in "Quay tote: cotton; navy", and the others."""
    facts = [own.strip() for own in re.split("[;\n]", source) if own.strip()]
    facts = facts if len(facts) > 1 else list(_one_by_one(source))
    for fact in facts:
        if (named := _NAME.fullmatch(fact)) and len(facts) > 1:
            return named[1], [other for other in facts if other != fact]
    name, colon, first = facts[0].partition(": ")
    if colon and len(facts) > 1 and not _LIMIT.search(name) and not any(": " in fact for fact in facts[1:]):
        return name, [first, *facts[1:]]
    return None, facts


def fact_shares(parts: Sequence[Plan], name: str | None, facts: list[str]) -> list[str]:
    """A fact is never cut, so a limit keeps its "not". A headline has the name and one fact that is no limit."""
    is_headline = parts[0].request.headline
    facts = [fact for fact in facts if not (is_headline and _LIMIT.search(fact))] or facts
    shares = [_with_keywords(part, facts) for part in parts]
    if all(share == shares[0] for share in shares):  # a keyword that every item has is no one's subject
        shares = [[] for _ in parts]
    for fact in (fact for fact in facts if not any(fact in share for share in shares)):
        if not (emptiest := min(shares, key=len)) or not is_headline:
            emptiest.append(fact)
    for number, share in enumerate(share for share in shares if not share):
        share.append(facts[number % len(facts)])
    return ["\n".join([name, *share] if name and is_headline else share) for share in shares]


def document_shares(parts: Sequence[Plan], document: str) -> list[str]:
    """Stretches of whole sentences, in order."""
    spans, count = sentence_spans(document), len(parts)
    edges = pairwise(len(spans) * number // count for number in range(count + 1))
    return [document[spans[first][0] : spans[max(after - 1, first)][1]] for first, after in edges]


def _with_keywords(part: Plan, facts: list[str]) -> list[str]:
    """The first fact that holds each of its keywords."""
    holders = {number: fact for fact in reversed(facts) for number in part.rules.keyword_finder.find(normalize(fact))}
    return [fact for fact in facts if fact in holders.values()]
