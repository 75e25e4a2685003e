"""Test requests from a corpus, by the keyword-positions paper's sampler."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from keywright.errors import InputError
from keywright.evaluation.locating import aimed_at_reference
from keywright.files.corpus import Corpus, Record, flowing_text
from keywright.keywords.phrases import PhraseSampler
from keywright.rules.parsing import parse_request


def draw_requests(
    corpus: Corpus, sampler: PhraseSampler, keywords: int, size: int | None, seed: int = 0
) -> tuple[list[dict[str, Any]], Counter[str]]:
    """Up to `size` request records, and how many texts were passed over for each reason.

    Texts are taken in a seeded order, so a larger sample begins with the smaller one.
    """
    skipped: Counter[str] = Counter()

    def requests() -> Iterator[dict[str, Any]]:
        for number in Random(seed).sample(range(len(corpus)), len(corpus)):
            record = corpus[number]
            draw = sampler.draw(flowing_text(record), keywords, Random(f"{seed}/{keywords}/{number}"))
            if len(draw.phrases) < keywords:
                skipped["too few phrases"] += 1
                continue
            try:
                yield reference_request(record, [phrase.text for phrase in draw.phrases], number + 1)
            except InputError as error:
                skipped[str(error)] += 1

    drawn = list(islice(requests(), size))
    if not drawn:
        raise InputError(
            f"no text of {corpus.name} gives a request with {keywords} keywords ({skipped.most_common(1)[0][0]}); "
            "use other texts, or lower --frequent-limit"
        )
    return drawn, skipped


def reference_request(record: Record, phrases: list[str], number: int) -> dict[str, Any]:
    """The request that a corpus's text answers, with targets counted as `--words` and `keyword@30` count them."""
    task = {"task": "story"} if record.document is None else {"task": "summary", "allow_new": True}
    texts = {"reference": flowing_text(record)} | ({} if record.document is None else {"document": record.document})
    request = parse_request(task | texts | {"keywords": [{"text": phrase} for phrase in phrases]})
    aimed = aimed_at_reference(request, "contract")
    keywords = [{"text": keyword.text, "position": keyword.position} for keyword in aimed.keywords]
    drawn = {"id": f"{number}-{len(phrases)}", **task, "seed": number, "keywords": keywords, "words": aimed.words}
    parse_request(drawn | texts)  # a text may be longer than a request can ask for
    return drawn | texts
