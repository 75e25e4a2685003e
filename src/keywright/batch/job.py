"""From a file's entries to their outcomes, in order."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from keywright.batch.layouts import Outcome
from keywright.batch.requests import Entry, RequestFile
from keywright.errors import InputError, KeywrightError
from keywright.rules.request import Request
from keywright.writer import DEFAULT_MODELS

RunMany = Callable[[Iterable[Request]], Iterator[Outcome]]

_MOST_HELD_BACK = 100


def describe_job(requests: RequestFile, model: str | None) -> dict[str, str]:
    """Digests of all that decides the results. Where and how fast they are written is no part of it."""
    return {
        "other requests": requests.digest,
        "other flags": _digest(requests.defaults),
        "another model": _digest(_model_identity(model)),
    }


def answer(requests: RequestFile, start: int, run_many: RunMany) -> Iterator[tuple[Entry, Outcome]]:
    """Each entry from number `start` on, with its outcome.

    Failures at the top wait for the first text, so that a model that cannot load leaves nothing written.
    """
    outcomes = run_many(requests.requests(start))
    held: list[tuple[Entry, Outcome]] = []
    holding = True
    for entry in requests.entries(start):
        outcome = next(outcomes) if entry.error is None else InputError(entry.error)
        held.append((entry, outcome))
        holding = holding and isinstance(outcome, KeywrightError) and len(held) < _MOST_HELD_BACK
        if not holding:
            yield from held
            held.clear()
    yield from held


def _model_identity(model: str | None) -> Any:
    if model is None:
        return DEFAULT_MODELS
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model
    weights = {path.name: path.stat() for path in folder.glob("*.safetensors")}  # it may have been trained again
    return [str(folder.resolve()), {name: (stat.st_size, stat.st_mtime_ns) for name, stat in weights.items()}]


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
