"""Test requests: a story's RAKE keywords, and the paper's own four lists."""

from itertools import islice
from random import Random
from typing import Any

from keywright.errors import InputError
from keywright.evaluation.ranked import published
from keywright.files.corpus import Corpus, flowing_text
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords

CASE_REQUESTS = [{"id": name, "seed": 0, "keywords": listed.split()} for name, listed in published.CASES.items()]


def draw_requests(corpus: Corpus, size: int) -> list[dict[str, Any]]:
    """Up to `size`, of stories that have a keyword, in a seeded order: a larger sample begins with the smaller one."""
    stories = (
        (number + 1, flowing_text(corpus[number])) for number in Random(0).sample(range(len(corpus)), len(corpus))
    )
    requests = (
        {"id": f"test-{number}", "seed": number, "keywords": keywords[:MOST_KEYWORDS], "reference": story}
        for number, story in stories
        if (keywords := paper_keywords(story))
    )
    if not (drawn := list(islice(requests, size))):
        raise InputError(f"RAKE finds no keyword in any story of {corpus.name}. Give --data stories in English.")
    return drawn
