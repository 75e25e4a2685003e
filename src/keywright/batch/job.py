"""From a file's entries to their outcomes, in order."""

from collections.abc import Callable, Iterable, Iterator

from keywright.batch.recorders import Outcome
from keywright.batch.requests import Entry, RequestFile
from keywright.errors import InputError
from keywright.rules.request import Request

RunMany = Callable[[Iterable[Request]], Iterator[Outcome]]

_MOST_HELD_BACK = 100


def answer(
    requests: RequestFile, is_done: Callable[[Entry], bool], run_many: RunMany
) -> Iterator[tuple[Entry, Outcome | None]]:
    """Each entry with its outcome, or with None if it is done. Only `run_many` plans a request, where it will run.

    Failures at the top wait for the first text, so that a model that cannot load leaves nothing written.
    """
    outcomes = run_many(requests.request(entry) for entry in requests.entries() if not (entry.error or is_done(entry)))
    held: list[tuple[Entry, Outcome | None]] = []
    holding = True
    for entry in requests.entries():
        outcome = InputError(entry.error) if entry.error else None if is_done(entry) else next(outcomes)
        held.append((entry, outcome))
        holding = holding and not isinstance(outcome, list) and len(held) < _MOST_HELD_BACK
        if not holding or held[0][1] is None:
            yield from held
            held.clear()
    yield from held
