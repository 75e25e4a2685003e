"""A long word list, spread over several stories."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Unpack

from keywright.calls import shared_writer
from keywright.errors import InputError, KeywrightError
from keywright.files.styles import with_style_file
from keywright.options import Keywords, StoryCall
from keywright.rules.languages import ENGLISH
from keywright.rules.parsing import parse_request, without_list_capitals
from keywright.rules.planning import Plan, plan
from keywright.rules.request import MAX_KEYWORDS, Request, parse_keyword
from keywright.rules.result import Result
from keywright.stopping import within
from keywright.writer import Writer

MAX_LIST = 2_000
_SEEDS = 2**63


def stories(
    keywords: Keywords, per_story: int = 8, *, n: int | None = None, **options: Unpack[StoryCall]
) -> list[Result]:
    """Use every word of a long list, at most `per_story` in each story: `stories(words, 8, words=80, seed=1)`.

    The options are those of `story`. A result's `id` is its story's number, and the first one's `seed` repeats them
    all. `model` may be a `Writer`. A word's inflections count, unless `inflect` is False.
    """
    record: dict[str, Any] = {"prompt": options.pop("about", None), **options, "n": n, "keywords": keywords}
    results = []
    with within(record.pop("time_limit", None)):
        for outcome in write_spread(shared_writer(record), spread(with_style_file(record), per_story)):
            if isinstance(outcome, KeywrightError):
                raise outcome
            results += outcome
    return results


def spread(record: Mapping[str, Any], per_story: int) -> list[Plan]:
    """A plan for each story, with the keywords in their order and in shares that differ by one at most."""
    if isinstance(per_story, bool) or not isinstance(per_story, int) or not 1 <= per_story <= MAX_KEYWORDS:
        raise InputError(f"the keywords per story must be a whole number from 1 to {MAX_KEYWORDS}, not {per_story!r}")
    listed = record["keywords"]
    if isinstance(listed, str) or not isinstance(listed, Sequence) or not listed:
        raise InputError("there is no list of keywords to spread over stories; give one, or name a --keywords-file")
    if len(listed) > MAX_LIST:
        raise InputError(f"the list has {len(listed):,} keywords, and the limit is {MAX_LIST:,}; split it into parts")
    common = parse_request({**record, "task": "story", "keywords": []})
    if record.get("inflect") is None and common.language_code == ENGLISH:
        common = replace(common, inflect=True)
    keywords = tuple(dict.fromkeys(without_list_capitals(tuple(map(parse_keyword, listed)), common.language_code)))
    seed = secrets.randbelow(1_000_000) if common.seed is None else common.seed
    count = math.ceil(len(keywords) / per_story)
    edges = pairwise(len(keywords) * story // count for story in range(count + 1))
    requests = [
        replace(common, keywords=keywords[start:end], id=story + 1, seed=(seed + story) % _SEEDS)
        for story, (start, end) in enumerate(edges)
    ]
    plans = []
    for request in requests:
        try:
            plans.append(plan(request))
        except InputError as error:
            raise _naming(request, error) from None
    return plans


def write_spread(writer: Writer, plans: Sequence[Plan]) -> Iterator[list[Result] | KeywrightError]:
    for planned, outcome in zip(plans, writer.run_many(plans), strict=True):
        yield _naming(planned.request, outcome) if isinstance(outcome, KeywrightError) else outcome


def _naming(request: Request, error: KeywrightError) -> KeywrightError:
    error.args = (f"story {request.id} ({', '.join(keyword.text for keyword in request.keywords)}): {error}",)
    return error
