"""Spreading requests over workers that may be slow to start, and may die."""

import heapq
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Protocol

from keywright.batch.recorders import Outcome
from keywright.errors import ModelError
from keywright.rules.request import Request

_ATTEMPTS = 3
_LOOK_AHEAD = 4  # shares for each worker that may run or wait behind one that is slow
_PATIENCE_SECONDS = 60

_log = logging.getLogger(__name__)


class WorkerLostError(Exception):
    """The worker died, or its machine did."""


class Worker(Protocol):
    def start(self) -> Future[Any]: ...

    def submit(self, requests: list[Request]) -> Future[Any]: ...

    def result(self, future: Future[Any]) -> Any:
        """What one of its futures holds. Raises `WorkerLostError`."""


def spread(requests: Iterable[Request], hire: Callable[[], Worker], workers: int, size: int) -> Iterator[Outcome]:
    """Each request's outcome, in order. Workers take shares of `size` requests; a dead one's share goes to the next."""
    unread = iter(requests)
    shares: dict[int, list[Request]] = {}  # by number, until their outcomes have been yielded
    answered: dict[int, list[Outcome]] = {}
    waiting: list[int] = []  # a heap
    busy: dict[Future[Any], tuple[Worker, int | None]] = {}  # a worker without a share is starting
    idle: list[Worker] = []
    losses: Counter[int | None] = Counter()
    first = 0
    while True:
        while len(shares) < _LOOK_AHEAD * workers and (share := list(islice(unread, size))):
            heapq.heappush(waiting, first + len(shares))
            shares[first + len(shares)] = share
        if not shares:
            return
        while len(busy) + len(idle) < workers:
            worker = hire()
            busy[worker.start()] = worker, None
        while idle and waiting:
            worker, taken = idle.pop(), heapq.heappop(waiting)
            busy[worker.submit(shares[taken])] = worker, taken
        if first in answered:
            del shares[first], losses[first]
            yield from answered.pop(first)
            first += 1
            continue
        ended, _ = wait(busy, _PATIENCE_SECONDS, FIRST_COMPLETED)
        if not ended and all(number is None for _, number in busy.values()):
            _log.warning("still waiting for the cluster to have room for a worker")
        for future in ended:
            worker, number = busy.pop(future)
            try:
                outcomes = worker.result(future)
            except WorkerLostError as error:
                losses[number] += 1
                if losses[number] >= _ATTEMPTS * (workers if number is None else 1):
                    raise _given_up(number is None, error) from None
                _log.warning("a worker was lost; another takes its place")
                if number is not None:
                    heapq.heappush(waiting, number)
                continue
            idle.append(worker)
            if number is None:
                del losses[None]
            else:
                answered[number] = outcomes


def _given_up(starting: bool, error: WorkerLostError) -> ModelError:
    if starting:
        return ModelError(f"workers die as they start; install this Keywright on every machine. Ray says: {error}")
    return ModelError(
        f"{_ATTEMPTS} workers died on the same requests, perhaps for lack of memory; run this again with fewer "
        f"--workers or a smaller --together, and it will go on from there. Ray says: {error}"
    )
