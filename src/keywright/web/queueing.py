"""A bounded line of jobs. Only a job's work runs on the line's threads; the rest is on the event loop."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from keywright.errors import KeywrightError
from keywright.web.replies import Refusal

Report = Callable[[str, Any], None]
Work = Callable[[Report], None]

QUIET_SECONDS = 10  # well within the minute after which proxies cut a silent stream

_log = logging.getLogger(__name__)
_SUPERSEDED = ("queued", "progress")  # only the latest matters, so a slow reader piles nothing up


def answering(task: Callable[..., Any], *arguments: Any) -> Work:
    """The work whose one result is what `task` returns."""
    return lambda report: report("result", task(*arguments))


class Abandoned(Exception):
    """Raised in a job's work, at its next report, once its client has left."""


class Job:
    def __init__(self, work: Work) -> None:
        self.abandoned = False
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._events: deque[tuple[str, Any]] = deque()
        self._arrived = asyncio.Event()

    async def events(self) -> AsyncIterator[tuple[str, Any]]:
        """What the work reports, with "quiet" after each long silence. If it fails, this raises a `Refusal`."""
        while True:
            while not self._events:
                self._arrived.clear()
                try:
                    async with asyncio.timeout(QUIET_SECONDS):  # Python 3.11's `wait_for` can lose a cancellation
                        await self._arrived.wait()
                except TimeoutError:
                    yield "quiet", None
            name, value = self._events.popleft()
            if name == "error":
                raise value
            if name == "done":
                return
            yield name, value

    async def results(self) -> list[Any]:
        return [value async for name, value in self.events() if name == "result"]

    def post(self, name: str, value: Any) -> None:
        if name in _SUPERSEDED and self._events and self._events[-1][0] == name:
            self._events.pop()
        self._events.append((name, value))
        self._arrived.set()

    def run(self) -> tuple[str, Refusal | None]:
        """Do the work, and return the event that ends it."""
        try:
            if not self.abandoned:
                self._work(self._report)
        except Abandoned:
            pass
        except Refusal as refusal:
            return "error", refusal
        except KeywrightError as error:
            return "error", Refusal.of(error)
        except Exception:
            _log.exception("a request failed")
            return "error", Refusal(500, "the request failed unexpectedly; the server's terminal says why")
        return "done", None

    def _report(self, name: str, value: Any) -> None:
        if self.abandoned:
            raise Abandoned
        self._loop.call_soon_threadsafe(self.post, name, value)


class JobQueue:
    def __init__(self, most_waiting: int, threads: int = 1) -> None:
        self._most_waiting = most_waiting
        self._most_running = threads
        self._jobs: list[Job] = []  # those that are running come first
        self._threads = ThreadPoolExecutor(threads, "keywright")

    def __len__(self) -> int:
        return len(self._jobs)

    def prepare(self, step: Callable[[], None]) -> None:
        """Run something on a thread ahead of later jobs, without taking a place in the line."""
        self._threads.submit(step)

    def submit(self, work: Work) -> Job:
        """Every job must be released, however its request ends."""
        if len(self._jobs) >= self._most_running + self._most_waiting:
            raise Refusal(429, f"the server is busy and its queue of {self._most_waiting} is full; try again shortly")
        job = Job(work)
        job.post("queued", {"ahead": len(self._jobs)})
        self._jobs.append(job)
        if len(self._jobs) <= self._most_running:
            self._start(job)
        return job

    @contextlib.contextmanager
    def place(self, work: Work) -> Iterator[Job]:
        job = self.submit(work)
        try:
            yield job
        finally:
            self.release(job)

    def release(self, job: Job) -> None:
        """A waiting job gives up its place at once, and a running one stops at its next report."""
        job.abandoned = True
        if job in self._jobs[self._most_running :]:
            self._remove(job)

    def close(self) -> None:
        for job in reversed(self._jobs.copy()):
            self.release(job)
        self._threads.shutdown(wait=False)

    def _start(self, job: Job) -> None:
        asyncio.get_running_loop().run_in_executor(self._threads, job.run).add_done_callback(partial(self._finish, job))

    def _finish(self, job: Job, ending: "asyncio.Future[tuple[str, Refusal | None]]") -> None:
        job.post(*ending.result())
        self._remove(job)
        if len(self._jobs) >= self._most_running:
            self._start(self._jobs[self._most_running - 1])

    def _remove(self, job: Job) -> None:
        place = self._jobs.index(job)
        del self._jobs[place]
        for ahead, later in enumerate(self._jobs[place:], place):
            later.post("queued", {"ahead": ahead})
