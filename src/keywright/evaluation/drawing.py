"""Test requests from a corpus, by the keyword-positions paper's sampler."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from keywright.errors import ImpossibleRequestError, InputError, TooTightError
from keywright.evaluation.locating import aimed_at_reference
from keywright.files.corpus import Corpus, Record, flowing_text
from keywright.keywords.phrases import PhraseSampler
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan

_MOST_REDRAWS = 20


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


def redrawn(corpus: Corpus, sampler: PhraseSampler, request: dict[str, Any]) -> dict[str, Any] | None:
    """Other phrases of the same text, if those of a drawn request have no room, as when two of them share a word."""
    if not _has_no_room(request):
        return None
    number, keywords = request["seed"], len(request["keywords"])
    record = corpus[number - 1]
    for attempt in range(_MOST_REDRAWS):
        draw = sampler.draw(flowing_text(record), keywords, Random(f"{request['id']}/{attempt}"))
        with contextlib.suppress(InputError):
            other = reference_request(record, [phrase.text for phrase in draw.phrases], number)
            if len(draw.phrases) == keywords and not _has_no_room(other):
                return other | {"id": f"{request['id']}-again"}
    return None


def _has_no_room(request: dict[str, Any]) -> bool:
    try:
        plan(parse_request(request))
    except InputError as error:
        return isinstance(error, ImpossibleRequestError | TooTightError)
    return False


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
