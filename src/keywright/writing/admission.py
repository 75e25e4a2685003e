"""Letting requests into a batch by the memory that a local model will need for them."""

from collections.abc import Hashable, Sequence
from typing import Self

from keywright.rules.request import Request
from keywright.writing.condensing import LONGEST_READ_AT_ONCE
from keywright.writing.jobs import Job, Outcome

_MOST_TOKENS = 16_000  # whose keys and values are held at once: 1.2 GB, for the built-in model
_OWN_TOKENS = 1_000  # for any request's instructions and candidates
_TOKENS_PER_WORD = 4  # a word is read for the draft, for the test of its facts, and perhaps for a search


def most_parts(request: Request) -> int:
    """How many of a list's items fit at once. Each is written as a request of its own."""
    return max(int(1 / _share_of(request)), 1)


def _share_of(request: Request) -> float:
    source, *others = (len(text or "") // 6 for text in (request.source, request.prompt, request.text))  # in words
    words = min(source, LONGEST_READ_AT_ONCE) + sum(others) + (request.words[1] if request.words else 0)
    return (_OWN_TOKENS + _TOKENS_PER_WORD * words) / _MOST_TOKENS


class Admission:
    def __init__(self) -> None:
        self._shares: dict[Job[object], float] = {}  # of the jobs that run or wait, in their order

    def in_turn(self, job: Job[Outcome], request: Request) -> Job[Outcome]:
        """The job begins when it fits beside those before it, or when it is alone."""
        share = self._shares[job] = min(_share_of(request) * (request.item_count or 1), 1)
        try:
            while (before := self._before(job)) and before + share > 1:
                yield _Wait()
            return (yield from job)
        finally:
            del self._shares[job]

    def _before(self, job: Job[object]) -> float:
        return sum(list(self._shares.values())[: list(self._shares).index(job)])


class _Wait:
    group: Hashable = None

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[None]:
        return [None] * len(passes)
