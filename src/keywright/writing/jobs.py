"""Running many jobs at once, so that they share a model's forward passes.

A job is a generator. It yields the pass that it needs next and is sent the answer.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, Self, TypeVar

from keywright.engines.protocol import Engine, Extension, State
from keywright.errors import KeywrightError
from keywright.stopping import checkpoint

_LOOK_AHEAD = 4  # times `together`: how many jobs may run or wait behind one that is slow

Outcome = TypeVar("Outcome")


class Pass(Protocol):
    @property
    def group(self) -> Hashable:
        """Equal for passes that can be answered together."""

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> Sequence[Any]: ...


Job = Generator[Pass, Any, Outcome]
Watcher = Callable[[str, float], None]  # is shown the leading text, and the share of the work that is done


@dataclass(frozen=True)
class _Advance:
    engine: Engine
    extensions: Sequence[Extension]

    @property
    def group(self) -> Hashable:
        return id(self.engine)

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[list[State]]:
        states = iter(passes[0].engine.advance([extension for own in passes for extension in own.extensions]))
        return [list(islice(states, len(own.extensions))) for own in passes]


def advance(engine: Engine, extensions: Sequence[Extension]) -> Job[list[State]]:
    """`engine.advance`, in a pass that other jobs may share. Rows that are alike are run once, and empty ones not."""
    keys = [(id(state), tuple(tokens)) for state, tokens in extensions]
    distinct = {key: extension for key, extension in zip(keys, extensions, strict=True) if key[1]}
    states = (yield _Advance(engine, list(distinct.values()))) if distinct else []
    grown = dict(zip(distinct, states, strict=True))
    return [grown.get(key, state) for key, (state, _) in zip(keys, extensions, strict=True)]


@dataclass
class _Running(Generic[Outcome]):
    job: Job[Outcome] | None  # None once it has ended
    outcome: Any = None
    needs: Any = None

    def resume(self, answer: Any) -> None:
        assert self.job is not None
        try:
            self.needs = self.job.throw(answer) if isinstance(answer, KeywrightError) else self.job.send(answer)
        except StopIteration as end:
            self.job, self.outcome = None, end.value
        except KeywrightError as error:
            self.job, self.outcome = None, error


def run_alone(job: Job[Outcome]) -> Outcome:
    (outcome,) = run_together([job], 1)
    if isinstance(outcome, KeywrightError):
        raise outcome
    return outcome


def run_together(jobs: Iterable[Job[Outcome] | KeywrightError], together: int) -> Iterator[Outcome | KeywrightError]:
    """Each job's outcome or error, in order. When one ends, the next takes its place."""
    waiting = iter(jobs)
    started: deque[_Running[Outcome]] = deque()
    try:
        while True:
            while started and started[0].job is None:
                yield started.popleft().outcome
            live = [running for running in started if running.job]
            if len(live) < together and len(started) < _LOOK_AHEAD * together and (job := next(waiting, None)):
                started.append(_Running(None, job) if isinstance(job, KeywrightError) else _Running(job))
                if started[-1].job:
                    started[-1].resume(None)
            elif live:
                checkpoint()
                _advance(live)
            else:
                return
    finally:
        for running in started:
            if running.job:
                running.job.close()  # which calls off what it has asked of an endpoint


def gather(jobs: Sequence[Job[Outcome]], together: int) -> Job[list[Outcome]]:
    """Several jobs as one, so that they too share passes. The first error ends them all."""
    family = _Family(list(jobs), together, [])
    try:
        while family.waiting or family.live:
            yield family
            if errors := [own.outcome for own in family.started if isinstance(own.outcome, KeywrightError)]:
                raise errors[0]
    finally:
        for job in jobs:
            job.close()
    return [running.outcome for running in family.started]


@dataclass(frozen=True)
class _Family:
    """Families that run side by side have `together` places between them, and one each at least."""

    waiting: list[Job[Any]]
    together: int
    started: list[_Running[Any]]

    @property
    def live(self) -> list[_Running[Any]]:
        return [running for running in self.started if running.job]

    @property
    def group(self) -> Hashable:
        return _Family

    @classmethod
    def answer(cls, passes: Sequence[Self]) -> list[None]:
        for family in passes:
            while family.waiting and len(family.live) < max(family.together // len(passes), 1):
                family.started.append(_Running(family.waiting.pop(0)))
                family.started[-1].resume(None)
        _advance([running for family in passes for running in family.live])
        return [None] * len(passes)


def _advance(live: list[_Running[Outcome]]) -> None:
    groups = defaultdict(list)
    for running in live:
        groups[running.needs.group].append(running)
    for group in groups.values():
        try:
            answers = group[0].needs.answer([running.needs for running in group])
        except KeywrightError as error:
            answers = [error] * len(group)
        for running, answer in zip(group, answers, strict=True):
            running.resume(answer)
