"""Training and writing what a reproduction asks for, going on from whatever an earlier command left."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keywright.engines.manifest import read_manifest
from keywright.errors import InputError, KeywrightError
from keywright.files.journal import Journal
from keywright.files.lock import locked
from keywright.papers.models import Trainee, fingerprint
from keywright.rules.checking import Rules
from keywright.rules.layout import Layout
from keywright.rules.parsing import parse_request
from keywright.rules.planning import Plan
from keywright.rules.request import MAX_WORDS, Request
from keywright.training.output import step_folder
from keywright.version import __version__
from keywright.writer import Writer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assignment:
    """A file of texts that one model is to write."""

    results: Path
    model: Trainee
    fields: Mapping[str, Any]  # added to each request
    flags: Mapping[str, Any]  # the flags behind those fields, which all the file's texts must share
    batch: int  # unenforced texts written at once
    step: int | None = None  # write with the model that was kept at this step
    tuned: bool = True
    told: Callable[[Request], Request] = lambda request: request  # what the model is shown of a request
    assumed_origin: Mapping[str, Any] = field(default_factory=dict)  # of results that state none

    @property
    def folder(self) -> Path:
        return step_folder(self.model.folder, self.step) if self.step else self.model.folder

    def origin(self) -> dict[str, Any]:
        return {"model": fingerprint(self.folder), "test_corpus": self.model.corpora.test.digest[:16], **self.flags}


class Runner(contextlib.ExitStack):
    """Holds one model at a time and, until it is closed, the locks on its files of results."""

    def __init__(self, device: str | None) -> None:
        super().__init__()
        self._writer = lru_cache(maxsize=1)(lambda folder, tuned: Writer(folder, device=device, tuned=tuned))

    def reserve(self, results: Path) -> Journal:
        busy = f"Another process is working on {results}. Wait for it, or choose other --corpora or --rows."
        try:
            results.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {results.parent} ({error.strerror}). Choose another --out.") from None
        self.enter_context(locked(results, busy))
        return Journal(results)

    def admit(self, assignments: Sequence[Assignment]) -> None:
        """Refuse all that can be refused before a model loads."""
        journals = [self.reserve(assignment.results) for assignment in assignments]
        models: dict[object, Trainee] = {}
        for model in (assignment.model for assignment in assignments):
            kind = (model.corpora.train.name, model.recipe, model.settings.get("preset"))  # planned alike, and slowly
            models.setdefault(model.folder if read_manifest(model.folder) else kind, model)
        for model in models.values():
            model.check()
        for assignment, journal in zip(assignments, journals, strict=True):
            _check_origins(assignment, journal)
            _check_kept(assignment)

    def train(self, assignment: Assignment) -> None:
        if not read_manifest(assignment.folder):
            self._writer.cache_clear()
            assignment.model.finished()
            _check_kept(assignment)

    def write(self, assignment: Assignment, records: Sequence[dict[str, Any]]) -> bool:
        """Answer those of these requests that have no result yet; False if there were none."""
        journal = Journal(assignment.results)
        done = {result.get("id"): result.get("version", __version__) for result in journal}
        if not (
            left := [parse_request(record | dict(assignment.fields)) for record in records if record["id"] not in done]
        ):
            return False
        if others := set(done.values()) - {__version__}:
            raise InputError(
                f"{assignment.results} was begun by Keywright {min(others)}, whose texts may differ. Finish it with "
                "that release, or delete the file to write it again."
            )
        self.train(assignment)
        log.info(f"Writing {assignment.results}: {len(left):,} of {len(records):,} texts to go.")
        for result in tqdm(self._results(assignment, left), total=len(left), leave=False, disable=None):
            journal.append(result)
        return True

    def _results(self, assignment: Assignment, requests: Sequence[Request]) -> Iterator[dict[str, Any]]:
        import torch

        writer = self._writer(assignment.folder, assignment.tuned)
        shared = {"origin": assignment.origin(), "threads": torch.get_num_threads()}
        writer.load()  # so that it is no part of the first text's time
        if requests[0].method == "guided":
            outcomes = writer.run_many(requests, 1)
        else:
            outcomes = writer.run_many((_unproved(assignment.told(request)) for request in requests), assignment.batch)
        clock = time.monotonic()
        for request, outcome in zip(requests, outcomes, strict=True):
            if isinstance(outcome, KeywrightError):
                result = {"id": request.id, "error": str(outcome)}
            else:  # judged by all that was asked, whatever the model was told
                result = outcome[0].to_dict() | Rules(request).check(outcome[0].text).to_dict()
                result.pop("request", None)
            before, clock = clock, time.monotonic()
            yield result | shared | {"seconds": round(clock - before, 3)}


def _unproved(request: Request) -> Plan:
    """The papers' methods also answer a request that no text can meet, which planning would refuse."""
    rules = Rules(request)
    return Plan(request, rules, Layout(rules), request.words or (1, MAX_WORDS), request.seed or 0)


def _check_kept(assignment: Assignment) -> None:
    if read_manifest(assignment.model.folder) and not read_manifest(assignment.folder):
        raise InputError(
            f"There is no checkpoint {assignment.folder}: training ended before that step, or did not keep it. "
            "Leave it out of --checkpoints, or train anew in another --out."
        )


def _check_origins(assignment: Assignment, results: Journal) -> None:
    now = assignment.origin()
    for before in (result.get("origin", assignment.assumed_origin) for result in results):
        for name in (name for name in now if before.get(name, now[name]) != now[name]):
            if name == "model":
                cause = f"by another model than is now in {assignment.folder}. Put that model back"
            elif name == "test_corpus":
                cause = f"for other test texts than {assignment.model.corpora.test.name}. Give --data that corpus"
            elif before[name] is None:
                cause = f"without {name}. Leave it out"
            else:
                cause = f"with {name} {before[name]}. Pass {name} {before[name]}"
            raise InputError(f"{assignment.results} was written {cause} to go on, or delete that file and its like.")
